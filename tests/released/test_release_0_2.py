"""The formats of release 0.2.0, which made the files in 0.2.0/: never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import boxexp
from boxexp.runs.folder import read_result

STORED = Path(__file__).parent


@pytest.mark.parametrize(("name", "data"), [("uhcone", "tree.csv"), ("sentences", "pairs.tsv")])
def test_a_run_answers_and_resumes_from_its_first_epoch(boxexp_says, tmp_path, name, data):
    run = STORED / "0.2.0" / name
    expected = json.loads((run / "answers.json").read_text())
    assert boxexp.load(run).score(*expected["pair"]) == pytest.approx(expected["score"], abs=1e-5)
    stopped = shutil.copytree(run, tmp_path / "run", ignore=shutil.ignore_patterns("result.json", "m*"))
    assert boxexp_says("resume", stopped, "--data", STORED / "0.1.0" / "data" / data).error is None
    ours, theirs = read_result(stopped)["metrics"], read_result(run)["metrics"]
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs, rel=1e-3)
