import errno
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import yaml

from boxexp.runs.folder import lock_folder
from boxexp.training import callbacks
from boxexp.training.pair_module import TaskModule

QUIET = "threads=1", "trainer.enable_progress_bar=false"
BOX, LINK = "experiment=wordnet_box", "experiment=wordnet_uhcone"


def outcome(folder):
    result = json.loads((folder / "result.json").read_text())
    return result["metrics"], *((folder / name).read_bytes() for name in ("model.safetensors", "metrics.csv"))


@pytest.fixture
def graph(mammals_file):
    return f"data.path={mammals_file}", "trainer.max_epochs=4", "data.min_batches=4", "schedule.validate_every=1"


@pytest.fixture
def stopped(boxexp_says, tmp_path, monkeypatch):
    """Trains until Ctrl-C comes in a given epoch and step, with a checkpoint at every epoch or every step."""

    def run(overrides, epoch=2, step=2, every="epoch"):
        log_loss, seen = TaskModule.log_loss, []

        def interrupt(module, loss, batches=1):
            seen.extend([module.current_epoch] * batches)
            if seen.count(epoch) > step:
                raise KeyboardInterrupt
            return log_loss(module, loss, batches)

        if every == "step":
            monkeypatch.setattr("boxexp.tasks.graph.module._BATCHES_A_STEP", 2)
        with monkeypatch.context() as patch:
            patch.setattr(TaskModule, "log_loss", interrupt)
            patch.setattr(callbacks, "WITHIN_AN_EPOCH" if every == "step" else "BETWEEN_EPOCHS", 0)
            handler = signal.getsignal(signal.SIGINT)
            said = boxexp_says("train", *QUIET, *overrides, f"hydra.run.dir={tmp_path / 'run'}")
        assert signal.getsignal(signal.SIGINT) is handler  # Lightning leaves it ignored
        assert said.error == 130
        assert f"boxexp resume {tmp_path / 'run'}" in said.err
        return tmp_path / "run"

    return run


@pytest.mark.parametrize("every", ["epoch", "step"])
@pytest.mark.parametrize(
    "task", [BOX, f"{BOX} engine=autograd", LINK, f"{LINK} objective=ghcone", "mining", "text", "images"]
)
@pytest.mark.slow
def test_a_stopped_run_ends_as_an_unbroken_one(boxexp_says, train, stopped, graph, few_pairs, few_birds, task, every):
    others = {"text": (*few_pairs, "trainer.max_epochs=3"), "images": ("experiment=cub_uhcone", *few_birds)}
    others["mining"] = "experiment=wordnet_reconstruction", *graph, "mining.start_share=0"
    overrides = others.get(task, (*task.split(), *graph))
    folder = stopped(overrides, every=every)
    assert torch.load(folder / "last.ckpt", weights_only=True)["epoch"] == (1 if every == "epoch" else 2)
    assert boxexp_says("resume", folder).error is None
    assert outcome(folder) == outcome(train(*overrides).folder)
    assert not (folder / "previous.ckpt").exists()
    assert "already finished" in boxexp_says("resume", folder).err


@pytest.mark.slow
def test_a_run_stopped_before_its_first_checkpoint_resumes_from_another_folder(
    boxexp_says, train, stopped, graph, mammals_file, monkeypatch, tmp_path
):
    monkeypatch.chdir(mammals_file.parent)
    folder = stopped((BOX, *graph[1:], f"data.path={mammals_file.name}"), epoch=0)
    monkeypatch.chdir(tmp_path)
    (folder / ".last.ckpt.99.tmp").write_text("what a kill left")
    assert boxexp_says("resume", "run").error is None
    assert outcome(folder) == outcome(train(BOX, *graph).folder)
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize("damage", ["cut", "flipped", "gone"])
@pytest.mark.slow
def test_a_damaged_checkpoint_gives_way_to_the_one_before(boxexp_says, train, stopped, graph, damage):
    last = stopped((BOX, *graph)) / "last.ckpt"
    content, middle = last.read_bytes(), last.stat().st_size // 2
    last.write_bytes(content[:middle] + (b"" if damage == "cut" else b"\xff" * 200 + content[middle + 200 :]))
    if damage == "gone":  # as after a kill between the two renames
        last.unlink()
    assert ("cut short or damaged" in boxexp_says("resume", last.parent).err) == (damage != "gone")
    assert outcome(last.parent) == outcome(train(BOX, *graph).folder)


def test_with_no_whole_checkpoint_nothing_is_touched(boxexp_says, stopped, graph):
    folder = stopped((BOX, *graph), epoch=1)
    (folder / "last.ckpt").write_bytes(b"PK")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert "last.ckpt is cut short or damaged" in boxexp_says("resume", folder).error
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_a_full_disk_gets_a_message_and_loses_nothing(boxexp_says, train, stopped, graph, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = stopped((BOX, *graph))
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        patch.setattr(callbacks, "BETWEEN_EPOCHS", 0)
        assert "last.ckpt: No space left on device" in boxexp_says("resume", folder).error
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    boxexp_says("resume", folder)
    assert outcome(folder) == outcome(train(BOX, *graph).folder)


def test_data_that_moved_is_accepted_and_data_that_changed_is_not(boxexp_says, stopped, graph, mammals_file, tmp_path):
    folder, copy = stopped((BOX, *graph)), tmp_path / "copy.csv"
    copy.write_text(mammals_file.read_text() + "yeti,mammal.n.01\n")
    assert "data has changed" in boxexp_says("resume", folder, "--data", copy).error
    assert str(mammals_file) in (folder / "config.yaml").read_text()
    assert boxexp_says("resume", folder, "--data", shutil.copy(mammals_file, copy)).error is None
    (folder / "result.json").unlink()
    copy.unlink()
    assert "Say where it is with --data" in boxexp_says("resume", folder).error


def test_a_run_resumes_without_the_one_that_it_started_from(boxexp_says, train, stopped, graph, tmp_path):
    earlier = shutil.copytree(train(BOX, *graph).folder, tmp_path / "earlier")
    folder = stopped((BOX, *graph, f"start_from={earlier}"))
    unbroken = train(BOX, *graph, f"start_from={earlier}")
    shutil.rmtree(earlier)
    assert boxexp_says("resume", folder).error is None
    assert outcome(folder) == outcome(unbroken.folder) != outcome(train(BOX, *graph).folder)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_resuming_runs_no_code_that_the_folder_names(boxexp_says, stopped, graph, tmp_path, monkeypatch):
    folder = stopped((BOX, *graph))
    monkeypatch.chdir(tmp_path)
    torch.save({"format": 1, "trap": Trap()}, folder / "last.ckpt", pickle_module=pickle)
    assert "not a checkpoint of boxexp's" in boxexp_says("resume", folder).error
    settings = yaml.safe_load((folder / "config.yaml").read_text())
    settings["objective"]["volume"] = {"_target_": "os.mkdir", "path": "sprung"}
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    assert "names os.mkdir" in boxexp_says("resume", folder).error
    settings["objective"]["volume"], settings["trainer"]["callbacks"] = None, [settings["objective"]["volume"]]
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    assert "names os.mkdir" in boxexp_says("resume", folder).error
    assert not Path("sprung").exists()
    (folder / "config.yaml").write_text("# format: 99\nseed: 0\n")
    assert "needs a newer boxexp" in boxexp_says("resume", folder).error


def test_two_processes_cannot_write_one_run(boxexp_says, stopped, graph, tmp_path):
    with lock_folder(folder := stopped((BOX, *graph))):
        assert "Another process" in boxexp_says("resume", folder).error
    assert "boxexp resume" in boxexp_says("train", BOX, f"hydra.run.dir={folder}").error
    assert "no run to resume" in boxexp_says("resume", tmp_path / "nothing").error


@pytest.mark.slow
def test_real_signals(boxexp_says, train, graph, tmp_path):
    overrides, folder = (BOX, *graph, "trainer.max_epochs=120", "schedule.validate_every=2"), tmp_path / "run"
    train(BOX, *graph)  # so that the kernels are compiled
    for command, awaited, stop, status in [
        (["train", *QUIET, *overrides, f"hydra.run.dir={folder}"], "config.yaml", signal.SIGKILL, -9),
        (["resume", folder], "last.ckpt", signal.SIGTERM, 143),
    ]:
        process = subprocess.Popen([sys.executable, "-m", "boxexp", *command])
        while not (folder / awaited).exists():
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(stop)
        assert process.wait() == status
    boxexp_says("resume", folder)
    assert outcome(folder) == outcome(train(*overrides).folder)
