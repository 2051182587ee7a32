"""A filled table as a grid to read, and as records for a spreadsheet."""

from statistics import mean, stdev
from string import ascii_lowercase

from boxexp.tables.claims import verdict
from boxexp.tables.declared import Row
from boxexp.tables.filled import Filled
from boxexp.tables.grid import Entry, Grid, spread

SMOKE = "This is the smoke budget: every figure is meaningless, and shows only that the code runs."


def as_grid(filled: Filled) -> Grid:
    """A remark that is true of every cell is made once. The others mark their cells with a letter."""
    table = filled.table
    remarks = {(row, column): filled.remarks(filled.rows[row], column) for row, column in filled.cells}
    every = list(dict.fromkeys(remark for some in remarks.values() for remark in some))
    general = [remark for remark in every if all(remark in some for some in remarks.values())]
    letters = {
        remark: ascii_lowercase[number % 26] * (1 + number // 26)
        for number, remark in enumerate(remark for remark in every if remark not in general)
    }
    marks = {place: [letters[r] for r in some if r in letters] for place, some in remarks.items()}
    rows = [line for row in table.rows for line in _lines(filled, row, marks)]
    notes = [SMOKE] * (filled.budget == "smoke") + [*filter(None, [filled.remark]), *general]
    notes += [f"[{letter}] {remark}" for remark, letter in letters.items()]
    notes += [verdict(filled, claim) for claim in table.claims if filled.budget != "smoke"]
    return Grid(["", "", *table.columns], rows, 2, table.title, notes + _method(filled))


def _lines(filled: Filled, row: Row, marks: dict[tuple[str, str], list[str]]) -> list[list[Entry]]:
    columns, digits, lines = filled.table.columns, filled.table.digits, {}
    if row.overrides is not None or row.gain:
        lines["measured"] = [_measured(filled, row, column, marks.get((row.name, column), [])) for column in columns]
    if row.published:
        sign = "+" if row.gain else ""
        figures = [Entry("" if figure is None else f"{figure:{sign}.{digits}f}") for figure in row.published]
        lines["published" if lines else "quoted, not run"] = figures
    if row.published and "measured" in lines:
        gaps = [filled.difference(row, column) for column in columns]
        lines["difference"] = [Entry("" if gap is None else f"{gap:+z.{digits}f}") for gap in gaps]
    for metric in filled.table.also if row.overrides is not None and not row.metric else ():
        found = [[*filled.values(row, column, metric).values()] for column in columns]
        if any(found):
            unit = filled.scale(metric).shown_unit
            lines[metric if unit in ("", "percent") else f"{metric}, in {unit}"] = [
                Entry(spread(values, digits) if values else "") for values in found
            ]
    if row.gain and any(intervals := [filled.episode_interval(row, column) for column in columns]):
        lines["95% over episodes"] = [*map(Entry, intervals)]
    return [[Entry("" if n else row.name), Entry(kind), *line] for n, (kind, line) in enumerate(lines.items())]


def _measured(filled: Filled, row: Row, column: str, marks: list[str]) -> Entry:
    values, cell = [*filled.values(row, column).values()], filled.cells.get((row.name, column))
    text = f"{spread(values, filled.table.digits, bool(row.gain))} (n={len(values)})" if values else "failed"
    return Entry(text + (f" [{', '.join(marks)}]" if marks else ""), cell.folder if cell and values else None)


def _method(filled: Filled) -> list[str]:
    table, done = filled.table, [run for place in filled.cells for run in filled.results(*place).values()]
    said = dict.fromkeys(run["summary"][0] for run in done if run["config"]["seed"] == done[0]["config"]["seed"])
    unit = f" in {shown}" if (shown := filled.scale(table.metric).shown_unit) else ""
    scale = f"{table.metric}{unit}, at the {filled.budget} budget: the mean of n seeds, ± their standard deviation."
    return [
        f"Protocol: {scale} {table.protocol}".strip(),
        *([f"Data: {' '.join(said)}"] if said else []),
        *([f"Published: {table.source}"] if table.source else []),
        *(f"Departure: {departure}" for departure in table.departures),
    ]


def as_records(filled: Filled) -> list[list[object]]:
    """A line for each cell and metric, for a spreadsheet."""
    lines: list[list[object]] = [
        ["row", "column", "metric", "budget", "mean", "sd", "seeds", "published", "difference", "runs", "notes"]
    ]
    for row, column in ((row, column) for row in filled.table.rows for column in filled.table.columns):
        cell = filled.cells.get((row.name, column))
        for extra in [None, *(filled.table.also if cell and not row.metric else ())]:
            values = [*filled.values(row, column, extra).values()] if cell or row.gain else []
            numbers = [mean(values) if values else None, stdev(values) if values[1:] else None, len(values)]
            if not extra:
                numbers += [filled.published(row, column), filled.difference(row, column) if values else None]
            if values or not extra:
                shown = [None if n is None else round(n, 4) for n in [*numbers, None, None][:5]]
                where = [cell.folder if cell else "", " ".join(filled.remarks(row, column))]
                lines.append(
                    [row.name, column, extra or row.metric or filled.table.metric, filled.budget, *shown, *where]
                )
    return lines
