"""Tuning the cells of a table alike, on validation data. Each step keeps the best of its alternatives."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

from boxexp.config.composition import config_for
from boxexp.config.settings import Config, flattened, is_under
from boxexp.errors import UserError, require
from boxexp.metrics.metric import MetricInfo
from boxexp.reproduce.plan import Run
from boxexp.reproduce.spec import Cell, Row, Table, last_of_each_key
from boxexp.runs.folder import Result

Steps = list[list[str]]  # each has alternatives, which are overrides with spaces between
Outcomes = dict[str, Result | str]

DEFAULT_TRIALS = 9  # for a table that lists no steps
_TUNABLE = ("objective", "regularizer", "geometry")


@dataclass
class Search:
    """That of one cell."""

    row: Row
    column: str
    cell: Cell
    config: Config
    steps: Steps
    chosen: list[str] = field(default_factory=list)
    score: float = -math.inf  # of the chosen settings, signed so that higher is better
    shown: str = ""
    tried: set[frozenset[str]] = field(default_factory=set)


def trials_of(steps: Steps) -> int:
    """An empty alternative keeps the winner so far, so it is a trial only in the first step."""
    return sum(len(step if number == 0 else [*filter(None, step)]) for number, step in enumerate(steps))


def _usual_alternatives(config: Config) -> Iterator[str]:
    """Halves and doubles the learning rate, then each positive number of the loss and geometry, then by less."""
    keys = ["optimizer.lr"]
    for key, value in flattened(config).items():
        if is_under(key, *_TUNABLE) and key.count(".") == 1 and type(value) is float and value > 0:
            keys.append(key)
    for root in count(1):
        for key in keys:
            yield from (f"{key}*{2 ** (sign / root):.3g}" for sign in (-1, 1))


def _padded(steps: Steps, config: Config, trials: int) -> Steps:
    steps = steps or [[""]]
    more = list(islice(_usual_alternatives(config), trials - trials_of(steps)))
    return steps + [["", *more[first : first + 2]] for first in range(0, len(more), 2)]


def searches(table: Table, budget: str, more: Sequence[str], config_dir: Path | None) -> list[Search]:
    """One for each cell that trains. A cell with fewer trials than another of its column gets further steps."""
    rows, planned = {row.name: row for row in table.rows}, []
    for (name, column), cell in table.cells(budget).items():
        seeded = [config_for([*cell.overrides, *more, f"seed={seed}"], config_dir) for seed in (0, 1)]
        if rows[name].tuned and "solver" not in seeded[0]:
            fix = "so its trials would train on the table's test data. Give data.split_seed a number."
            require(seeded[0]["data"] == seeded[1]["data"], f"The split of {name!r} follows the seed, {fix}")
            planned.append(Search(rows[name], column, cell, seeded[0], table.steps(cell)))

    most = dict.fromkeys(table.columns, 0)
    for search in planned:
        most[search.column] = max(most[search.column], trials_of(search.steps) if table.tune else DEFAULT_TRIALS)
    for search in planned:
        search.steps = _padded(search.steps, search.config, max(most[search.column], 1))
    return [search for search in planned if most[search.column]]


def _with_values(alternative: str, search: Search, more: Sequence[str], config_dir: Path | None) -> list[str]:
    """The settings of a trial. `key*2` stands for twice the value that the key has so far."""
    words = list(search.chosen)
    for word in alternative.split():
        key, _, factor = word.partition("*")
        if factor and "=" not in key:
            so_far = last_of_each_key([*search.cell.overrides, *more, *search.chosen])
            value = flattened(config_for(so_far, config_dir)).get(key)
            require(isinstance(value, int | float), f"Cannot tune {word}: {search.row.name!r} has no number there.")
            scaled = value * float(factor)  # type: ignore[operator]
            word = f"{key}={round(scaled) if type(value) is int and scaled >= 1 else format(scaled, 'g')}"
        words.append(word)
    return last_of_each_key(words)


def _validation_score(outcome: Result | str, metric: str) -> tuple[float, str]:
    """Signed, and in words. A metric that only the test has gives way to the one that chose the epoch."""
    if isinstance(outcome, str):
        return -math.inf, outcome
    name = metric.replace("test/", "val/")
    name = name if name in outcome["metrics"] else outcome["chosen_on"]
    info, value = MetricInfo.of(outcome, name), outcome["metrics"][name]
    return info.sign * value, f"{name} {info.in_words(value)}"


def tune(
    table: Table,
    planned: list[Search],
    more: Sequence[str],
    config_dir: Path | None,
    carry_out: Callable[[list[Run], int], Outcomes],
) -> None:
    """Takes all the searches through their steps side by side, at a seed that the table does not report.

    `carry_out` is given the runs of a step, and how many trials will be over after them.
    """
    seed = max(100, *(seed + 1 for search in planned for seed in search.cell.seeds))
    for number in range(max(len(search.steps) for search in planned)):
        trials = []
        for search in planned:
            for alternative in search.steps[number] if number < len(search.steps) else ():
                settings = _with_values(alternative, search, more, config_dir)
                overrides = last_of_each_key([*search.cell.overrides, *more, *settings, "testing=never"])
                folder = search.cell._replace(overrides=tuple(overrides)).run_folder(seed)
                trials.append((search, settings, Run(folder, (*overrides, f"seed={seed}"), search.cell.seconds, None)))

        new = [(search, settings, run) for search, settings, run in trials if frozenset(settings) not in search.tried]
        over = sum(trials_of(search.steps[: number + 1]) for search in planned)
        outcomes = carry_out(list({run.name: run for _, _, run in new}.values()), over)
        for search, settings, run in new:
            score, shown = _validation_score(outcomes[run.name], search.row.metric or table.metric)
            search.tried.add(frozenset(settings))
            if score > search.score or not search.shown:
                search.chosen, search.score, search.shown = settings, score, shown
    for search in planned:
        if search.score == -math.inf:
            raise UserError(f"Every trial of {search.row.name!r} failed, so nothing was written. {search.shown}")
