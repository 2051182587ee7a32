"""A declared table, with what its runs measured."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

from boxexp.arrays import interval_95
from boxexp.errors import UserError
from boxexp.metrics.metric import Scale
from boxexp.runs.folder import Result
from boxexp.tables.declared import Cell, Row, Table
from boxexp.tables.paired import episode_differences

Outcomes = dict[str, Result | str]  # by run folder: a result, or why there is none


def run_folder(cell: Cell, seed: int) -> str:
    return f"{cell.folder}/seed-{seed}"


@dataclass
class Filled:
    table: Table
    budget: str
    outcomes: Outcomes
    out: Path
    remark: str | None = None  # on the data that was used

    def __post_init__(self) -> None:
        self.cells = self.table.cells(self.budget)
        self.rows = {row.name: row for row in self.table.rows}

    def results(self, row: str, column: str) -> dict[int, Result]:
        cell = self.cells[row, column]
        found = {seed: self.outcomes[run_folder(cell, seed)] for seed in cell.seeds}
        return {seed: outcome for seed, outcome in found.items() if not isinstance(outcome, str)}

    def scale(self, metric: str) -> Scale:
        """As the runs of this table declare it."""
        runs = (run for place in self.cells for run in self.results(*place).values() if metric in run["metrics"])
        return next((Scale.of(run, metric) for run in runs), Scale())

    def values(self, row: Row, column: str, metric: str | None = None) -> dict[int, float]:
        """By seed, as they are shown: a fraction is in percent."""
        if row.gain:
            new, old = (self.values(self.rows[name], column, row.metric) for name in row.gain)
            shared = (seed for seed in new if seed in old and (old[seed] or not row.relative))
            return {s: (new[s] - old[s]) * (100 / old[s] if row.relative else 1) for s in shared}
        metric, results = metric or row.metric or self.table.metric, self.results(row.name, column)
        return {
            seed: Scale.of(run, metric).shown(run["metrics"][metric])
            for seed, run in results.items()
            if metric in run["metrics"]
        }

    def failures(self, row: Row, column: str) -> list[str]:
        if (cell := self.cells.get((row.name, column))) is None:
            return []
        reasons = [outcome for seed in cell.seeds if isinstance(outcome := self.outcomes[run_folder(cell, seed)], str)]
        lacking = len(self.values(row, column)) < len(self.results(row.name, column))
        return reasons + [f"The runs have no metric {row.metric or self.table.metric}."] * lacking

    @property
    def failed(self) -> bool:
        return any(self.failures(row, column) for row in self.table.rows for column in self.table.columns)

    def remarks(self, row: Row, column: str) -> list[str]:
        """What a reader must know of one cell."""
        if (row.name, column) not in self.cells:
            return []
        found = [f"Failed: {reason}" for reason in self.failures(row, column)]
        for data in (result["data"] for result in self.results(row.name, column).values()):
            found += filter(None, [data.get("caveat")])
            found += (
                f"Not comparable with the published figures, which had {count:,} {key} where this has {data[key]:,}."
                for key, count in self.table.published_on.items()
                if data.get(key, count) != count
            )
        return list(dict.fromkeys([*self.cells[row.name, column].notes, *found]))

    def difference(self, row: Row, column: str) -> float | None:
        figure, values = self.published(row, column), self.values(row, column).values()
        return mean(values) - figure if values and figure is not None else None

    def published(self, row: Row, column: str) -> float | None:
        return row.published[list(self.table.columns).index(column)] if row.published else None

    def episode_interval(self, row: Row, column: str) -> str:
        results, seeds = self.results(row.gain[0], column), self.values(row, column)
        if row.metric or not seeds or not all("episodes" in result["config"] for result in results.values()):
            return ""
        pairs = ((self.out / run_folder(self.cells[name, column], seed) for name in row.gain) for seed in seeds)
        with suppress(UserError):  # they were tested on different episodes
            return f"± {interval_95(100 * np.concatenate([episode_differences(*pair) for pair in pairs])):.2f}"
        return ""
