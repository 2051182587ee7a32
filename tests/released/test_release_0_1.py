"""What users stored or wrote with release 0.1.0. That release made the files in 0.1.0/: never regenerate them."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

import boxexp
from boxexp.config.composition import built_in_targets, config_for
from boxexp.config.settings import flattened
from boxexp.runs.folder import read_history, read_result
from boxexp.runs.migration import _TARGETS, migrate_config
from boxexp.training.pair_module import TaskModule

STORED = Path(__file__).parent / "0.1.0"
DATA = {"sentences": "pairs.tsv", "images": "spots.zip"}
RUNS = ["boxes", "uhcone", "gnn", "sentences", "images", "own"]
QUIET = "threads=1", "trainer.enable_progress_bar=false"


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))
    monkeypatch.syspath_prepend("own")
    yield
    sys.modules.pop("ideas", None)


def answers(name, folder):
    model = boxexp.load(folder, trust=name == "own")
    if name == "images":
        return model.embed(np.arange(24 * 24 * 3).reshape(24, 24, 3).astype(np.uint8))
    if name == "sentences":
        return model.score("The old dog is in the park.", ["Some animal is there.", "Some vehicle is there."])
    return model.score(["n9", "n1", "n80"], ["n1", "n9", "n2"])


def stored(name):
    return json.loads((STORED / "finished" / name / "answers.json").read_text())


def assert_ends_as_the_release_did(name, folder):
    """Another processor may round otherwise, and a step of Adam can magnify that. It does most for images."""
    rel = 2e-2 if name == "images" else 1e-3
    ours, theirs = read_result(Path(folder)), read_result(STORED / "finished" / name)
    engine = "fused" if name == "gnn" else theirs["engine"]  # the release had no kernel for it
    assert (ours["engine"], ours["data"]) == (engine, theirs["data"])

    def steady(metrics):
        """A third of that run's points lie on the ball's margin, where rounding decides which norm is smaller."""
        return {key: value for key, value in metrics.items() if name != "gnn" or "direction" not in key}

    assert [*map(steady, read_history(Path(folder)))] == [
        pytest.approx(steady(row), rel=rel) for row in read_history(STORED / "finished" / name)
    ]
    if theirs["best_epoch"] == 0:  # the release kept its random start
        assert ours["best_epoch"] > 0
        return
    expected = steady(theirs["metrics"])
    expected.pop("test/all_pairs_f1", None)  # which the release measured at the threshold for `f1`
    assert ours["best_epoch"] == theirs["best_epoch"]
    assert {key: ours["metrics"][key] for key in expected} == pytest.approx(expected, rel=rel)
    assert answers(name, folder) == pytest.approx(stored(name)["answers"], rel=5 * rel, abs=rel / 10)


@pytest.mark.parametrize("name", RUNS)
def test_a_finished_run_gives_the_same_answers(boxexp_says, name):
    assert answers(name, f"finished/{name}") == pytest.approx(stored(name)["answers"], abs=1e-5)
    result = read_result(STORED / "finished" / name)
    assert f"{100 * result['metrics'][result['chosen_on']]:.1f}" in boxexp_says("resume", f"finished/{name}").out


@pytest.mark.parametrize("name", RUNS)
def test_a_stopped_run_resumes_from_its_checkpoint(boxexp_says, monkeypatch, name):
    epochs, trust = [], ["--trust"] * (name == "own")
    monkeypatch.setattr(TaskModule, "on_train_batch_end", lambda module, *_: epochs.append(module.current_epoch))
    assert (
        boxexp_says("resume", f"stopped/{name}", "--data", f"data/{DATA.get(name, 'tree.csv')}", *trust).error is None
    )
    assert epochs[0] >= 2
    assert_ends_as_the_release_did(name, f"stopped/{name}")


def test_a_users_classes_train_to_the_same_result(boxexp_says):
    """The yaml of its data names a function of that release, so this takes the changelog's step."""
    data = Path("own/configs/data/tree.yaml")
    data.write_text(data.read_text().replace("data.sources.load_split", "tasks.graph.GraphDataModule"))
    assert boxexp_says("train", *QUIET, *stored("own")["overrides"].split(), "hydra.run.dir=run").error is None
    assert_ends_as_the_release_did("own", "run")


def test_a_stopped_sweep_resumes_its_job(boxexp_says):
    said = boxexp_says("train", "-m", *QUIET, *stored("boxes")["overrides"].split(), "seed=0", "hydra.sweep.dir=sweep")
    assert (said.error, "Resuming" in said.err) == (None, True)
    assert_ends_as_the_release_did("boxes", "sweep/0")


@pytest.mark.parametrize("overlay", ["tuned", "variant"])
def test_the_winner_of_a_search_composes_as_its_trial_did(overlay):
    trial = flattened(migrate_config(yaml.safe_load(Path(f"own/winner_{overlay}_trial.yaml").read_text()), 1))
    winner = flattened(config_for([f"experiment=winner_{overlay}"], Path("own/configs")))
    differing = {key for key in trial | winner if trial.get(key) != winner.get(key) and "choices." not in key}
    conditions = "published", "swapped"  # they change no result
    conditions += ("data.cycles", "data.split_seed")  # whose defaults have changed
    assert {key for key in differing if not key.startswith(conditions)} == {"seed", "threads", "testing"}


def test_every_renamed_target_is_a_built_in_one():
    assert set(_TARGETS.values()) <= built_in_targets()
