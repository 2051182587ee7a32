"""A declared table, with what its runs measured."""

from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev
from string import ascii_lowercase

import numpy as np

from boxexp.arrays import interval_95
from boxexp.report.paired import episode_differences
from boxexp.report.summary import Result, data_in_words
from boxexp.report.tables.declared import Cell, Claim, Row, Table
from boxexp.report.tables.grid import Entry, Grid, spread

SMOKE = "This is the smoke budget: every figure is meaningless, and shows only that the code runs."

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
        self._rows = {row.name: row for row in self.table.rows}

    def results(self, row: str, column: str) -> dict[int, Result]:
        cell = self.cells[row, column]
        found = {seed: self.outcomes[run_folder(cell, seed)] for seed in cell.seeds}
        return {seed: outcome for seed, outcome in found.items() if not isinstance(outcome, str)}

    def percents(self, row: Row, column: str, metric: str | None = None) -> dict[int, float]:
        """By seed."""
        if row.gain:
            new, old = (self.percents(self._rows[name], column) for name in row.gain)
            return {s: (new[s] - old[s]) * (100 / old[s] if row.relative else 1) for s in new if old.get(s)}
        metric, results = metric or row.metric or self.table.metric, self.results(row.name, column)
        return {seed: 100 * run["metrics"][metric] for seed, run in results.items() if metric in run["metrics"]}

    def failures(self, row: Row, column: str) -> list[str]:
        if (cell := self.cells.get((row.name, column))) is None:
            return []
        reasons = [outcome for seed in cell.seeds if isinstance(outcome := self.outcomes[run_folder(cell, seed)], str)]
        lacking = len(self.percents(row, column)) < len(self.results(row.name, column))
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
                f"The data has {data[key]:,} where the published figures had {count:,} ({key}): not comparable."
                for key, count in self.table.published_on.items()
                if data.get(key, count) != count
            )
        return list(dict.fromkeys([*self.cells[row.name, column].notes, *found]))

    def grid(self) -> Grid:
        """A remark that is true of every cell is made once. The others mark their cells with a letter."""
        table = self.table
        remarks = {(row, column): self.remarks(self._rows[row], column) for row, column in self.cells}
        every = list(dict.fromkeys(remark for some in remarks.values() for remark in some))
        general = [remark for remark in every if all(remark in some for some in remarks.values())]
        letters = {
            remark: ascii_lowercase[number % 26] * (1 + number // 26)
            for number, remark in enumerate(remark for remark in every if remark not in general)
        }
        marks = {place: [letters[r] for r in some if r in letters] for place, some in remarks.items()}
        rows = [line for row in table.rows for line in self._lines(row, marks)]
        notes = [SMOKE] * (self.budget == "smoke") + [*filter(None, [self.remark]), *general]
        notes += [f"[{letter}] {remark}" for remark, letter in letters.items()]
        notes += [self._verdict(claim) for claim in table.claims if self.budget != "smoke"]
        return Grid(["", "", *table.columns], rows, 2, table.title, notes + self._method())

    def _lines(self, row: Row, marks: dict[tuple[str, str], list[str]]) -> list[list[Entry]]:
        columns, digits, lines = self.table.columns, self.table.digits, {}
        if row.overrides is not None or row.gain:
            lines["measured"] = [self._measured(row, column, marks.get((row.name, column), [])) for column in columns]
        if row.published:
            sign = "+" if row.gain else ""
            figures = [Entry("" if figure is None else f"{figure:{sign}.{digits}f}") for figure in row.published]
            lines["published" if lines else "quoted, not run"] = figures
        if row.published and "measured" in lines:
            gaps = [self._difference(row, column) for column in columns]
            lines["difference"] = [Entry("" if gap is None else f"{gap:+z.{digits}f}") for gap in gaps]
        for metric in self.table.also if row.overrides is not None and not row.metric else ():
            found = [[*self.percents(row, column, metric).values()] for column in columns]
            if any(found):
                lines[metric] = [Entry(spread(values, digits) if values else "") for values in found]
        if row.gain and any(intervals := [self._episode_interval(row, column) for column in columns]):
            lines["95% over episodes"] = [*map(Entry, intervals)]
        return [[Entry("" if n else row.name), Entry(kind), *line] for n, (kind, line) in enumerate(lines.items())]

    def _measured(self, row: Row, column: str, marks: list[str]) -> Entry:
        values, cell = [*self.percents(row, column).values()], self.cells.get((row.name, column))
        text = f"{spread(values, self.table.digits, bool(row.gain))} (n={len(values)})" if values else "failed"
        return Entry(text + (f" [{', '.join(marks)}]" if marks else ""), cell.folder if cell and values else None)

    def _difference(self, row: Row, column: str) -> float | None:
        figure, values = self._published(row, column), self.percents(row, column).values()
        return mean(values) - figure if values and figure is not None else None

    def _published(self, row: Row, column: str) -> float | None:
        return row.published[list(self.table.columns).index(column)] if row.published else None

    def _episode_interval(self, row: Row, column: str) -> str:
        results, seeds = self.results(row.gain[0], column), self.percents(row, column)
        if not seeds or not all("episodes" in result["config"] for result in results.values()):
            return ""
        pairs = ((self.out / run_folder(self.cells[name, column], seed) for name in row.gain) for seed in seeds)
        return f"± {interval_95(100 * np.concatenate([episode_differences(*pair) for pair in pairs])):.2f}"

    def _verdict(self, claim: Claim) -> str:
        """A lead is clear if there are several seeds, and it shows on every one."""
        leads = {}
        for column in self.table.columns:
            ours, *rivals = (self.percents(self._rows[name], column) for name in (claim.row, *claim.above))
            gaps = [[ours[seed] - rival[seed] for seed in ours if seed in rival] for rival in rivals]
            if all(gaps):
                leads[column] = min(map(mean, gaps)), all(len(some) > 1 and min(some) > 0 for some in gaps)
        if not leads:
            return f'Claim: "{claim.says}" Untested, as its runs failed.'
        lost, clear = [column for column, (gap, _) in leads.items() if gap <= 0], sum(c for _, c in leads.values())
        least, most = (f"{pick(gap for gap, _ in leads.values()):+z.2f}" for pick in (min, max))
        words = "Did not hold" if len(lost) == len(leads) else "Held" if not lost else "Held only in part"
        where = f", not at {'; '.join(lost)}" if 0 < len(lost) < len(leads) else ""
        size = f"the lead is {least}" if len(leads) == 1 else f"the lead is from {least} to {most}"
        sure = f"It shows on each of several seeds in {clear} of {len(leads)} columns."
        return f'Claim: "{claim.says}" {words}{where}: {size}. {"" if words == "Did not hold" else sure}'.strip()

    def _method(self) -> list[str]:
        table, done = self.table, [run for place in self.cells for run in self.results(*place).values()]
        said = dict.fromkeys(data_in_words(run) for run in done if run["config"]["seed"] == done[0]["config"]["seed"])
        scale = (
            f"{table.metric} in percent, at the {self.budget} budget: the mean of n seeds, ± their standard deviation."
        )
        return [
            f"Protocol: {scale} {table.protocol}".strip(),
            *([f"Data: {' '.join(said)}"] if said else []),
            *([f"Published: {table.source}"] if table.source else []),
            *(f"Departure: {departure}" for departure in table.departures),
        ]

    def records(self) -> list[list[object]]:
        """A line for each cell and metric, for a spreadsheet."""
        lines: list[list[object]] = [
            ["row", "column", "metric", "budget", "mean", "sd", "seeds", "published", "difference", "runs", "notes"]
        ]
        for row, column in ((row, column) for row in self.table.rows for column in self.table.columns):
            cell = self.cells.get((row.name, column))
            for extra in [None, *(self.table.also if cell and not row.metric else ())]:
                values = [*self.percents(row, column, extra).values()] if cell or row.gain else []
                numbers = [mean(values) if values else None, stdev(values) if values[1:] else None, len(values)]
                if not extra:
                    numbers += [self._published(row, column), self._difference(row, column) if values else None]
                if values or not extra:
                    shown = [None if n is None else round(n, 4) for n in [*numbers, None, None][:5]]
                    where = [cell.folder if cell else "", " ".join(self.remarks(row, column))]
                    lines.append(
                        [row.name, column, extra or row.metric or self.table.metric, self.budget, *shown, *where]
                    )
        return lines
