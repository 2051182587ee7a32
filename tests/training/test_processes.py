"""Data-parallel training, on two CPU processes."""

import json
import shutil

import pytest
import yaml

from boxexp.runs.folder import read_history
from boxexp.tasks import TaskModule

# An encoder of a user's own, which every process must find. It notes what its process sees.
SPY = """
import os
from boxexp.encoders import Conv4Encoder

class Spy(Conv4Encoder):
    def forward(self, images):
        weights = sum(float(weight.detach().sum()) for weight in self.parameters())
        with open(f"{os.environ['SPY']}/{os.getpid()}.log", "a") as log:
            print(self.training, float(images.sum()), weights, file=log)
        return super().forward(images)
"""


@pytest.mark.slow
def test_ranks_train_one_model_on_different_episodes_and_only_the_first_writes(
    boxexp_says, few_birds, tmp_path, monkeypatch
):
    (tmp_path / "spying.py").write_text(SPY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("SPY", str(tmp_path))
    two, overrides = tmp_path / "two", ("experiment=cub_uhcone", *few_birds, "encoder._target_=spying.Spy", "threads=1")
    monkeypatch.setattr("boxexp.training.callbacks.BETWEEN_EPOCHS", 0)
    assert boxexp_says("train", *overrides, "trainer.devices=2", f"hydra.run.dir={two}").error is None

    logs = ([line.split() for line in log.read_text().splitlines()] for log in tmp_path.glob("*.log"))
    follower, first = ([line for line in log if line[0] == "True"] for log in logs)
    assert len(follower) == len(first) == 4 * 8 // 2
    assert not {line[1] for line in follower} & {line[1] for line in first}
    assert [line[2] for line in follower] == [line[2] for line in first]
    assert [row["epoch"] for row in read_history(two)] == [1, 2, 3, 4]

    # The last checkpoint is from the end of training, so resuming it only evaluates.
    one = shutil.copytree(two, tmp_path / "one", ignore=shutil.ignore_patterns("result.json"))
    settings = yaml.safe_load((one / "config.yaml").read_text())
    (one / "config.yaml").write_text(yaml.safe_dump(settings | {"trainer": settings["trainer"] | {"devices": 1}}))
    assert boxexp_says("resume", one, "--trust").error is None
    assert len({json.dumps(json.loads((run / "result.json").read_text())["metrics"]) for run in (one, two)}) == 1


@pytest.mark.slow
def test_sentences_resume_on_two_processes_to_the_unbroken_result(boxexp_says, few_pairs, tmp_path, monkeypatch):
    def keep_a_copy(task):
        if task.current_epoch == 1:
            shutil.copytree(tmp_path / "whole", tmp_path / "stopped")

    overrides = *few_pairs, "trainer.max_epochs=3", "trainer.devices=2", "threads=1"
    with monkeypatch.context() as patch:
        patch.setattr(TaskModule, "on_train_epoch_start", keep_a_copy)
        assert boxexp_says("train", *overrides, f"hydra.run.dir={tmp_path / 'whole'}").error is None
    assert boxexp_says("resume", tmp_path / "stopped").error is None
    whole, resumed = (read_history(tmp_path / name) for name in ("whole", "stopped"))
    assert whole == resumed
    assert whole[-1]["train/loss"] < whole[0]["train/loss"]


@pytest.mark.parametrize(
    ("swap", "words"), [("trainer.devices=2", "one device"), ("+trainer.num_nodes=2", "one machine")]
)
def test_what_cannot_be_spread_is_refused(boxexp_says, tmp_path, swap, words):
    assert words in boxexp_says("train", "experiment=toy_box", swap, f"hydra.run.dir={tmp_path}").error
