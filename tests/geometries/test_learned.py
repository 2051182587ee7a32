"""A number inside any component is optimised, checkpointed, saved and loaded."""

import shutil

import numpy as np
import pytest

import boxexp
from boxexp.geometries.learned import learned_numbers
from boxexp.tasks import BaseModule

QUIET = "threads=1", "trainer.enable_progress_bar=false"
PARTS = {  # with where the number starts
    "volume._target_=fixtures.learned.Volume": np.log(0.39),
    "intersection._target_=fixtures.learned.Intersection": -3,
    "geometry._target_=fixtures.learned.ScaledBoxes": 0,
    "objective._target_=fixtures.learned.Objective": 0,
}
SLOW = [pytest.param(part, marks=pytest.mark.slow) for part in PARTS]


@pytest.fixture
def graph(mammals_file):
    short = "trainer.max_epochs=3", "data.min_batches=4", "schedule.validate_every=1", "optimizer.lr=0.02"
    return "experiment=wordnet_box", f"data.path={mammals_file}", *short, "optimizer.eps=1e-5"


def number_of(folder):
    [number] = boxexp.load(folder, trust=True).learned.values()
    return float(number)


@pytest.mark.parametrize("part", [next(iter(PARTS)), *SLOW[1:]])
@pytest.mark.slow
def test_both_engines_learn_the_same_number(train, graph, part):
    fast, plain = train(*graph, part), train(*graph, part, "engine=autograd")
    assert fast.result["engine"] == "hybrid"
    assert abs(number_of(fast.folder) - PARTS[part]) > 0.02
    assert number_of(fast.folder) == pytest.approx(number_of(plain.folder), abs=1e-3)


@pytest.mark.parametrize("part", SLOW)
def test_a_run_resumes_and_its_saved_model_scores_as_it_did(boxexp_says, train, graph, tmp_path, monkeypatch, part):
    def keep_a_copy(module):
        if module.current_epoch == 1:
            shutil.copytree(tmp_path / "whole", tmp_path / "stopped")

    with monkeypatch.context() as patch:
        patch.setattr(BaseModule, "on_train_epoch_start", keep_a_copy)
        result = boxexp.train(*graph, *QUIET, part, out=tmp_path / "whole")
    assert boxexp_says("resume", tmp_path / "stopped", "--trust").error is None
    assert len({(tmp_path / run / "model.safetensors").read_bytes() for run in ("whole", "stopped")}) == 1
    assert f"{result['metrics']['test/f1']:.2%}" in boxexp_says("evaluate", tmp_path / "whole", "--trust").out
    assert boxexp_says("export", tmp_path / "whole", "--out", tmp_path / "untrusted.npz").error is None


def test_a_later_run_starts_with_the_saved_number(train, build, graph):
    part = next(iter(PARTS))
    run = train(*graph, part)
    module, _ = build(*graph, part, f"start_from={run.folder}")
    pair = "dog.n.01", ["cat.n.01", "carnivore.n.01"]
    np.testing.assert_allclose(module.to_model().score(*pair), boxexp.load(run.folder, trust=True).score(*pair), 1e-4)


def test_the_fused_engine_refuses_them(boxexp_says, graph, tmp_path):
    said = boxexp_says("train", *graph, *QUIET, next(iter(PARTS)), "engine=fused", f"hydra.run.dir={tmp_path}")
    assert "no kernel for Volume" in said.error


@pytest.mark.slow
@pytest.mark.parametrize("task", ["sentences", "images", "placement", "links"])
def test_every_task_learns_and_saves_them(train, few_pairs, few_birds, few_terms, mammals_file, task):
    volume, points = next(iter(PARTS)), "geometry._target_=fixtures.learned.ScaledPoints"
    links = "experiment=wordnet_uhcone", "geometry=euclidean", "objective=link", "trainer.max_epochs=3"
    overrides, start = {
        "sentences": ((*few_pairs, volume), np.log(0.3)),
        "images": (("experiment=cub_protonet", *few_birds, points), 0),
        "placement": ((*few_terms, volume), 0),
        "links": ((*links, f"data.path={mammals_file}", points), 0),
    }[task]
    run = train(*overrides)
    model = boxexp.load(run.folder, trust=True)
    part = model.geometry if task == "images" else model._scorer.score if task == "placement" else model.scorer
    [number] = learned_numbers(part).values()
    assert abs(float(number) - start) > 1e-3


@pytest.mark.parametrize("part", list(PARTS)[:3])
def test_check_accepts_them(boxexp_says, part):
    group = part.partition(".")[0]
    choice = {"volume": "soft", "intersection": "hard", "geometry": "box"}[group]
    said = boxexp_says("check", f"{group}={choice}", part)
    assert said.error is None, said.out
