"""Machines that are short of something, and overrides that take something away."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boxexp
from boxexp.runs.folder import read_result

TOY = "train", "experiment=toy_box", "trainer.max_epochs=2", "threads=1", "trainer.enable_progress_bar=false"
KERNEL = """
from boxexp.io.messages import show_messages
from boxexp.kernels.jit import kernel

show_messages()

@kernel
def double(x):
    return 2 * x

@kernel
def triple(x):
    return 3 * x

print(double(1) + triple(1), len(double.stats.cache_hits))
"""


def run_kernels(folder, **environment):
    (folder / "own.py").exists() or (folder / "own.py").write_text(KERNEL)
    usual = {name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    done = subprocess.run([sys.executable, folder / "own.py"], capture_output=True, text=True, env=usual | environment)
    return done.stdout.split(), done.stderr


@pytest.mark.slow
def test_with_nowhere_to_store_kernels_they_run_uncached_and_that_is_said_once(tmp_path):
    (tmp_path / "__pycache__").write_text("a file, which not even root can put anything into")
    printed, said = run_kernels(tmp_path, HOME=str(tmp_path / "__pycache__"))
    assert (printed, len(said.splitlines()), "NUMBA_CACHE_DIR" in said) == (["5", "0"], 1, True)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_of_kernels_is_said_once_and_mended(tmp_path, pattern):
    run_kernels(tmp_path)
    for path in tmp_path.rglob(pattern):
        os.truncate(path, 30)
    printed, said = run_kernels(tmp_path)
    assert (printed, said.count("is damaged")) == (["5", "0"], 1)
    assert run_kernels(tmp_path) == (["5", "1"], "")


@pytest.mark.parametrize("mode", [["hydra.run.dir=out/0"], ["-m", "seed=0", "hydra.sweep.dir=out"]])
@pytest.mark.slow
def test_relative_paths_are_from_where_the_command_was_typed(boxexp_says, mammals_file, tmp_path, monkeypatch, mode):
    monkeypatch.chdir(Path(shutil.copy(mammals_file, tmp_path)).parent)
    said = boxexp_says(*TOY, "experiment=wordnet_box", "data.path=mammals.csv", "hydra.job.chdir=true", *mode)
    assert said.error is None
    assert read_result(tmp_path / "out/0")["config"]["data"]["path"] == str(tmp_path / "mammals.csv")


@pytest.mark.parametrize(
    "word", ["optimizer=null", "logger=null", "~geometry", "~objective", "~volume", "schedule=null", "~seed"]
)
def test_a_null_or_deleted_group_is_named(boxexp_says, tmp_path, word):
    error = boxexp_says("train", "experiment=wordnet_box", word, f"hydra.run.dir={tmp_path}").error
    assert word.strip("~").removesuffix("=null") in error
    assert "missing" in error or "leaves the run with no" in error


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_stdout_gets_a_message(tmp_path):
    boxexp.embed([("dog", "animal")], tmp_path)
    with Path("/dev/full").open("w") as full:
        command = sys.executable, "-m", "boxexp", "query", tmp_path, "--ancestors", "dog"
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "error: Cannot write the output: No space left on device.\n")


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_too_little_memory_gets_a_message(boxexp_says, tmp_path, monkeypatch, library):
    monkeypatch.setattr("boxexp.tasks.graph.module.initial_vectors", lambda *_: __import__(library).empty(2**55))
    assert "There is not enough memory" in boxexp_says(*TOY, f"hydra.run.dir={tmp_path}").error
