"""A cell gets the settings that were chosen for it, whatever it is now called. Otherwise the table stops."""

from pathlib import Path

import pytest
import yaml

from boxexp.errors import UserError
from boxexp.reproduce import winners
from boxexp.reproduce.spec import read_table, table_file

A, B = {"name": "A", "overrides": ["a=1"]}, {"name": "B", "overrides": ["b=1"]}
TABLE = {"title": "Mine", "metric": "test/f1", "overrides": ["t=1"], "columns": {"x": []}, "rows": [A, B]}
NINE = "Tuned on validation data, in nine trials for each cell."
OLDER = """# Chosen on validation data by `boxexp tune`.
- {when: [a=1], row: A, budgets: [laptop, paper], overrides: [lr=A]}
- {when: [b=1], row: B, budgets: [laptop, paper], overrides: [lr=B]}
"""


def declare(name="mine.yaml", **changes):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(yaml.safe_dump(TABLE | changes))
    return read_table(Path(name))


def tune(table, trials=9, only="AB"):
    chosen = [(row, "x", [f"lr={row.name}"], trials) for row in table.rows if row.name in only]
    return winners.write_winners(table, "laptop", chosen)


def outcome(table, budget="laptop"):
    """Each cell's last override, and its notes."""
    winners.apply_winners(table, budget)
    return [(cell.overrides[-1], *cell.notes) for cell in table.cells(budget).values()]


@pytest.fixture(autouse=True)
def tuned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(winners, "compose_overrides", lambda words, _: {"solver"} if "exact=1" in words else {})
    return tune(declare())


@pytest.mark.parametrize(
    "change",
    [
        {"rows": [A | {"name": "B"}, B | {"name": "New"}]},
        {"columns": {"y": []}},
        {"overrides": ["threads=1"], "columns": {"x": ["t=1"]}, "seeds": [7], "title": "Other"},
    ],
)
def test_the_same_cell_keeps_its_settings(change):
    assert outcome(declare(**change)) == outcome(declare(), "paper") == [("lr=A", NINE), ("lr=B", NINE)]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rows": [A, B, {"name": "C", "overrides": ["a=1", "c=1"]}]}, "for 'C' at 'x':"),
        ({"rows": [A, B | {"overrides": ["b=1", "lr=3"]}]}, "for 'B' at 'x':"),
        ({"rules": [{"row": "B", "overrides": ["c=1"]}]}, "for 'B' at 'x':"),
        ({"columns": {"x": [], "y": ["y=1"]}}, "for 'A' at 'y' and 'B' at 'y':"),
        ({"overrides": ["t=2"]}, "for 'A' at 'x' and 'B' at 'x':"),
        ({"metric": "test/map"}, "for 'A'"),
        ({"data": "other"}, "for 'A'"),
        ({"tune": [{"choose": ["", "lr*3"]}]}, "for 'A'"),
    ],
)
def test_a_new_or_changed_cell_stops_the_table(change, words):
    with pytest.raises(UserError, match=f"{words}.*`boxexp tune mine.yaml`"):
        outcome(declare(**change))


def test_rows_with_unequal_trials_stop_the_table_until_all_are_tuned_again():
    tune(declare(), 5, only="B")
    with pytest.raises(UserError, match="different numbers of trials"):
        outcome(declare())
    tune(declare())
    assert outcome(declare()) == [("lr=A", NINE), ("lr=B", NINE)]


def test_cells_that_tuning_leaves_alone_say_so():
    rows = [A, A | {"name": "Untuned", "tuned": False}, {"name": "Solved", "overrides": ["exact=1"]}]
    untuned = "Not tuned for this table."
    assert outcome(declare(rows=rows)) == [("lr=A", NINE), ("a=1", untuned), ("exact=1", untuned)]
    assert outcome(declare(), "smoke") == outcome(declare("copy.yaml")) == [("a=1", untuned), ("b=1", untuned)]


def test_a_table_with_steps_needs_its_settings():
    with pytest.raises(UserError, match=r"no tuned/other\.yaml"):
        outcome(declare("other.yaml", tune=[{"choose": ["", "lr*3"]}]))


def test_an_older_file_is_read_until_tuning_replaces_it(tuned):
    tuned.write_text(OLDER)
    (first, note), (second, _) = outcome(declare(rows=[A | {"name": "New"}, B]))
    assert (first, second, "not recorded" in note) == ("lr=A", "lr=B", True)
    with pytest.raises(UserError, match="no settings for 'B'"):
        outcome(declare(rows=[A, B | {"overrides": ["b=1", "c=1"]}]))
    tune(declare())
    with pytest.raises(UserError, match="no settings for 'A'"):
        outcome(declare(overrides=["t=2"]))


@pytest.mark.parametrize("text", ["- {overrides: lr=1}", "- {overrides: [1]}", "- {rows: A}", "- ["])
def test_a_damaged_file_is_named(tuned, text):
    tuned.write_text(text)
    with pytest.raises(UserError, match=r"mine\.yaml: .*tune again"):
        outcome(declare())


def test_a_built_in_table_is_held_to_the_same_rule():
    records = read_table(table_file("records"))
    del records.rows[6:8]  # the solvers
    assert outcome(records)[-1] == ("regularizer.weight=0.3",)  # borrowed from the boxes
    records = read_table(table_file("box-table5"))
    records.rows[0].overrides.append("dim=9")
    with pytest.raises(UserError, match="`boxexp tune box-table5`"):
        outcome(records)
