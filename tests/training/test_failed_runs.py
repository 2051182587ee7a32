"""A run that did not train, or whose saved model is another, is a failed run."""

import sys
from pathlib import Path

import pytest
from fixtures.tree import FILE, QUIET, TREE

import boxexp

FORGETFUL = '''
from boxexp.box import SoftVolume


class Rescaled:
    """It keeps its argument under the right name, but not as it was given."""

    def __init__(self, temperature):
        self.temperature = temperature / 4

    def __call__(self, box):
        return SoftVolume(volume_temperature=self.temperature)(box)


class Nameless(Rescaled):
    def __init__(self, scale):
        super().__init__(scale)
'''


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ("experiment=wordnet_hcone geometry.curvature=1e60", "degenerated"),
        ("experiment=wordnet_uhcone geometry.curvature=1e60", "degenerated|finite"),
        ("experiment=wordnet_uhcone geometry.curvature=1e-60", "finite"),
        ("experiment=wordnet_uhcone geometry.curvature=1e-60 engine=autograd", "finite|degenerated|changed no weight"),
        ("experiment=wordnet_uhcone link.temperature=1e38", "same score"),
        ("experiment=wordnet_uhcone optimizer.lr=1000", "edge of the ball"),
        ("experiment=wordnet_box volume.volume_temperature=1e38", "same score"),
        ("experiment=wordnet_box optimizer=adam +optimizer.maximize=true optimizer.lr=0.01", "did not fall"),
        ("experiment=wordnet_box optimizer.lr=100", "exploded"),
        ("experiment=wordnet_lorentz objective.temperature=1e38", "changed no weight"),
        ("experiment=wordnet_uhcone objective.level_margin=0.9999999", "never acted"),
        ("experiment=wordnet_hcone +trainer.max_time=00:00:00:00", "before its objective had trained"),
    ],
)
@pytest.mark.slow
def test_a_run_that_learned_nothing_fails_and_stays_failed(boxexp_says, tmp_path, overrides, cause):
    with pytest.raises(ValueError, match=cause):
        boxexp.train(*QUIET, *overrides.split(), *TREE, out=tmp_path)
    assert "max_time" in overrides or boxexp_says("resume", tmp_path).error
    assert not (tmp_path / "result.json").exists()


def test_sentences_that_all_score_alike_fail_too(few_pairs, tmp_path):
    with pytest.raises(ValueError, match="same score"):
        boxexp.train(*QUIET, *few_pairs, "volume.volume_temperature=1e38", out=tmp_path)


def test_a_sweep_shows_the_failure_and_a_search_passes_it_over(boxexp_says, tmp_path):
    common = "train", *QUIET, "experiment=wordnet_box", *TREE
    said = boxexp_says(*common, "-m", "volume.volume_temperature=0.4,1e38", f"hydra.sweep.dir={tmp_path / 'sweep'}")
    assert ("1 of the sweep's jobs failed" in said.error, "degenerated" in said.out) == (True, True)
    assert "**" not in (tmp_path / "sweep" / "table.md").read_text()


@pytest.mark.parametrize(
    ("name", "key", "cause"), [("Rescaled", "temperature", "not the one"), ("Nameless", "scale", "load")]
)
def test_a_component_that_loses_something_on_saving_fails_the_run(tmp_path, monkeypatch, name, key, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "forgetful", raising=False)
    Path("forgetful.py").write_text(FORGETFUL)
    Path("configs/volume").mkdir(parents=True)
    Path("configs/volume/mine.yaml").write_text(f"_target_: forgetful.{name}\n{key}: 2.0\n")
    with pytest.raises(ValueError, match=f"The saved model .*{cause}"):
        boxexp.train(*QUIET, "experiment=wordnet_box", "volume=mine", *TREE, out="run", config_dir="configs")
    assert not Path("run/result.json").exists()


def test_a_result_lists_all_that_its_summary_warned_of(train, boxexp_says, few_terms, tmp_path):
    assert train("experiment=wordnet_box", *TREE).result["warnings"] == []
    assert train("experiment=wordnet_reachability", f"data.path={FILE}").result["warnings"] == []
    for overrides, words in [
        (("experiment=wordnet_box", *TREE, "volume=hard", "optimizer.lr=0.001"), "no gradient"),
        (("experiment=wordnet_box", *TREE, "+trainer.limit_train_batches=2"), "only a part of the data"),
        (few_terms, "few terms are held out"),
    ]:
        run = train(*overrides)
        [warning] = run.result["warnings"]
        assert words in warning
        assert f"Warning: {warning}" in boxexp_says("resume", run.folder).out


def test_embed_stops_if_it_finds_no_exact_boxes(monkeypatch, tmp_path):
    crown = [(f"low{a}", f"high{b}") for a in range(6) for b in range(6) if a != b]
    monkeypatch.setattr("boxexp.hierarchy.exact.MAX_DIM", 1)
    with pytest.raises(ValueError, match="give --dim 1"):
        boxexp.embed(crown, tmp_path / "run")
    boxexp.embed(crown, tmp_path / "run", dim=1)
    assert "not exact" in boxexp.runs.folder.read_result(tmp_path / "run")["warnings"][0]
