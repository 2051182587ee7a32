"""A run that goes wrong says so, and blames what is likely."""

from dataclasses import replace

import numpy as np
import pytest
from wandb.sdk.wandb_run import Run

import boxexp
from boxexp.objectives import Containment
from boxexp.runs.folder import read_result


@pytest.fixture
def says(boxexp_says, mammals_file, tmp_path):
    short = f"data.path={mammals_file}", "trainer.max_epochs=3", "threads=1", "trainer.enable_progress_bar=false"
    return lambda *more: boxexp_says("train", "experiment=wordnet_box", *short, f"hydra.run.dir={tmp_path}", *more)


@pytest.mark.parametrize("engine", ["fused", "autograd"])
def test_a_loss_that_explodes_but_stays_finite_fails_the_run(says, tmp_path, engine):
    said = says("optimizer.lr=1000", f"engine={engine}")
    assert "The loss exploded from" in said.error
    assert not (tmp_path / "result.json").exists()


def test_an_ordinary_loss_does_not(says, tmp_path):
    assert "warning" not in says().err
    assert read_result(tmp_path)["warnings"] == []


def test_a_loss_that_is_never_finite_is_not_blamed_on_the_learning_rate(says):
    error = says("volume.volume_temperature=1e-45").error
    assert "the learning rate is not the cause" in error
    assert "optimizer.lr" not in error


@pytest.mark.parametrize(
    ("factors", "words"),
    [
        ([1, 1e4, 1e9], "exploded from .* Lower optimizer.lr"),
        ([1, 1, 1], "not been growing, so look at the formulas of Own"),
    ],
)
def test_the_advice_follows_what_the_loss_did(build, plain_trainer, factors, words):
    class Own(Containment):
        def forward(self, pairs, left=iter(factors)):  # noqa: B008
            return super().forward(pairs) * next(left, float("nan"))

    module, data = build("experiment=toy_box")
    module.network.objective.__class__ = Own
    with pytest.raises(ValueError, match=words):
        plain_trainer(max_epochs=10).fit(module, data)


@pytest.mark.parametrize(("more", "status"), [((), 0), (("volume.volume_temperature=1e-45",), 1)])
def test_wandb_is_told_whether_the_run_failed(says, monkeypatch, more, status):
    statuses, finish = [], Run.finish
    monkeypatch.setattr(Run, "finish", lambda run, exit_code=None: statuses.append(exit_code) or finish(run, exit_code))
    assert bool(says("logger=wandb", "logger.offline=true", *more).error) == bool(status)
    assert statuses == [status]


def test_crossed_boxes_are_counted_in_the_summary_and_on_export(says, boxexp_says, tmp_path):
    said = says("parameterization=corners", "parameterization._target_=boxexp.box.BoxTensor")
    z, Z = (model := boxexp.load(tmp_path)).embeddings.zZ
    words = f"{(z > Z).any(1).sum():,} of the {len(z):,} boxes are crossed"
    assert words in said.out
    assert words in boxexp_says("export", tmp_path, "--out", tmp_path / "boxes.npz").err
    assert np.array_equal(np.load(tmp_path / "boxes.npz")["Z"], np.maximum(z, Z))
    assert not replace(model, arrays={"z": z, "Z": z + 1}).defects
