"""A run knows which code made it."""

import shutil
import subprocess
from pathlib import Path

import pytest

import boxexp
from boxexp.runs import source
from boxexp.runs.folder import read_result


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A few of the package's files, which stand for it."""
    for folder in ("box", "tables"):
        shutil.copytree(Path(boxexp.__file__).parent / folder, tmp_path / "boxexp" / folder)
    monkeypatch.setattr(source, "_PACKAGE", tmp_path / "boxexp")
    return tmp_path / "boxexp"


def edit(path):
    path.write_text(path.read_text("utf-8") + "x = 1\n", "utf-8")


def test_the_digest_follows_the_code_that_trains_and_no_other(copy):
    before = source.source_digest.__wrapped__()
    edit(copy / "tables/grid.py")
    assert source.source_digest.__wrapped__() == before
    edit(copy / "box/volume.py")
    assert source.source_digest.__wrapped__() != before


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_is_that_of_a_checkout_and_owns_up_to_edits(copy):
    def git(*words):
        who = "-c", "user.name=test", "-c", "user.email=test@example.org"
        return subprocess.run(["git", *who, *words], cwd=copy.parent, check=True, capture_output=True, text=True).stdout

    assert source.source_commit.__wrapped__() is None
    git("init"), git("add", "."), git("commit", "-m", "Start")
    assert source.source_commit.__wrapped__() == (commit := git("rev-parse", "HEAD").strip())
    edit(copy / "box/volume.py")
    assert source.source_commit.__wrapped__() == f"{commit}-dirty"


@pytest.mark.slow
def test_a_sweep_makes_again_whatever_other_code_began_and_resume_owns_up(boxexp_says, tmp_path, monkeypatch):
    sweep = "train", "-m", "experiment=toy_box", "figure=null", "trainer.max_epochs=1", "seed=0,1"
    boxexp_says(*sweep, f"hydra.sweep.dir={tmp_path}")
    assert (old := read_result(tmp_path / "0")["source"]["digest"]) == source.source_digest()
    (tmp_path / "1/result.json").unlink()
    monkeypatch.setattr("boxexp.runs.identity.source_digest", lambda: "new")
    assert boxexp_says(*sweep, f"hydra.sweep.dir={tmp_path}").err.count("before boxexp's code was changed") == 2
    assert boxexp_says("resume", tmp_path / "1.old1").error is None
    digests = [read_result(tmp_path / name)["source"]["digest"] for name in ("0", "1", "0.old1", "1.old1")]
    assert digests == ["new", "new", old, f"{old}+new"]
