"""Which column holds the child and which the parent: from the flags, the header or the cells."""

from itertools import combinations, compress
from typing import NamedTuple

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import some
from boxexp.hierarchy.readers.layout import Layout
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import IDS, LABELS, NOT_NODES

_COMPARED = 30  # columns, as each is compared with every other


class EdgeColumns(NamedTuple):
    child: int
    parent: int
    stated_by: str | None  # None where the direction is only assumed


def stated_columns(layout: Layout, options: ReaderOptions) -> EdgeColumns | None:
    """By the flags, or else the header. Either may name one column and leave the other to the cells."""
    child, parent = (None if name is None else layout.find(name) for name in (options.child, options.parent))
    flagged = child is not None or parent is not None
    if not flagged:
        child, parent = _titled(layout, "child"), _titled(layout, "parent")
    if parent is None and child is not None:
        parent = _partner(layout, child, "parent")
    elif child is None and parent is not None:
        child = _partner(layout, parent, "child")
    if child is not None and parent is not None:
        require(child != parent, f"{layout.table.path}: child and parent are both {layout.describe(child)}.")
        if not flagged and not _shared(layout, child, parent):  # as in employee,id,manager_id
            others = [column for column in layout.filled if layout.meanings[column].plain & IDS]
            child = next((column for column in others if _shared(layout, column, parent)), child)
        return EdgeColumns(child, parent, "the flags" if flagged else "the header")

    first, second = _titled(layout, "first"), _titled(layout, "second")
    if first is None or second is None:
        return None
    is_gensim = layout.titles[first].lower() == "id1"
    return EdgeColumns(first, second, "the id1,id2 convention" if is_gensim else None)


def linked_columns(layout: Layout) -> EdgeColumns | None:
    """The one pair of columns that share names, as a parent is mostly some other row's child."""
    pairs = [pair for pair in combinations(_varied(layout)[:_COMPARED], 2) if _shared(layout, *pair)]
    # Row numbers and weights can share numbers by chance.
    numeric = set(filter(layout.is_numeric, layout.filled))
    pairs = [pair for pair in pairs if numeric.isdisjoint(pair)] or pairs
    if len(pairs) > 1:
        raise ambiguity(layout)
    return EdgeColumns(*pairs[0], None) if pairs else None


def only_columns(layout: Layout) -> EdgeColumns:
    """The only two columns, or the only two of text, or the only two that vary."""
    text = [column for column in layout.filled if not layout.is_numeric(column)]
    for columns in layout.filled, text, _varied(layout):
        if len(columns) == 2:
            return EdgeColumns(columns[0], columns[1], None)
    raise ambiguity(layout)


def label_column(layout: Layout, column: int, used: set[int]) -> int | None:
    """The names beside a column of ids: 'parent_name' for 'parent_id', and 'name' for 'id'."""
    role = layout.meanings[column].role
    if layout.meanings[column].plain & LABELS:
        return None
    labels = [other for other in layout.filled if other not in used and layout.meanings[other].plain & LABELS]
    return next((other for other in labels if layout.meanings[other].role == role), None)


def ambiguity(layout: Layout) -> UserError:
    row = layout.header or layout.sample[0]
    return UserError(
        f"{layout.table.path}, line {row.line}: cannot tell which columns of {some(row.cells, 8)} are child "
        f"and parent. Pass {flags(child='COLUMN', parent='COLUMN')}."
    )


def _varied(layout: Layout) -> list[int]:
    return [column for column in layout.filled if len(set(layout.columns[column])) > 1]


def _titled(layout: Layout, role: str) -> int | None:
    """Ids are preferred to names, which need not be unique."""
    columns = layout.with_role(role)
    return min(columns, key=lambda column: _rank(layout, column), default=None)


def _rank(layout: Layout, column: int) -> tuple[bool, bool, bool]:
    plain = layout.meanings[column].plain
    return not layout.columns[column], not plain & IDS, bool(plain)


def _partner(layout: Layout, known: int, role: str) -> int:
    """The column that holds most of the names in column `known`."""
    others = [column for column in layout.filled[:_COMPARED] if column != known]
    others = [column for column in others if not layout.meanings[column].plain & NOT_NODES]
    if (titled := _titled(layout, role)) is not None and titled != known:
        return titled
    shared = {column: _shared(layout, column, known) for column in others}
    candidates = [column for column in others if shared[column] == max(shared.values())]
    if len(candidates) > 1:  # 'id' goes with 'parent_id'; 'parent' goes with a column of its own type
        plain = layout.meanings[known].plain or (IDS | LABELS if role == "child" else set())
        alike = [column for column in candidates if layout.is_numeric(column) == layout.is_numeric(known)]
        candidates = [column for column in alike if layout.meanings[column].plain & plain] or alike
    if len(candidates) != 1:
        raise ambiguity(layout)
    return candidates[0]


def _shared(layout: Layout, one: int, other: int) -> int:
    """How many names are in both columns, leaving out rows where the two are equal."""
    ones, others = layout.grid[one], layout.grid[other]
    differs = list(map(str.__ne__, ones, others))
    return len(set(compress(ones, differs)) & set(compress(others, differs)) - {""})
