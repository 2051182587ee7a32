"""The file of settings that `boxexp tune` chose, and giving each cell of a table those that were chosen for it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path

import yaml

from boxexp.config.composition import compose_overrides
from boxexp.config.mistakes import explained
from boxexp.config.settings import is_incidental
from boxexp.errors import UserError, first_paragraph, require
from boxexp.io.writing import write_text
from boxexp.reproduce.spec import BUDGETS, Row, Rule, Table
from boxexp.runs.files import require_absent
from boxexp.tables.wording import count, listed

Place = tuple[str, str]  # the names of a row and a column

_HEADER = "# Chosen on validation data"


@dataclass
class Winner:
    """An entry of the file. It knows its cell by `digests`, or by `when`: the overrides of its row and column."""

    row: str | None = None
    column: str | None = None
    overrides: list[str] = field(default_factory=list)
    trials: int | None = None
    budgets: list[str] = field(default_factory=lambda: list(BUDGETS))
    digests: dict[str, str] | None = None  # of the cell as it was tuned, at each budget
    when: list[str] | None = None


def _digest(table: Table, row: Row, column: str, budget: str) -> str:
    """Of all that the table says about a cell's trials. Names are no part of that."""
    cell = table.cell(row, column, budget)
    overrides = sorted(word for word in cell.overrides if not is_incidental(word))
    facts = [overrides, table.data, row.metric or table.metric, table.steps(cell)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _own_overrides(table: Table, row: Row, column: str) -> set[str]:
    return {*(row.overrides or []), *table.columns[column]}


def _winner_of(table: Table, row: Row, column: str, budget: str, winners: list[Winner]) -> Winner | None:
    digest, own = _digest(table, row, column, budget), _own_overrides(table, row, column)
    same = [one for one in winners if one.digests and one.digests.get(budget) == digest]
    alike = [one for one in winners if not one.digests and budget in one.budgets and set(one.when or ()) == own]
    named = [one for one in alike if one.row == row.name]
    if same or named:
        return (same or named)[-1]
    renamed = [one for one in alike if one.row not in [other.name for other in table.rows]]
    return renamed[0] if len(renamed) == 1 else None


def _tunable(table: Table, budget: str) -> list[tuple[Row, str]]:
    """The rows and columns of the cells that `tune` takes, unless a solver fills them."""
    rows = [row for row in table.rows if row.tuned and row.overrides is not None]
    columns = [name for name in table.columns if any(table.steps(table.cell(row, name, budget)) for row in rows)]
    return list(product(rows, columns if table.tune else table.columns))


def _matched(table: Table, budget: str, winners: list[Winner]) -> dict[Place, Winner]:
    places = _tunable(table, budget)
    found = {(row.name, column): _winner_of(table, row, column, budget, winners) for row, column in places}
    return {place: winner for place, winner in found.items() if winner}


def _tuned_file(path: Path) -> Path:
    """Where `boxexp tune` writes for the table in `path`. It does not write into an installed package."""
    is_installed = path.is_relative_to(Path(__file__).parents[1])
    return Path("tuned", path.name) if is_installed else path.parent / "tuned" / path.name


def _read(file: Path) -> list[Winner]:
    try:
        winners = [Winner(**entry) for entry in yaml.safe_load(file.read_bytes()) or []]
        require(
            all("=" in word or word[:1] == "~" for one in winners for word in one.overrides), "a setting has no value"
        )
        return winners
    except (yaml.YAMLError, TypeError, UserError) as error:
        raise UserError(f"{file}: {first_paragraph(error)}. Mend it, or delete it and tune again.") from error


def _find(table: Table) -> Path | None:
    files = _tuned_file(table.file), table.file.parent / "tuned" / table.file.name
    return next((file for file in files if file.is_file()), None)


def _needing_trials(table: Table, budget: str, matched: dict[Place, Winner], config_dir: Path | None) -> list[Place]:
    places = []
    for row, column in _tunable(table, budget):
        if (row.name, column) not in matched:
            overrides = list(table.cell(row, column, budget).overrides)
            with explained(overrides):
                if "solver" not in compose_overrides(overrides, config_dir):
                    places.append((row.name, column))
    return places


def _note(winner: Winner | None) -> str:
    if not winner:
        return "Not tuned for this table."
    if not winner.trials:
        return "Tuned on validation data, in a number of trials that was not recorded."
    return f"Tuned on validation data, in {count(winner.trials, 'trial')} for each cell."


def apply_winners(table: Table, budget: str, config_dir: Path | None = None) -> None:
    """Adds them to the table's rules. Stops if that would set tuned cells beside untuned or stale ones."""
    file = _find(table)
    winners = _read(file) if file else []
    matched = _matched(table, budget, winners)
    words = ["boxexp tune", table.file.stem if table.is_built_in else str(table.file)]
    words += [f"--budget {budget}"] if budget != "laptop" else []
    words += [f"--config-dir {config_dir}"] if config_dir else []
    fix = f"Run `{' '.join(words)}`, with the --out of any earlier trials, so that it reuses them."

    is_meant_to_be_tuned = any(budget in one.budgets for one in winners) if budget == "smoke" else winners or table.tune
    if is_meant_to_be_tuned and (places := _needing_trials(table, budget, matched, config_dir)):
        names = [f"{row!r} at {column!r}" if column else repr(row) for row, column in places]
        which = listed([*names[:3], f"{len(names) - 3} more"] if names[4:] else names)
        if file:
            raise UserError(f"{file} has no settings for {which}: new, changed or not yet tuned. {fix}")
        raise UserError(f"{table.file} lists steps of tuning, but there is no {_tuned_file(table.file)}. {fix}")
    for column in table.columns:
        trials = {one.trials for place, one in matched.items() if place[1] == column and one.trials}
        require(len(trials) < 2, f"In {file}, the cells of a column had different numbers of trials. {fix}")

    for row, column in table.cells(budget):
        winner = matched.get((row, column))
        note = None if table.is_built_in else _note(winner)  # a built-in table says it in its method
        overrides = winner.overrides if winner else []
        table.rules.append(Rule(row=row, column=column, overrides=overrides, note=note, comparable=True))


def require_writable(table: Table) -> None:
    file = _tuned_file(table.file)
    if file.is_file() and not file.read_text("utf-8", "replace").startswith(_HEADER):
        require_absent(file)


def write_winners(table: Table, budget: str, chosen: list[tuple[Row, str, list[str], int]]) -> Path:
    """`chosen` has each cell's row, column, settings and trials. They replace any earlier ones for those budgets."""
    budgets, earlier = [budget] if budget == "smoke" else ["laptop", "paper"], _find(table)
    winners = _read(earlier) if earlier else []
    for row, column, overrides, trials in chosen:
        digests, own = {name: _digest(table, row, column, name) for name in budgets}, _own_overrides(table, row, column)
        for one in [one for one in winners if one.budgets == budgets]:
            if (one.row, one.column) == (row.name, column) or (one.when is not None and set(one.when) == own):
                winners.remove(one)
        winners.append(Winner(row.name, column, overrides, trials, budgets, digests))
    entries = [{key: value for key, value in asdict(one).items() if value is not None} for one in winners]
    text = yaml.safe_dump(entries, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)
    write_text(_tuned_file(table.file), f"{_HEADER} by `boxexp tune`.\n{text}")
    return _tuned_file(table.file)
