"""The signs that a table of edges was misread, or was saved wrongly."""

import re

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.columns import EdgeColumns
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import meaning

_PLAIN_TREE = 10  # edges under one root, beside which a single stray edge stands out


def check_edge_table(draft: Draft, frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> None:
    parents, children = (np.bincount(ends, minlength=len(draft.numbers)) for ends in draft.edges.T)
    if options.header is None and not frame.table.has_header:
        _check_header(draft, frame, columns, parents, children)
        _check_first_row(draft, frame, columns, parents, children)
    _check_lone_rows(draft, frame, columns, parents, children)
    if frame.table.separator:
        _check_names(draft, frame.table.separator)


def _ends(cells: list[str], columns: EdgeColumns) -> list[str]:
    return [cells[column] for column in columns[:2] if column < len(cells) and cells[column]]


def _check_header(draft: Draft, frame: Frame, columns: EdgeColumns, parents: np.ndarray, children: np.ndarray) -> None:
    if not frame.header:
        return
    fix = f"If it is a header, pass {flags(header='yes')}. If it is data, pass {flags(header='no')}."
    for line, cells in frame.above:
        if len(names := _ends(cells, columns)) == 2 and any(name in draft.numbers for name in names):
            raise UserError(
                f"{draft.source}, line {line} looks like an edge, but line {frame.header.line} looks like a header. "
                f"Move the header to the top, or pass {flags(header='no')}."
            )
    known = [title for title in frame.titles if meaning(title)]
    has_depth = (parents * children).any()
    if columns.stated_by == "the header" and len(known) == 1 and not has_depth:  # 'Ann,manager' could be a row
        raise UserError(
            f"{draft.source}, line {frame.header.line} ({some(frame.titles)}) may be a header or data. {fix}"
        )


def _check_first_row(
    draft: Draft, frame: Frame, columns: EdgeColumns, parents: np.ndarray, children: np.ndarray
) -> None:
    """A header in unknown words, or a second one, is the only edge that touches no other."""
    edges, degrees = draft.edges, parents + children
    alone = np.flatnonzero((degrees[edges] == 1).all(axis=1))
    line, cells = next((row for row in frame.sample if len(_ends(row.cells, columns)) == 2), frame.sample[0])
    if len(alone) != 1 or draft.lines[alone[0]] != line or len(edges) < 3:
        return
    cause = f"{draft.source}, line {line} ({some(_ends(cells, columns))}) shares no name with the other rows."
    if not frame.header:
        raise UserError(f"{cause} If it is a header, pass {flags(header='yes')}. If not, pass {flags(header='no')}.")
    require(
        len(edges) <= _PLAIN_TREE or ((children > 0) & (parents == 0)).sum() > 2,
        f"{cause} If it is a second header, delete it. If it is data, pass {flags(header='yes')}.",
    )


def _check_lone_rows(
    draft: Draft, frame: Frame, columns: EdgeColumns, parents: np.ndarray, children: np.ndarray
) -> None:
    is_lone = parents + children == 0
    if not is_lone.any() or not draft.ends:
        return
    lone = {name for name, alone in zip(draft.numbers, is_lone.tolist(), strict=True) if alone}
    rows = [row for row in frame.rows() if lone.intersection(_ends(row.cells, columns))]
    for line, cells in rows:
        parts = re.split(r"\s*[\s,;|]\s*", cells[0]) if len(cells) == 1 and frame.table.separator else []
        if len(parts) > 1 and any(part in draft.numbers and part not in lone for part in (parts[0], parts[-1])):
            fix = f"Put {frame.table.separator!r} between its child and its parent, or after it if it is one name."
            raise UserError(f"{draft.source}, line {line}: {shown(cells[0])} is one cell. {fix}")
    # Cells that were merged, or that mean "as above", leave each parent one child and its other children none.
    later = [row for row in rows if row.line > draft.lines[0] and not frame.padded(row.cells)[columns.parent]]
    lists_roots = (children[draft.listed] * (parents[draft.listed] == 0)).any()
    is_many = 2 * len(later) >= len(draft.lines) and len(later) + len(draft.lines) > 2
    if children.max() == 1 and is_many and not lists_roots:
        raise UserError(
            f"{draft.source}, line {later[0].line}: the parent is blank, and no parent is written twice. If a blank "
            "means the parent above, fill it in. If not, give each root a row of its own, with a blank parent."
        )


def _check_names(draft: Draft, separator: str) -> None:
    for name in [name for name in draft.numbers if "\n" in name or name[0] == "#"]:
        first, line_end, rest = name.partition("\n")
        if line_end and separator in first and separator in rest + separator * ("\n" not in rest):
            fix = 'A quote seems to be left open. Close it, and write a quote inside a name as "".'
            raise UserError(f"{draft.where(name)}: the name {shown(name)} runs over several rows. {fix}")
        if name[0] == "#" and name[1:] in draft.numbers:
            fix = "If the row is a comment, delete it. If not, rename one of them."
            raise UserError(f"{draft.where(name)}: {shown(name)} is the name {shown(name[1:])} after a #. {fix}")
