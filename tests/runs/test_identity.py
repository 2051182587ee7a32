"""Each edit makes the runs that it touches again, and no others, in sweeps and in tables alike."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

from boxexp.runs.folder import read_result
from boxexp.runs.source import user_code
from boxexp.tasks import BaseModule

SHORT = ["experiment=wordnet_box", "data.path=tree.csv", "trainer.max_epochs=2", "data.min_batches=2", "threads=1"]
VOLUME = """
from boxexp.box import SoftVolume
{top}

class Mine(SoftVolume):
    def __call__(self, box):
        {inside}
        return factor.FACTOR * super().__call__(box)
"""
WAYS = {  # in which a volume gets at the module `lab.factor`
    "plain": {"top": "from lab import factor", "inside": ""},
    "relative": {"top": "from . import factor", "inside": ""},
    "in a function": {"top": "", "inside": "from lab import factor"},
    "by name": {"top": "factor = __import__('lab.factor').factor", "inside": ""},
    "by name in a function": {"top": "", "inside": "factor = __import__('lab.factor').factor"},
}


def forget_modules():
    """As a new command would."""
    for name in [name for name in sys.modules if name.partition(".")[0] in ("lab", "other")]:
        del sys.modules[name]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("boxexp.runs.source._imported_late", set())
    files = {
        "lab/volume.py": VOLUME.format(**WAYS["plain"]),
        "lab/factor.py": "FACTOR = 1.0\n",
        "lab/notes.py": "",
        "other.py": "from boxexp.box import SoftVolume\nclass Other(SoftVolume): ...\n",
        "configs/volume/mine.yaml": "_target_: lab.volume.Mine\n",
        "configs/volume/other.yaml": "_target_: other.Other\nlog_scale: true\n",
        "tree.csv": "child,parent\n" + "".join(f"n{node},n{node // 3}\n" for node in range(1, 120)),
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    yield
    forget_modules()


def append(name, line):
    Path(name).write_text(f"{Path(name).read_text()}{line}\n")


@pytest.fixture(params=["sweep", "table"])
def trained_volumes(request, boxexp_says):
    """Runs the command again. Gives the volumes whose runs it made."""
    names, seen = ["mine", "other", "soft"], set()
    rows = [{"name": name, "overrides": [f"volume={name}"]} for name in names]
    table = {"title": "Mine", "metric": "test/f1", "overrides": SHORT, "rows": rows, "seeds": [0]}
    Path("mine.yaml").write_text(yaml.safe_dump(table))
    command = {
        "sweep": ["train", "-m", *SHORT, f"volume={','.join(names)}", "hydra.sweep.dir=out"],
        "table": ["reproduce", "mine.yaml", "--out", "out", "--jobs", "1"],
    }[request.param]

    def run():
        forget_modules()
        assert boxexp_says(*command, "--config-dir", "configs").error is None
        results = [read_result(path.parent) for path in Path("out").rglob("result.json")]
        new = [result for result in results if result["seconds"]["total"] not in seen]
        seen.update(result["seconds"]["total"] for result in new)
        return {result["config"]["choices"]["volume"] for result in new}

    return run


@pytest.mark.slow
def test_an_edit_makes_again_just_the_runs_that_it_touches(trained_volumes):
    assert trained_volumes() == {"mine", "other", "soft"}
    append("lab/notes.py", "UNUSED = 1")
    append("configs/volume/mine.yaml", "# a comment")
    assert trained_volumes() == set()
    append("lab/factor.py", "FACTOR = 2.0")
    assert trained_volumes() == {"mine"}
    Path("configs/volume/other.yaml").write_text("_target_: other.Other\n")
    assert trained_volumes() == {"other"}
    append("tree.csv", "yeti,n1")
    assert trained_volumes() == {"mine", "other", "soft"}


@pytest.mark.parametrize("way", WAYS)
def test_a_helper_counts_however_it_is_imported(train, way):
    Path("lab/volume.py").write_text(VOLUME.format(**WAYS[way]))
    run = train.__wrapped__(*SHORT, "volume._target_=lab.volume.Mine")
    assert list(run.result["source"]["modules"]) == ["lab.factor", "lab.volume"]


def test_a_module_that_is_edited_after_its_import_is_recorded_as_it_was_imported():
    config = {"volume": {"_target_": "lab.volume.Mine"}}
    before = user_code(config)
    append("lab/factor.py", "FACTOR = 2.0")
    assert user_code(config) == before
    forget_modules()
    assert user_code(config)["lab.factor"] != before["lab.factor"]


def test_resume_refuses_edited_code(boxexp_says, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(BaseModule, "on_train_end", lambda _: shutil.copytree("whole", "stopped"))
        assert boxexp_says("train", *SHORT, "volume._target_=lab.volume.Mine", "hydra.run.dir=whole").error is None
    append("lab/factor.py", "FACTOR = 2.0")
    assert "Your module lab.factor has changed" in boxexp_says("resume", "stopped", "--trust").error
    Path("lab/factor.py").write_text("FACTOR = 1.0\n")
    assert boxexp_says("resume", "stopped", "--trust").error is None
