"""Training off the CPU: on a pretend accelerator always, and on a GPU where there is one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from pytorch_lightning.accelerators import MPSAccelerator

import boxexp
from boxexp.runs.folder import read_config, read_history, read_result
from boxexp.tasks import TaskModule

QUIET = "threads=1", "trainer.enable_progress_bar=false"
GPU = pytest.param("gpu", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"))


@pytest.fixture
def tasks(few_birds, few_pairs, few_terms, few_features, few_texts, tiny_transformer, mammals_file):
    """Overrides, and a question for the model."""
    graph = f"data.path={mammals_file}", "trainer.max_epochs=4", "data.min_batches=4", "engine=autograd"
    nodes = lambda model: model.score(["dog.n.01", "cat.n.01"], "carnivore.n.01")  # noqa: E731
    sentences = lambda model: model.score("The old dog is in the park.", ["Some animal is there."])  # noqa: E731
    tuned = "experiment=mnli_roberta", few_pairs[1], f"encoder.name={tiny_transformer}", "encoder.frozen_layers=1"
    same_everywhere = "data.batch_size=64", "data.validation_pairs=50", "encoder.keep_dropout=false"
    terms = lambda model: [one.probability for one in model.place("quiet bus", top=3)]  # noqa: E731
    features = [*few_features, "encoder.dropout=0", "encoder.noise=0"]
    return {
        "features": (features, lambda model: model.predict_proba(np.ones((1, 4)))),
        "texts": (few_texts, lambda model: model.predict_proba(["an old dog in the park"])),
        "placement": (few_terms, terms),
        "placement by a transformer": ([*few_terms, "encoder=roberta", "encoder.keep_dropout=false"], terms),
        "boxes": (["experiment=wordnet_box", *graph], nodes),
        "cones": (["experiment=wordnet_uhcone", *graph, "encoder=gnn"], nodes),
        "lstm": ([*few_pairs, "encoder.dropout=0", "trainer.max_epochs=3"], sentences),
        "transformer": ([*tuned, *same_everywhere, "encoder.lr_factor=0.1", "trainer.max_epochs=3"], sentences),
        "images": (["experiment=cub_uhcone", *few_birds], lambda model: model.embed(np.ones((20, 20, 3), np.uint8))),
    }


@pytest.mark.slow
@pytest.mark.parametrize("accelerator", ["pretend", GPU])
@pytest.mark.parametrize(
    "task",
    ["boxes", "cones", "lstm", "transformer", "images", "placement", "placement by a transformer", "features", "texts"],
)
def test_a_task_trains_resumes_and_loads_on_an_accelerator(python, tasks, tmp_path, task, accelerator):
    overrides, ask = tasks[task]
    overrides = [*overrides, *QUIET, "trainer.precision=32-true"]
    printed = python("-m", "fixtures.on_device", accelerator, tmp_path, *overrides, cwd=Path(__file__).parents[1])
    boxexp.train(*overrides, "trainer.accelerator=cpu", out=tmp_path / "cpu")

    runs = [tmp_path / name for name in ("cpu", "whole", "resumed", "moved")]
    device = {"gpu": "cuda"}.get(accelerator, accelerator)
    assert [read_result(run)["hardware"]["device"] for run in runs] == ["cpu", device, device, "cpu"]
    losses = [[row["train/loss"] for row in read_history(run) if row["epoch"]] for run in runs]
    answers = [ask(boxexp.load(run)) for run in runs]
    for loss, answer in zip(losses[1:], answers[1:], strict=True):
        assert loss == pytest.approx(losses[0], rel=2e-2)
        assert answer == pytest.approx(answers[0], rel=5e-2, abs=5e-2)
    waits = json.loads(printed.splitlines()[-1])
    assert sum(waits.values()) <= 2 * ("transformer" in task), waits  # transformers itself looks at each mask


@pytest.mark.parametrize("task", ["boxes", "lstm", "images", pytest.param("placement", marks=pytest.mark.slow)])
def test_a_model_that_trained_in_bfloat16_is_saved_and_answers(tasks, tmp_path, task):
    overrides, ask = tasks[task]
    result = boxexp.train(*overrides, *QUIET, "trainer.precision=bf16-true", "trainer.max_epochs=1", out=tmp_path)
    assert result["hardware"]["precision"] == "bf16-true"
    assert np.isfinite(ask(boxexp.load(tmp_path))).all()


def test_a_job_that_resumed_in_another_precision_is_not_reused(boxexp_says, few_pairs, tmp_path, monkeypatch):
    def keep_a_copy(module):
        if module.current_epoch == 1:
            shutil.copytree(tmp_path / "first", tmp_path / "again")

    sweep = "train", "-m", *QUIET, *few_pairs[:-1], "seed=0"
    with monkeypatch.context() as patch:
        patch.setattr(TaskModule, "on_train_epoch_start", keep_a_copy)
        assert boxexp_says(*sweep, f"hydra.sweep.dir={tmp_path / 'first'}").error is None
    assert read_config(tmp_path / "again/0")["trainer"]["precision"] == "auto-gpu"
    assert (
        boxexp_says("resume", tmp_path / "again/0", "--accelerator", "cpu", "--precision", "bf16-mixed").error is None
    )
    assert read_result(tmp_path / "again/0")["hardware"]["precision"] == "bf16-mixed"
    assert read_history(tmp_path / "again/0")[0] == read_history(tmp_path / "first/0")[0]
    assert "a run with another trainer." in boxexp_says(*sweep, f"hydra.sweep.dir={tmp_path / 'again'}").err


@pytest.mark.slow
def test_a_sweep_over_precisions_keeps_a_run_for_each(boxexp_says, tmp_path):
    sweep = "train", "-m", *QUIET, "experiment=toy_box", "trainer.max_epochs=2", f"hydra.sweep.dir={tmp_path}"
    for precisions in ("32-true,64-true", "bf16-mixed,64-true,32-true"):
        assert boxexp_says(*sweep, f"trainer.precision={precisions}").error is None
    runs = [path.parent for path in sorted(tmp_path.glob("*/result.json"))]
    assert [read_result(run)["hardware"]["precision"] for run in runs] == ["32-true", "64-true", "bf16-mixed"]


def test_apples_gpu_is_passed_over_in_words(boxexp_says, few_pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(MPSAccelerator, "is_available", staticmethod(lambda: True))
    train = "train", *QUIET, *few_pairs, "trainer.max_epochs=1", f"hydra.run.dir={tmp_path}"
    assert "Use trainer.accelerator=cpu" in boxexp_says(*train, "trainer.accelerator=gpu").error
    said = boxexp_says(*train, "trainer.accelerator=auto")
    assert "Training on the CPU. Apple's GPU lacks this model's sparse operations." in said.err
    assert "Ran on the CPU in float32" in said.out
