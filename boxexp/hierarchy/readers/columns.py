"""Which column holds the child and which the parent: from the flags, the header or the cells."""

from itertools import combinations, compress
from typing import NamedTuple

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import (
    DEFINITIONS,
    IDS,
    LABELS,
    NOT_NODES,
    is_synonyms,
    joined_words,
    without_ordinal,
)

_COMPARED = 30  # columns, as each is compared with every other
OTHER_LAYOUTS = (
    "For another layout, pass --levels A,B,C, --code COLUMN, --path COLUMN or --format outline "
    "(or data.levels, data.code, data.path_column or data.format)."
)


class EdgeColumns(NamedTuple):
    child: int
    parent: int
    stated_by: str | None  # None where the direction is only assumed


def stated_columns(frame: Frame, options: ReaderOptions) -> EdgeColumns | None:
    """By the flags, or else the header. Either may name one column and leave the other to the cells."""
    child, parent = (None if name is None else frame.find(name) for name in (options.child, options.parent))
    flagged = child is not None or parent is not None
    if not flagged:
        child, parent = _titled(frame, "child"), _titled(frame, "parent")
    if parent is None and child is not None:
        parent = _partner(frame, child, "parent")
    elif child is None and parent is not None:
        child = _partner(frame, parent, "child")
    if child is not None and parent is not None:
        require(child != parent, f"{frame.table.path}: child and parent are both {frame.describe(child)}.")
        if not flagged and not _shared(frame, child, parent):  # as in employee,id,manager_id
            others = [column for column in frame.filled if frame.meanings[column].plain & IDS]
            child = next((column for column in others if _shared(frame, column, parent)), child)
        return EdgeColumns(child, parent, "the flags" if flagged else "the header")

    first, second = _titled(frame, "first"), _titled(frame, "second")
    if first is None or second is None:
        return None
    is_gensim = frame.titles[first].lower() == "id1"
    return EdgeColumns(first, second, "the id1,id2 convention" if is_gensim else None)


def linked_columns(frame: Frame) -> EdgeColumns | None:
    """The one pair of columns that share names, as a parent is mostly some other row's child."""
    pairs = [pair for pair in combinations(_varied(frame)[:_COMPARED], 2) if _shared(frame, *pair)]
    # Row numbers and weights can share numbers by chance.
    numeric = set(filter(frame.is_numeric, frame.filled))
    pairs = [pair for pair in pairs if numeric.isdisjoint(pair)] or pairs
    if len(pairs) > 1:
        raise ambiguity(frame)
    return EdgeColumns(*pairs[0], None) if pairs else None


def is_well_linked(frame: Frame, columns: EdgeColumns) -> bool:
    """Whether many parents are children too, where a name that two levels share by chance is one of few."""
    fewest = min(len(set(frame.columns[column])) for column in columns[:2])
    return _shared(frame, columns.child, columns.parent) >= fewest / 3


def only_columns(frame: Frame) -> EdgeColumns:
    """The only two columns, or the only two of text, or the only two that vary."""
    text = [column for column in frame.filled if not frame.is_numeric(column)]
    for columns in frame.filled, text, _varied(frame):
        if len(columns) == 2:
            first, second = (frame.meanings[column].plain for column in columns)
            if first & IDS and second & (LABELS | DEFINITIONS):  # a title is not the parent of its code
                break
            return EdgeColumns(columns[0], columns[1], None)
    raise ambiguity(frame)


def further_parents(frame: Frame, ends: EdgeColumns) -> list[int]:
    """The other columns of parents, as parent2 is. They are refused where they hold the parents of the parents."""
    title = without_ordinal(frame.titles[ends.parent]) if frame.meanings[ends.parent].role == "parent" else None
    further = [at for at in range(frame.width) if at not in ends[:2] and without_ordinal(frame.titles[at]) == title]
    grand = [column for column in frame.filled if "grandparent" in joined_words(frame.titles[column])]
    for column in further + grand:
        pairs = {pair for pair in zip(frame.grid[ends.parent], frame.grid[column], strict=True) if all(pair)}
        parents = {parent for parent, _ in pairs}
        # Each parent always has the same name beside it, and has no row that says so.
        is_chain = len(parents) == len(pairs) < len(frame.columns[column]) or column in grand
        if pairs and is_chain and parents.isdisjoint(frame.columns[ends.child]):
            levels = ",".join(str(level + 1) for level in reversed([*ends[:2], *further, *grand]))
            raise UserError(
                f"{frame.table.path}: {frame.describe(column)} seems to hold the parents of "
                f"{frame.describe(ends.parent)}. If so, pass {flags(levels=levels)}. "
                "If it holds second parents, give each of the first a row of its own."
            )
    return further


def label_column(frame: Frame, column: int, used: set[int]) -> int | None:
    """The names beside a column of ids: 'parent_name' for 'parent_id', and 'name' for 'id'."""
    role = frame.meanings[column].role
    if frame.meanings[column].plain & LABELS:
        return None
    labels = [other for other in frame.filled if other not in used and frame.meanings[other].plain & LABELS]
    return next((other for other in labels if frame.meanings[other].role == role), None)


def ambiguity(frame: Frame) -> UserError:
    row = frame.header or frame.sample[0]
    return UserError(
        f"{frame.table.path}, line {row.line}: cannot tell which columns of {some(row.cells, 8)} are child "
        f"and parent. Pass {flags(child='COLUMN', parent='COLUMN')}. {OTHER_LAYOUTS}"
    )


def _varied(frame: Frame) -> list[int]:
    return [column for column in frame.filled if len(set(frame.columns[column])) > 1]


def _titled(frame: Frame, role: str) -> int | None:
    """Ids are preferred to names, which need not be unique."""
    columns = frame.with_role(role)
    # A column is_a may hold true and false, and not parents.
    columns = [column for column in columns if not frame.marks_pairs(column)] or columns
    return min(columns, key=lambda column: _rank(frame, column), default=None)


def _rank(frame: Frame, column: int) -> tuple[bool, bool, bool]:
    plain = frame.meanings[column].plain
    return not frame.columns[column], not plain & IDS, bool(plain)


def _partner(frame: Frame, known: int, role: str) -> int:
    """The column that holds most of the names in column `known`."""
    others = [column for column in frame.filled[:_COMPARED] if column != known]
    others = [column for column in others if not frame.meanings[column].plain & NOT_NODES]
    others = [column for column in others if not is_synonyms(frame.titles[column])]
    if (titled := _titled(frame, role)) is not None and titled != known:
        return titled
    shared = {column: _shared(frame, column, known) for column in others}
    candidates = [column for column in others if shared[column] == max(shared.values())]
    if len(candidates) > 1:  # 'id' goes with 'parent_id'; 'parent' goes with a column of its own type
        plain = frame.meanings[known].plain or (IDS | LABELS if role == "child" else set())
        alike = [column for column in candidates if frame.is_numeric(column) == frame.is_numeric(known)]
        candidates = [column for column in alike if frame.meanings[column].plain & plain] or alike
    if len({frame.grid[column] for column in candidates}) != 1:  # a Darwin Core archive has the id twice
        raise ambiguity(frame)
    return candidates[0]


def _shared(frame: Frame, one: int, other: int) -> int:
    """How many names are in both columns, leaving out rows where the two are equal."""
    grid = frame.whole_numbers if frame.header else frame.grid  # unnamed, 1.0 is as likely a weight
    ones, others = grid[one], grid[other]
    differs = list(map(str.__ne__, ones, others))
    return len(set(compress(ones, differs)) & set(compress(others, differs)) - {""})
