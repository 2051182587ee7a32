"""A filled table as records for a spreadsheet."""

from statistics import mean, stdev

from boxexp.tables.filled import Filled
from boxexp.tables.wording import made_by


def as_records(filled: Filled) -> list[list[object]]:
    """A line for each cell and metric."""
    lines: list[list[object]] = [
        ["row", "column", "metric", "budget", "mean", "sd", "seeds", "published", "difference", "runs", "notes"]
    ]
    for row, column in ((row, column) for row in filled.table.rows for column in filled.table.columns):
        cell = filled.cells.get((row.name, column))
        notes = [*filled.remarks(row, column), *filter(None, [made_by(filled.runs(row, column))])]
        for extra in [None, *(filled.table.also if cell and not row.metric else ())]:
            values = [*filled.values(row, column, extra).values()] if filled.is_measured(row) else []
            numbers = [mean(values) if values else None, stdev(values) if values[1:] else None, len(values)]
            numbers += [None, None] if extra else [filled.published(row, column), filled.difference(row, column)]
            if values or not extra:
                place = [row.name, column, extra or row.metric or filled.table.metric, filled.budget]
                shown = [None if number is None else round(number, 4) for number in numbers]
                lines.append([*place, *shown, cell.folder if cell else "", " ".join(notes)])
    return lines
