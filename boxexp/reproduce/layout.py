"""A table's results as a grid in its paper's layout, beside the published figures, and as records for a spreadsheet."""

from itertools import groupby
from statistics import mean, stdev
from string import ascii_lowercase

from boxexp.reproduce.results import TableResults
from boxexp.reproduce.spec import Row
from boxexp.tables.comparison import t_interval
from boxexp.tables.grid import Entry, Grid, best, spread
from boxexp.tables.wording import count, extent, in_words, label, listed, made_by, with_unit

Column = list[Entry]


def _bold(results: TableResults, figures: list[float | None], digits: int) -> list[bool]:
    """The best of each block of rows."""
    pairs, sign = zip(results.table.rows, figures, strict=True), results.scale(results.table.metric).sign
    blocks = groupby(pairs, lambda pair: pair[0].block)
    return [one for _, rows in blocks for one in best([None if r.gain else f for r, f in rows], sign, digits)]


def _measured(results: TableResults, column: str, letters: dict[str, str]) -> Column:
    def entry(row: Row, values: list[float], bold: bool) -> Entry:
        if not results.is_measured(row):
            return Entry("")
        cell, marks = (
            results.cells.get((row.name, column)),
            filter(None, map(letters.get, results.remarks(row, column))),
        )
        text = spread(values, results.table.digits, bool(row.gain)) if values else "failed"
        return Entry(text, cell.folder if cell and values else None, bold, ",".join(marks))

    by_row = [[*results.values(row, column).values()] if results.is_measured(row) else [] for row in results.table.rows]
    ranked = [
        mean(values) if values and results.is_ranked(row, column) else None
        for row, values in zip(results.table.rows, by_row, strict=True)
    ]
    bold = _bold(results, ranked, results.table.digits)
    return [*map(entry, results.table.rows, by_row, bold)]


def _published(results: TableResults, column: str) -> dict[str, Column]:
    rows, digits = results.table.rows, results.table.digits
    figures, gaps = ([of(row, column) for row in rows] for of in (results.published, results.difference))
    places = max((len(f"{figure:g}".partition(".")[2]) for figure in figures if figure), default=0)  # as printed
    published = [
        Entry("" if figure is None else f"{figure:{'+' if row.gain else ''}.{max(places, 1)}f}", bold=bold, quiet=True)
        for row, figure, bold in zip(rows, figures, _bold(results, figures, places), strict=True)
    ]
    differences = [Entry("" if gap is None else f"{gap:+z.{digits}f}", quiet=True) for gap in gaps]
    both = {"published": published, "diff.": differences} if results.budget != "smoke" else {}
    return {name: entries for name, entries in both.items() if any(entry.text for entry in entries)}


def _sizes(results: TableResults) -> list[str]:
    """Each row's parameters for a node, if its runs have nodes."""
    runs = (
        [run for column in results.table.columns for run in results.runs(row, column)] for row in results.table.rows
    )
    sizes = (sorted({run["parameters_per_node"] for run in some if "parameters_per_node" in run}) for some in runs)
    return [listed([*map(str, some)], "or") if some else "" for some in sizes]


def _caption(results: TableResults, size: str | None, compared: bool) -> str:
    seeds, unit = [len(cell.seeds) for cell in results.cells.values()], results.scale(results.table.metric).shown_unit
    over = count(seeds[0], "seed") if len(set(seeds)) == 1 else f"{extent(seeds, 'd')} seeds"
    how = f"the mean ± standard deviation of {over}" if max(seeds) > 1 else "from one seed"
    metric = label(results.table.metric)
    sentences = [f"{metric} in {unit}, {how}." if unit else f"{metric}, {how}."]
    if size:
        sentences.append(f"Each node has {size} parameters.")
    if compared:
        sentences.append("A difference from the published figure is given only where the two are comparable.")
    return " ".join(sentences)


def as_grid(results: TableResults) -> Grid:
    """A remark that is true of every cell is made once. The others mark their cells with a letter."""
    table, remarks = results.table, [results.remarks(results.rows[row], column) for row, column in results.cells]
    every = list(dict.fromkeys(remark for some in remarks for remark in some))
    general = [remark for remark in every if all(remark in some for some in remarks)]
    special = (remark for remark in every if remark not in general)
    letters = {remark: ascii_lowercase[n % 26] * (1 + n // 26) for n, remark in enumerate(special)}
    marked = [f"[{mark}] {remark}" for remark, mark in letters.items()]

    sizes = _sizes(results)
    one_size = {size for (size, row) in zip(sizes, table.rows, strict=True) if row.overrides is not None}
    names = {"": [Entry(row.name) for row in table.rows]}
    names |= {"Parameters per node": [*map(Entry, sizes)]} if len(one_size) > 1 else {}
    heading = "ours" if table.is_built_in else label(table.metric)
    parts = {name: {heading: _measured(results, name, letters)} | _published(results, name) for name in table.columns}
    spanned = any(parts) and any(len(part) > 1 for part in parts.values())
    columns = [
        (name if name and not spanned else kind, one) for name, part in parts.items() for kind, one in part.items()
    ]
    return Grid(
        [*names, *(name for name, _ in columns)],
        [[*line] for line in zip(*names.values(), *(entries for _, entries in columns), strict=True)],
        title=table.title,
        caption=_caption(results, None if len(one_size) > 1 else one_size.pop(), any(n == "diff." for n, _ in columns)),
        notes=[*filter(None, [table.caveat]), *general, *results.mismatches(), *marked],
        spans=[("", len(names)), *((name, len(part)) for name, part in parts.items())] if spanned else [],
        breaks=[n for n, row in enumerate(table.rows) if n and row.block != table.rows[n - 1].block],
    )


def further_metrics(results: TableResults) -> Grid | None:
    """Those under `also`, and the intervals of a gain."""
    table, rows, breaks = results.table, list[list[Entry]](), []
    for row in table.rows:
        lines = {}
        for metric in table.also if row.overrides is not None and not row.metric else ():
            by_column, unit = [[*results.values(row, c, metric).values()] for c in table.columns], results.scale(metric)
            name = with_unit(in_words(metric), "" if unit.shown_unit == "percent" else unit.unit)
            lines[name] = [spread(values, table.digits) if values else "" for values in by_column]
        if row.gain:
            reaches = [t_interval([*results.values(row, column).values()]) for column in table.columns]
            lines["95% interval over seeds"] = ["" if r is None else f"± {r:.{table.digits}f}" for r in reaches]
            lines["95% interval over episodes"] = [results.episode_interval(row, column) for column in table.columns]
        if rows:
            breaks.append(len(rows))
        for number, (name, texts) in enumerate((name, texts) for name, texts in lines.items() if any(texts)):
            rows.append([*map(Entry, ["" if number else row.name, name, *texts])])
    return Grid(["", "Further metrics", *table.columns], rows, 2, breaks=breaks) if rows else None


def as_records(results: TableResults) -> list[list[object]]:
    """A line for each cell and metric."""
    lines: list[list[object]] = [
        ["row", "column", "metric", "budget", "mean", "sd", "seeds", "published", "difference", "runs", "notes"]
    ]
    for row, column in ((row, column) for row in results.table.rows for column in results.table.columns):
        cell = results.cells.get((row.name, column))
        notes = [*results.remarks(row, column), *filter(None, [made_by(results.runs(row, column))])]
        for extra in [None, *(results.table.also if cell and not row.metric else ())]:
            values = [*results.values(row, column, extra).values()] if results.is_measured(row) else []
            numbers = [mean(values) if values else None, stdev(values) if values[1:] else None, len(values)]
            numbers += [None, None] if extra else [results.published(row, column), results.difference(row, column)]
            if values or not extra:
                place = [row.name, column, extra or row.metric or results.table.metric, results.budget]
                shown = [None if number is None else round(number, 4) for number in numbers]
                lines.append([*place, *shown, cell.folder if cell else "", " ".join(notes)])
    return lines
