"""Tables in which only some rows are edges: those of one relation, or those that are marked as true."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.columns import EdgeColumns, linked_columns, only_columns, stated_columns
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.frame import SAMPLE, Frame
from boxexp.hierarchy.readers.options import ReaderOptions, flags, relations_in
from boxexp.hierarchy.readers.words import NOT_NODES, RELATIONS, joined_words, link_role, truth_of
from boxexp.io.table import Row

_MOST_RELATIONS = 2000  # in a column that is not titled as one of relations


def select_triples(frame: Frame, options: ReaderOptions) -> tuple[Frame, EdgeColumns]:
    """The rows of `options.relation`, however it is spelled, with its column emptied. Also the two ends."""
    column, wanted = _relation_column(frame, str(options.relation))

    def rows() -> Iterator[Row]:
        for line, cells in frame.rows():
            if column < len(cells) and cells[column] in wanted:
                yield Row(line, [*cells[:column], "", *cells[column + 1 :]])

    frame.table.refuse_faults([column], frame.sample[0].line)
    table, sample = replace(frame.table, rows=rows), list(islice(rows(), SAMPLE))
    chosen = replace(frame, table=table, sample=sample, relation=(column, wanted))
    ends = stated_columns(chosen, options) or linked_columns(chosen) or only_columns(chosen)
    return chosen, _directed_by(wanted, ends)


def _relation_column(frame: Frame, relation: str) -> tuple[int, set[str]]:
    """The column, and the spellings in it of the relations that are asked for."""
    relations = relations_in(relation)
    words = {joined_words(name) or name for name in (relation, *relations)}
    values = [set(column) for column in frame.columns]
    few = sorted(range(frame.width), key=lambda column: len(values[column]))
    holding = (at for at in few if any((joined_words(cell) or cell) in words for cell in values[at]))
    # A file may be sorted by its relations.
    later = (at for row in frame.rows() for at, cell in enumerate(row.cells) if cell in (relation, *relations))
    titled = frame.pick(None, RELATIONS)
    column = next(holding, None)
    if column is None:
        column = next(later, min(1, frame.width - 1) if titled is None else titled)
    present = dict.fromkeys(row.cells[column] for row in frame.rows() if column < len(row.cells))
    wanted = {name for name in present if (joined_words(name) or name) in words}
    spellings = {joined_words(name) or name for name in wanted}
    require(
        relation in wanted or spellings >= {joined_words(name) or name for name in relations},
        f"{frame.table.path} has no relation {relation!r}. "
        f"Pass {flags(relation='TEXT')} with one of {some(present, 12)}.",
    )
    return column, wanted


def directed_by_relation(frame: Frame, ends: EdgeColumns) -> EdgeColumns:
    """Where every row has the same relation, that may say which end is the child."""
    constant = (set(frame.columns[column]) for column in frame.filled if column not in ends[:2])
    return _directed_by({name for names in constant if len(names) == 1 for name in names if link_role(name)}, ends)


def _directed_by(relations: set[str], ends: EdgeColumns) -> EdgeColumns:
    roles = set(map(link_role, relations))
    if ends.stated_by is not None or roles not in ({"parent"}, {"child"}):
        return ends
    child, parent = ends[:2] if roles == {"parent"} else ends[1::-1]  # 'saw hypernym tool', but 'tool hyponym saw'
    return EdgeColumns(child, parent, "the relation")


def true_rows(draft: Draft, frame: Frame, ends: EdgeColumns, rows: Iterable[Row]) -> Iterable[Row]:
    """Leaves out the pairs that are marked as false, and refuses a table that mixes relations."""
    lists_roots = len(frame.columns[ends.parent]) < len(frame.columns[ends.child])
    is_pairs = frame.repeats(ends.child) or not (lists_roots or frame.lists_nodes(ends.child, ends.parent))
    for column in frame.filled:
        if column in ends[:2]:
            continue
        if is_pairs and frame.marks_pairs(column):
            rows = _marked_true(draft, frame, column, rows)
        elif _holds_relations(frame, column, ends, is_pairs):
            rows = _of_one_relation(draft, frame, column, ends.parent, rows)
    return rows


def _holds_relations(frame: Frame, column: int, ends: EdgeColumns, is_pairs: bool) -> bool:
    title, plain, values = frame.titles[column], frame.meanings[column].plain, set(frame.columns[column])
    if plain and plain <= RELATIONS and plain != {"type"}:
        return True
    if frame.is_boolean(column):
        # A titled column describes the child, unless one child has both of its values.
        describes = plain & NOT_NODES or (title and not _varies(frame, column, ends))
        return is_pairs and frame.repeats(column) and not describes
    is_sparse = len(frame.columns[column]) < len(frame.columns[ends.parent]) / 2
    if len(values) > _MOST_RELATIONS or is_sparse or frame.is_numeric(column):
        return False
    is_few = len(values) <= max(len(frame.sample) * 2 / 3, 3)
    if is_few and any(map(link_role, values)):
        return True
    # A node has one type, but a subject has several relations.
    is_between = min(ends[:2]) < column < max(ends[:2]) and ends.stated_by is None
    return is_few and _varies(frame, column, ends) and (not title or plain == {"type"} or is_between)


def _varies(frame: Frame, column: int, ends: EdgeColumns) -> bool:
    children = frame.grid[ends.child]
    return len(set(zip(children, frame.grid[column], strict=True))) > len(set(children))


def _marked_true(draft: Draft, frame: Frame, column: int, rows: Iterable[Row]) -> Iterator[Row]:
    frame.table.refuse_faults([column], frame.sample[0].line)
    false = 0
    for row in rows:
        is_true = truth_of(row.cells[column])
        if is_true is None:
            cause = f"{shown(row.cells[column])} in {frame.describe(column)} is neither true nor false"
            raise UserError(f"{draft.source}, line {row.line}: {cause}. Correct it, or pass {flags(relation='TEXT')}.")
        false += not is_true
        if is_true:
            yield row
    if false:
        draft.warnings.append(f"Pairs that {frame.describe(column)} marks as false, left out: {false:,}.")


def _of_one_relation(draft: Draft, frame: Frame, column: int, parent: int, rows: Iterable[Row]) -> Iterator[Row]:
    relations: dict[str, None] = {}
    for row in rows:
        if row.cells[parent] and row.cells[column]:
            relations[row.cells[column]] = None
        yield row
    if len({joined_words(name) or name for name in relations}) > 1:
        likely = next((name for name in relations if link_role(name) or truth_of(name)), "TEXT")
        raise UserError(
            f"{draft.source} has several relations in {frame.describe(column)}: {some(relations, 8)}. "
            f"Name the one that makes the hierarchy, as in {flags(relation=likely)}, or join several with +."
        )
