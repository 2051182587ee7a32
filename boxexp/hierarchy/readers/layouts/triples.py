"""A table of triples, of which one relation makes the hierarchy."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.columns import EdgeColumns, linked_columns, only_columns, stated_columns
from boxexp.hierarchy.readers.draft import some
from boxexp.hierarchy.readers.frame import SAMPLE, Frame
from boxexp.hierarchy.readers.ontologies.terms import relations_in
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import RELATIONS, joined_words, meaning
from boxexp.io.table import Row


def select_triples(frame: Frame, options: ReaderOptions) -> tuple[Frame, EdgeColumns]:
    """The rows of `options.relation`, with its column emptied, and the two ends."""
    wanted = {str(options.relation), *relations_in(str(options.relation))}
    column, present = _relation_column(frame, wanted, options)
    spellings = set(map(joined_words, wanted))
    alike = [name for name in present if name not in wanted and joined_words(name) in spellings]
    notes = [f"Relations spelled almost like the one asked for, and left out: {some(alike)}."] if alike else []

    def rows() -> Iterator[Row]:
        for line, cells in frame.rows():
            if column < len(cells) and cells[column] in wanted:
                yield Row(line, [*cells[:column], "", *cells[column + 1 :]])

    table = replace(frame.table, rows=rows, warnings=[*frame.table.warnings, *notes])
    chosen = replace(frame, table=table, sample=list(islice(rows(), SAMPLE)))
    ends = stated_columns(chosen, options) or linked_columns(chosen) or only_columns(chosen)
    roles = {found and found.role for found in map(meaning, relations_in(str(options.relation)))}
    if ends.stated_by is None and roles in ({"parent"}, {"child"}):  # 'saw hypernym tool', but 'tool hyponym saw'
        child, parent = ends[:2] if roles == {"parent"} else ends[1::-1]
        ends = EdgeColumns(child, parent, "the relation")
    return chosen, ends


def refuse_mixed_triples(frame: Frame, ends: EdgeColumns) -> None:
    """Stops if a column between the ends has a few values, and one subject has several of them."""
    if abs(ends.child - ends.parent) != 2 or frame.is_numeric(middle := (ends.child + ends.parent) // 2):
        return
    relations = dict.fromkeys(frame.columns[middle])
    stated = set(zip(frame.grid[ends.child], frame.grid[middle], strict=True))
    require(
        len(relations) > len(frame.sample) * 2 / 3 or len(stated) == len(set(frame.grid[ends.child])),
        f"{frame.table.path} holds triples with several relations: {some(relations, 8)}. "
        f"Name the one that makes the hierarchy with {flags(relation='TEXT')}.",
    )


def _relation_column(frame: Frame, wanted: set[str], options: ReaderOptions) -> tuple[int, list[str]]:
    """The column, and every relation in it."""
    titled = frame.pick(None, RELATIONS)
    counts = [sum(cell in wanted for cell in column) for column in frame.columns]
    if any(counts):
        column = counts.index(max(counts))
    else:  # a file that is sorted by relation
        found = (place for row in frame.rows() for place, cell in enumerate(row.cells) if cell in wanted)
        column = next(found, min(1, frame.width - 1) if titled is None else titled)
    present = dict.fromkeys(row.cells[column] for row in frame.rows() if column < len(row.cells))
    if options.relation not in present and not present.keys() >= set(relations_in(str(options.relation))):
        raise UserError(
            f"{frame.table.path} has no relation {options.relation!r}. "
            f"Pass {flags(relation='TEXT')} with one of {some(present, 12)}."
        )
    return column, list(present)
