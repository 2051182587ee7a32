"""`boxexp tune`, and then `reproduce` with what it chose."""

import json
import re

import pytest
import yaml

from boxexp.reproduce.spec import read_table, table_file
from boxexp.reproduce.tuning import DEFAULT_TRIALS, searches, trials_of
from boxexp.reproduce.winners import apply_winners

TABLE = {
    "title": "Mine",
    "metric": "test/f1",
    "overrides": ["experiment=wordnet_box", "data.subtree=mammal", "trainer.max_epochs=3", "threads=1"],
    "seeds": [0, 1],
    "rows": [{"name": "Hard", "overrides": []}, {"name": "Gumbel", "overrides": ["intersection=gumbel"]}],
    "tune": [{"when": ["intersection=gumbel"], "choose": ["optimizer.lr=1e-5", "optimizer.lr=0.1"]}],
}


@pytest.fixture
def table(tmp_path):
    def write(**changes):
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(TABLE | changes))
        return tmp_path / "mine.yaml"

    return write


@pytest.mark.slow
def test_rows_get_one_budget_and_no_test_data_and_reproduce_takes_the_winners(boxexp_says, table, tmp_path):
    path, trials = table(), tmp_path / "trials"
    assert boxexp_says("tune", path, "--out", trials, "--jobs", 1).error is None
    files = {file: file.stat().st_mtime_ns for file in trials.rglob("result.json")}
    assert len(files) == 4
    assert {file.parent.name for file in files} == {"seed-100"}
    assert not [key for file in files for key in json.loads(file.read_text())["metrics"] if key.startswith("test/")]
    apply_winners(tuned := read_table(path), "laptop")
    assert "optimizer.lr=0.1" in tuned.cells("laptop")["Gumbel", ""].overrides

    written = (tmp_path / "tuned/mine.yaml").read_text()
    assert boxexp_says("tune", path, "--out", trials, "--jobs", 1).error is None
    assert {file: file.stat().st_mtime_ns for file in trials.rglob("result.json")} == files
    assert (tmp_path / "tuned/mine.yaml").read_text() == written


@pytest.mark.slow
def test_trials_are_counted_once_and_a_cell_may_keep_its_start(boxexp_says, table, tmp_path):
    steps = [{"choose": [""]}, {"choose": ["", "optimizer.lr=1e-5"]}]
    path = table(rows=TABLE["rows"][:1], tune=steps)
    said = boxexp_says("tune", path, "--out", tmp_path / "trials", "--jobs", 1)
    assert re.findall(r"\[(\d/\d),", said.err) == ["1/2", "2/2"]
    assert "the starting ones" in said.out


def test_a_table_without_steps_gets_the_usual_ones(table):
    planned = searches(read_table(table(tune=[])), "laptop", [], None)
    assert [trials_of(search.steps) for search in planned] == [DEFAULT_TRIALS] * 2


def test_trials_may_not_train_on_the_test_data(boxexp_says, table, tmp_path):
    path = table(overrides=[*TABLE["overrides"], "data.split_seed=\\${seed}"])
    assert "follows the seed" in boxexp_says("tune", path, "--out", tmp_path / "trials").error


def test_a_file_of_the_users_is_not_replaced(boxexp_says, table, tmp_path):
    (file := tmp_path / "tuned/mine.yaml").parent.mkdir()
    file.write_text("- {overrides: [dim=3]}\n")
    assert "mine.yaml" in boxexp_says("tune", table(), "--out", tmp_path / "trials").error
    assert file.read_text() == "- {overrides: [dim=3]}\n"


def test_a_row_with_fewer_steps_gets_more_until_the_budgets_are_equal():
    planned = searches(read_table(table_file("box-table5")), "laptop", [], None)
    assert [trials_of(search.steps) for search in planned if search.column == "10%"] == [6, 6]
