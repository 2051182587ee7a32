"""A declared table, with what its runs measured."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from statistics import mean

import numpy as np

from boxexp.arrays import interval_95
from boxexp.metrics.metric import MetricInfo
from boxexp.reproduce.spec import Row, Table
from boxexp.runs.folder import Result
from boxexp.tables.comparison import episode_differences
from boxexp.tables.same_task import Mismatch, mismatch_among
from boxexp.tables.wording import in_words

Outcomes = dict[str, Result | str]  # by run folder: a result, or why there is none

_SMOKE = "This is the smoke budget: every figure is meaningless, and shows only that the code runs."
_COUNTED = {"available": "training pairs", "train": "training examples"}


@dataclass
class TableResults:
    table: Table
    budget: str
    outcomes: Outcomes
    out: Path
    remark: str | None = None  # on the data that was used

    def __post_init__(self) -> None:
        self.cells = self.table.cells(self.budget)
        self.rows = {row.name: row for row in self.table.rows}

    def runs_by_seed(self, row: str, column: str) -> dict[int, Result]:
        cell = self.cells[row, column]
        outcomes = {seed: self.outcomes[cell.run_folder(seed)] for seed in cell.seeds}
        return {seed: outcome for seed, outcome in outcomes.items() if not isinstance(outcome, str)}

    def runs(self, row: Row, column: str) -> list[Result]:
        return [*self.runs_by_seed(row.name, column).values()] if row.overrides is not None else []

    def all_runs(self) -> list[Result]:
        return [run for place in self.cells for run in self.runs_by_seed(*place).values()]

    def mismatch(self, rows: Iterable[str], column: str) -> Mismatch | None:
        """How the tasks of those rows differ, if they do."""
        return mismatch_among(self.runs(self.rows[name], column) for name in rows)

    def block_of(self, row: Row) -> list[str]:
        """The names of the rows that it is ranked among."""
        blocks = ([one.name for one in rows] for _, rows in groupby(self.table.rows, lambda one: one.block))
        return next(names for names in blocks if row.name in names)

    def is_measured(self, row: Row) -> bool:
        return row.overrides is not None or bool(row.gain)

    def scale(self, metric: str) -> MetricInfo:
        """As the runs of this table declare it."""
        return next((MetricInfo.of(run, metric) for run in self.all_runs() if metric in run["metrics"]), MetricInfo())

    def scale_of(self, row: Row) -> MetricInfo:
        return self.scale(row.metric or self.table.metric)

    def values(self, row: Row, column: str, metric: str | None = None) -> dict[int, float]:
        """By seed, as they are shown: a fraction is in percent."""
        if row.gain:
            if (unlike := self.mismatch(row.gain, column)) and unlike.in_test:
                return {}
            new, old = (self.values(self.rows[name], column, row.metric) for name in row.gain)
            shared = (seed for seed in new if seed in old and (old[seed] or not row.relative))
            return {s: (new[s] - old[s]) * (100 / old[s] if row.relative else 1) for s in shared}
        metric, results = metric or row.metric or self.table.metric, self.runs_by_seed(row.name, column)
        return {
            seed: MetricInfo.of(run, metric).shown(run["metrics"][metric])
            for seed, run in results.items()
            if metric in run["metrics"]
        }

    def failures(self, row: Row, column: str) -> list[str]:
        if (cell := self.cells.get((row.name, column))) is None:
            unlike = self.mismatch(row.gain, column)
            return [f"The rows of {row.name} {unlike}."] if unlike and unlike.in_test else []
        reasons = [outcome for seed in cell.seeds if isinstance(outcome := self.outcomes[cell.run_folder(seed)], str)]
        if len(self.values(row, column)) < len(self.runs_by_seed(row.name, column)):
            reasons.append(f"The runs have no metric {row.metric or self.table.metric}.")
        return reasons

    @property
    def failed(self) -> bool:
        return any(self.failures(row, column) for row in self.table.rows for column in self.table.columns)

    def _caveats(self, row: Row, column: str) -> list[str]:
        return [run["data"]["caveat"] for run in self.runs(row, column) if run["data"].get("caveat")]

    def tolerated(self) -> list[str]:
        caveats = {run["data"].get("caveat") for run in self.all_runs()}
        return [words for caveat, words in self.table.tolerates.items() if caveat in caveats]

    def obstacles(self, row: Row, column: str) -> list[str]:
        """Why a cell is not comparable with the published one: other data, another method, or a shorter run."""
        if row.gain:
            return [reason for name in row.gain for reason in self.obstacles(self.rows[name], column)]
        if not (cell := self.cells.get((row.name, column))):
            return []
        reasons = [_SMOKE] if self.budget == "smoke" else []
        reasons += filter(None, [self.remark])
        reasons += [caveat for caveat in self._caveats(row, column) if caveat not in self.table.tolerates]
        reasons += (
            f"The paper had {size:,} {_COUNTED.get(key, in_words(key))} and these runs had {run['data'][key]:,}."
            for run in self.runs(row, column)
            for key, size in self.table.published_on.items()
            if run["data"].get(key, size) != size
        )
        return list(dict.fromkeys(reasons + [note for note, harmless in cell.notes.items() if not harmless]))

    def is_comparable(self, row: Row, column: str) -> bool:
        return not self.obstacles(row, column)

    def remarks(self, row: Row, column: str) -> list[str]:
        """What a reader must know of one cell."""
        if not (cell := self.cells.get((row.name, column))):
            return []
        failures = [f"Failed: {reason}" for reason in self.failures(row, column)]
        caveats = (self.table.tolerates.get(caveat, caveat) for caveat in self._caveats(row, column))
        return list(dict.fromkeys([*self.obstacles(row, column), *cell.notes, *caveats, *failures]))

    def is_ranked(self, row: Row, column: str) -> bool:
        return not (self.failures(row, column) or self.mismatch(self.block_of(row), column))

    def mismatches(self) -> list[str]:
        """A sentence for each set of rows that stand together, but did not do the same task."""
        notes = []
        for row, column in product(self.table.rows, self.table.columns):
            if unlike := self.mismatch(row.gain or self.block_of(row), column):
                subject = f"The rows of {row.name}" if row.gain else "Rows that stand together"
                notes.append(f"{subject} {unlike}, so none of them is marked as the best.")
        return list(dict.fromkeys(notes))

    def difference(self, row: Row, column: str) -> float | None:
        """Ours less the published figure, if they are comparable."""
        if (figure := self.published(row, column)) is None or not self.is_measured(row):
            return None
        values = self.values(row, column).values()
        return mean(values) - figure if values and self.is_comparable(row, column) else None

    def published(self, row: Row, column: str) -> float | None:
        return row.published[list(self.table.columns).index(column)] if row.published else None

    def episode_interval(self, row: Row, column: str) -> str:
        results, seeds = self.runs_by_seed(row.gain[0], column), self.values(row, column)
        has_episodes = all(
            "episodes" in run["config"] and "test/accuracy" in run["metrics"] for run in results.values()
        )
        if row.metric or not seeds or not has_episodes:
            return ""
        pairs = ((self.out / self.cells[name, column].run_folder(seed) for name in row.gain) for seed in seeds)
        return f"± {interval_95(100 * np.concatenate([episode_differences(*pair) for pair in pairs])):.2f}"
