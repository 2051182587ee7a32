"""A filled table as a grid in its paper's layout, with ours beside theirs."""

from itertools import groupby
from statistics import mean
from string import ascii_lowercase

from boxexp.tables.comparison import t_interval
from boxexp.tables.declared import Row
from boxexp.tables.filled import Filled
from boxexp.tables.grid import Entry, Grid, best, spread
from boxexp.tables.wording import count, extent, in_words, label, listed

Column = list[Entry]


def _bold(filled: Filled, figures: list[float | None], digits: int) -> list[bool]:
    """The best of each block of rows."""
    pairs, sign = zip(filled.table.rows, figures, strict=True), filled.scale(filled.table.metric).sign
    blocks = groupby(pairs, lambda pair: pair[0].block)
    return [one for _, rows in blocks for one in best([None if r.gain else f for r, f in rows], sign, digits)]


def _ours(filled: Filled, column: str, letters: dict[str, str]) -> Column:
    def entry(row: Row, values: list[float], bold: bool) -> Entry:
        if not filled.is_measured(row):
            return Entry("")
        cell, marks = filled.cells.get((row.name, column)), filter(None, map(letters.get, filled.remarks(row, column)))
        text = spread(values, filled.table.digits, bool(row.gain)) if values else "failed"
        return Entry(text, cell.folder if cell and values else None, bold, ",".join(marks))

    found = [[*filled.values(row, column).values()] if filled.is_measured(row) else [] for row in filled.table.rows]
    ranked = [
        mean(values) if values and filled.is_ranked(row, column) else None
        for row, values in zip(filled.table.rows, found, strict=True)
    ]
    bold = _bold(filled, ranked, filled.table.digits)
    return [*map(entry, filled.table.rows, found, bold)]


def _theirs(filled: Filled, column: str) -> dict[str, Column]:
    rows, digits = filled.table.rows, filled.table.digits
    figures, gaps = ([of(row, column) for row in rows] for of in (filled.published, filled.difference))
    places = max((len(f"{figure:g}".partition(".")[2]) for figure in figures if figure), default=0)  # as printed
    published = [
        Entry("" if figure is None else f"{figure:{'+' * bool(row.gain)}.{max(places, 1)}f}", bold=bold, quiet=True)
        for row, figure, bold in zip(rows, figures, _bold(filled, figures, places), strict=True)
    ]
    differences = [Entry("" if gap is None else f"{gap:+z.{digits}f}", quiet=True) for gap in gaps]
    both = {"published": published, "diff.": differences} if filled.budget != "smoke" else {}
    return {name: entries for name, entries in both.items() if any(entry.text for entry in entries)}


def _sizes(filled: Filled) -> list[str]:
    """Each row's parameters for a node, if its runs have nodes."""
    runs = ([run for column in filled.table.columns for run in filled.runs(row, column)] for row in filled.table.rows)
    sizes = (sorted({run["parameters_per_node"] for run in some if "parameters_per_node" in run}) for some in runs)
    return [listed([*map(str, some)], "or") if some else "" for some in sizes]


def _caption(filled: Filled, size: str | None, compared: bool) -> str:
    seeds, unit = [len(cell.seeds) for cell in filled.cells.values()], filled.scale(filled.table.metric).shown_unit
    over = count(seeds[0], "seed") if len(set(seeds)) == 1 else f"{extent(seeds, 'd')} seeds"
    how = f"the mean ± standard deviation of {over}" if max(seeds) > 1 else "from one seed"
    text = f"{label(filled.table.metric)}{f' in {unit}' * bool(unit)}, {how}."
    text += f" Each node has {size} parameters." * bool(size)
    return text + " A difference from the published figure is given only where the two are comparable." * compared


def as_grid(filled: Filled) -> Grid:
    """A remark that is true of every cell is made once. The others mark their cells with a letter."""
    table, remarks = filled.table, [filled.remarks(filled.rows[row], column) for row, column in filled.cells]
    every = list(dict.fromkeys(remark for some in remarks for remark in some))
    general = [remark for remark in every if all(remark in some for some in remarks)]
    special = (remark for remark in every if remark not in general)
    letters = {remark: ascii_lowercase[n % 26] * (1 + n // 26) for n, remark in enumerate(special)}
    marked = [f"[{mark}] {remark}" for remark, mark in letters.items()]

    sizes = _sizes(filled)
    one_size = {size for (size, row) in zip(sizes, table.rows, strict=True) if row.overrides is not None}
    names = {"": [Entry(row.name) for row in table.rows]}
    names |= {"Parameters per node": [*map(Entry, sizes)]} if len(one_size) > 1 else {}
    parts = {name: {"ours": _ours(filled, name, letters)} | _theirs(filled, name) for name in table.columns}
    spanned = any(parts) and any(len(part) > 1 for part in parts.values())
    columns = [
        (name if name and not spanned else kind, one) for name, part in parts.items() for kind, one in part.items()
    ]
    return Grid(
        [*names, *(name for name, _ in columns)],
        [[*line] for line in zip(*names.values(), *(entries for _, entries in columns), strict=True)],
        title=table.title,
        caption=_caption(filled, None if len(one_size) > 1 else one_size.pop(), any(n == "diff." for n, _ in columns)),
        notes=[*filter(None, [table.caveat]), *general, *filled.mismatches(), *marked],
        spans=[("", len(names)), *((name, len(part)) for name, part in parts.items())] if spanned else [],
        breaks=[n for n, row in enumerate(table.rows) if n and row.block != table.rows[n - 1].block],
    )


def further_metrics(filled: Filled) -> Grid | None:
    """Those under `also`, and the intervals of a gain."""
    table, rows, breaks = filled.table, list[list[Entry]](), []
    for row in table.rows:
        lines = {}
        for metric in table.also if row.overrides is not None and not row.metric else ():
            found, unit = [[*filled.values(row, c, metric).values()] for c in table.columns], filled.scale(metric)
            name = in_words(metric) + f", in {unit.unit}" * (unit.shown_unit not in ("", "percent"))
            lines[name] = [spread(values, table.digits) if values else "" for values in found]
        if row.gain:
            reaches = [t_interval([*filled.values(row, column).values()]) for column in table.columns]
            lines["95% interval over seeds"] = ["" if r is None else f"± {r:.{table.digits}f}" for r in reaches]
            lines["95% interval over episodes"] = [filled.episode_interval(row, column) for column in table.columns]
        breaks += [len(rows)] * bool(rows)
        for number, (name, texts) in enumerate((name, texts) for name, texts in lines.items() if any(texts)):
            rows.append([*map(Entry, ["" if number else row.name, name, *texts])])
    return Grid(["", "Further metrics", *table.columns], rows, 2, breaks=breaks) if rows else None
