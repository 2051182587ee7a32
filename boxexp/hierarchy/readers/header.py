"""Which row of a table is its header. `_find_header` tries the manual's rules in order."""

from itertools import islice

from boxexp.errors import UserError, require, suggestion
from boxexp.hierarchy.readers.draft import some
from boxexp.hierarchy.readers.frame import NUMBER, SAMPLE, Frame, is_number, matches
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import level_columns, meaning
from boxexp.io.table import Row, Table

MAX_COLUMNS = 1000
_TOP = 30  # rows among which a header is looked for


def find_frame(table: Table, options: ReaderOptions) -> Frame:
    rows = list(islice(table.rows(), SAMPLE))
    require(rows, f"{table.path} is empty, apart from comments and separators.")
    for row in rows:
        if len(row.cells) > MAX_COLUMNS:
            raise UserError(f"{table.path}, line {row.line}: over {MAX_COLUMNS:,} columns, which is the limit.")
    header = rows[0] if table.has_header else _find_header(table, rows, options)
    if header is None:
        return Frame(table, None, [], rows)
    below = [row for row in rows if row.line > header.line and row.cells != header.cells]
    require(below, f"{table.path} has a header but no rows. If it has no header, pass {flags(header='no')}.")
    # R writes no title above its row numbers.
    numbered = (row.cells[0] == str(number) for number, row in enumerate(below, 1))
    if all(numbered) and all(len(row.cells) == len(header.cells) + 1 and row.cells[-1] for row in below[1:]):
        is_short = len(below[0].cells) > len(header.cells)
        header = Row(header.line, ["", *header.cells]) if is_short else header
    return Frame(table, header, [row for row in rows if row.line < header.line], below)


def _find_header(table: Table, rows: list[Row], options: ReaderOptions) -> Row | None:
    if options.header is False:
        return None
    top = [*table.comments, *rows[:_TOP]]
    first = next((row for row in rows[:_TOP] if _is_wide(row)), rows[0])
    return (
        _holding_flags(table, [first, *top], options)
        or next((row for row in top if _names_columns(row, rows, row is first, options)), None)
        or (first if options.header or _is_text_over_numbers(first, rows) else None)
    )


def named_columns(options: ReaderOptions) -> list[str]:
    """The columns that the flags give by their titles."""
    given = [options.child, options.parent, options.path_column, options.code, *(options.levels or ())]
    given += [options.label, options.definition, options.synonyms]
    return [str(column) for column in given if column and not is_number(column)]


def _holding_flags(table: Table, top: list[Row], options: ReaderOptions) -> Row | None:
    """The row with the columns that the flags name."""
    if not (names := named_columns(options)):
        return None
    best = max(top, key=lambda row: sum(bool(matches(name, row.cells)) for name in names))
    for name in names:
        hint = suggestion(name, best.cells) or f" Line {best.line} has {some(best.cells, 10)}."
        require(matches(name, best.cells), f"{table.path} has no column {name!r}.{hint}")
    return best


def _names_columns(row: Row, rows: list[Row], is_first: bool, options: ReaderOptions) -> bool:
    """A header's words can also be names, as in 'mother,parent', so the other rows have a say."""
    known = [title for title in map(meaning, row.cells) if title]
    roles = {title.role for title in known}
    ends = roles & {"child", "parent"}
    if options.relation in row.cells:  # a triple, whose relation may be a word such as 'hypernym'
        return False
    if level_columns(row.cells) and _is_new(row, rows):
        return True
    if len(ends) == 2:
        return _is_on_top(row, rows) or _is_new(row, rows)
    if len(known) > 1:
        is_usual = len(known) > 2 or ends or [cell.lower() for cell in row.cells[:2]] == ["source", "target"]
        return _is_on_top(row, rows) and bool(is_usual or _is_new(row, rows))
    return bool(known and is_first and (ends or "path" in roles or not _is_wide(row))) and _is_new(row, rows)


def _is_on_top(row: Row, rows: list[Row]) -> bool:
    """Whether the rows above are titles, which share no name with the rows below."""
    above = {cell for other in rows if other.line < row.line and _is_wide(other) for cell in other.cells}
    below = {cell for other in rows if other.line > row.line for cell in other.cells}
    return not any(cell and not NUMBER.fullmatch(cell) for cell in above & below)


def _is_new(row: Row, rows: list[Row]) -> bool:
    """Whether no other row has a cell like one of these, where 'node1' is like 'node7'."""

    def stems(cells: list[str]) -> set[str]:
        return {cell.rstrip("0123456789") or cell for cell in cells if cell}

    row_stems = stems(row.cells)
    return all(row_stems.isdisjoint(stems(other.cells)) for other in rows if other.cells != row.cells)


def _is_text_over_numbers(row: Row, rows: list[Row]) -> bool:
    below = [other.cells for other in rows if other.line > row.line]
    return (
        len(below) > 1
        and not any(map(NUMBER.fullmatch, row.cells))
        and any(
            all(column < len(cells) and NUMBER.fullmatch(cells[column]) for cells in below)
            for column in range(len(row.cells))
        )
        and _is_new(row, rows)
    )


def _is_wide(row: Row) -> bool:
    return sum(map(bool, row.cells)) > 1
