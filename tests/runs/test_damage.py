"""A run whose files are not what was written never answers, and is never reused."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import yaml
from fixtures.toy import SWEEP

import boxexp
from boxexp.errors import UserError
from boxexp.io import writing
from boxexp.runs import storage
from boxexp.runs.files import running_in
from boxexp.runs.folder import read_result

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    from boxexp.cli.main import main

    main([*SWEEP, "optimizer.lr=0.1,0.2", f"hydra.sweep.dir={(folder := tmp_path_factory.mktemp('sweep'))}"])
    return folder


@pytest.fixture
def run(finished, tmp_path):
    """The first of two finished jobs."""
    return shutil.copytree(finished, tmp_path / "sweep") / "0"


def fill(run, value):
    arrays = safetensors.numpy.load_file(run / "model.safetensors")
    safetensors.numpy.save_file({key: np.full_like(arrays[key], value) for key in arrays}, run / "model.safetensors")


def change_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


SPOILED_MODELS = {
    "another's": lambda run: shutil.copy(run.with_name("1") / "model.safetensors", run),
    "zeroed": lambda run: fill(run, 0),
    "NaN": lambda run: fill(run, np.nan),
}
SPOILED_RUNS = SPOILED_MODELS | {
    "no arrays": lambda run: (run / "model.safetensors").unlink(),
    "no description": lambda run: (run / "model.json").unlink(),
    "half a result": lambda run: (run / "result.json").write_bytes((run / "result.json").read_bytes()[:200]),
    "no metrics": lambda run: change_json(run / "result.json", metrics=None),
    "no config": lambda run: (run / "config.yaml").write_text(""),
    "no checkpoint": lambda run: ((run / "result.json").unlink(), (run / "last.ckpt").write_text("")),
}


@pytest.mark.parametrize("fault", SPOILED_MODELS)
def test_arrays_that_are_not_the_models_own_are_refused(boxexp_says, run, fault):
    SPOILED_MODELS[fault](run)
    said = boxexp_says("query", run, "--nearest", boxexp.load(run.with_name("1")).names[0])
    assert (said.out, "model.safetensors does not match its checksum" in said.error) == ("", True)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_run_with_no_checksum_must_still_be_finite(tmp_path, value):
    fill(run := shutil.copytree(RELEASED / "finished/boxes", tmp_path / "run"), value)
    with pytest.raises(UserError, match="not finite"):
        boxexp.load(run)


def test_a_crash_between_a_models_two_files_leaves_the_earlier_model(run, monkeypatch):
    earlier, later = boxexp.load(run), boxexp.load(run.with_name("1"))
    monkeypatch.setattr(storage, "atomic", lambda path: 1 / 0)
    with pytest.raises(ZeroDivisionError), running_in(run):
        later.save(run)
    assert np.array_equal(boxexp.load(run).arrays["z"], earlier.arrays["z"])


@pytest.mark.parametrize("fault", SPOILED_RUNS)
@pytest.mark.slow
def test_a_sweep_sets_a_spoiled_run_aside_and_makes_it_again(boxexp_says, finished, run, fault):
    SPOILED_RUNS[fault](run)
    said = boxexp_says(*SWEEP, "optimizer.lr=0.1", f"hydra.sweep.dir={run.parent}")
    assert (said.error, "It is now 0.old1" in said.err) == (None, True)
    assert (run / "model.safetensors").read_bytes() == (finished / "0/model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("file", "key", "command"),
    [
        ("result.json", "scales", "resume"),
        ("result.json", "config", "resume"),
        ("model.json", "labels", "evaluate"),
        ("model.json", "score", "evaluate"),
        ("config.yaml", "optimizer", "resume"),
        ("config.yaml", "choices", "resume"),
        ("config.yaml", "data", "evaluate"),
    ],
)
def test_a_malformed_file_is_named_as_damaged(boxexp_says, run, file, key, command):
    if file == "config.yaml":
        (run / "result.json").unlink()
        (run / file).write_text(yaml.safe_dump(yaml.safe_load((run / file).read_text()) | {key: "text"}))
    else:
        change_json(run / file, **{key: "text"})
    error = boxexp_says(command, run).error
    assert "is damaged" in error
    assert key in error


def test_resume_says_what_to_do_with_a_finished_run_and_with_a_checkpoint(boxexp_says, run):
    said = boxexp_says("resume", run)
    assert (said.error, f"start_from={run}" in said.err) == (None, True)
    assert boxexp_says("resume", run / "last.ckpt").error.endswith(f"boxexp resume {run}")


CROWN = [(f"low{a}", f"high{b}") for a in range(6) for b in range(6) if a != b]  # needs three dimensions


@pytest.mark.parametrize("released", [False, True])
def test_too_few_dimensions_are_recorded_as_inexact_and_query_says_so(boxexp_says, tmp_path, released):
    model = boxexp.embed(CROWN, run := tmp_path / "run", dim=1)
    assert (read_result(run)["exact"], model.wrong_pairs) == (False, read_result(run)["wrong_pairs"])
    if released:
        change_json(run / "model.json", wrong_pairs=None)
    (tmp_path / "pairs.tsv").write_text("low0\thigh0\n")
    for question in (["--ancestors", "low0"], ["--pairs", tmp_path / "pairs.tsv"]):
        assert f"not exact: {model.wrong_pairs} pairs are wrong" in boxexp_says("query", run, *question).err


@pytest.mark.parametrize("writes", [1, 2, 3])
def test_embed_can_be_run_again_after_a_full_disk(boxexp_says, tmp_path, monkeypatch, writes):
    def fsync(_, left=iter(range(writes))):  # noqa: B008
        if next(left, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space"):  # noqa: PT012
        patch.setattr(writing.os, "fsync", fsync)
        boxexp.embed(CROWN, tmp_path)
    assert boxexp.embed(CROWN, tmp_path).wrong_pairs == 0
    assert boxexp_says("query", tmp_path, "--ancestors", "low0").err == ""
    with pytest.raises(UserError, match="finished run"):
        boxexp.embed(CROWN, tmp_path)
