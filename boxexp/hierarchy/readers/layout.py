"""Where a table's header is, and what its columns hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from boxexp.errors import UserError, require, suggestion
from boxexp.hierarchy.readers.draft import shown, some
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import Meaning, meaning, words_of
from boxexp.io.table import Row, Table

MAX_COLUMNS = 1000
_SAMPLE = 20_000  # rows from which columns are judged
_TOP = 30  # rows among which a header is looked for
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    """Columns are numbered from 0 here, and from 1 in messages."""

    table: Table
    header: Row | None
    above: list[Row]  # titles and the like
    sample: list[Row]  # the first rows of data

    def rows(self) -> Iterator[Row]:
        """The data. Files joined end to end repeat their header."""
        header = self.header.cells if self.header else None
        return (row for row in self.table.rows() if row.line >= self.sample[0].line and row.cells != header)

    @cached_property
    def grid(self) -> list[tuple[str, ...]]:
        """The sample, column by column."""
        return list(zip(*(self.padded(row.cells) for row in self.sample), strict=True))

    @cached_property
    def columns(self) -> list[list[str]]:
        """The same without the empty cells."""
        return [list(filter(None, column)) for column in self.grid]

    @cached_property
    def width(self) -> int:
        return max(len(row.cells) for row in [*self.sample, *filter(None, [self.header])])

    @cached_property
    def titles(self) -> list[str]:
        return self.padded(self.header.cells if self.header else [])

    @cached_property
    def meanings(self) -> list[Meaning]:
        return [meaning(title) or Meaning(None, frozenset()) for title in self.titles]

    @cached_property
    def filled(self) -> list[int]:
        """The columns that hold something, apart from an index that pandas or R wrote."""
        index = re.compile(r"|Unnamed: 0|__index_level_\d+__|(?i:index)")
        indexed = self.header and index.fullmatch(self.titles[0]) and self.is_numeric(0)
        return [column for column in range(bool(indexed), self.width) if self.columns[column]]

    def padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self.width - len(cells))

    def is_numeric(self, column: int) -> bool:
        return all(map(_NUMBER.fullmatch, self.columns[column]))

    def with_role(self, role: str) -> list[int]:
        return [column for column, found in enumerate(self.meanings) if found.role == role]

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({shown(self.titles[column])})" if self.titles[column] else "")

    def find(self, column: str | int) -> int:
        """The column that a user named or numbered."""
        if _is_number(column) and 1 <= int(column) <= self.width:
            return int(column) - 1
        found = _matches(str(column), self.titles)
        has = f"Its header is {some(self.titles, 10)}" if self.header else f"It has {self.width}, unnamed"
        require(found, f"{self.table.path} has no column {column!r}. {has}.")
        require(len(found) == 1, f"{self.table.path} has several columns named {column!r}. Give its number.")
        return found[0]


def find_layout(table: Table, options: ReaderOptions) -> Layout:
    rows = list(islice(table.rows(), _SAMPLE))
    require(rows, f"{table.path} is empty, apart from comments and separators.")
    for row in rows:
        if len(row.cells) > MAX_COLUMNS:
            raise UserError(f"{table.path}, line {row.line}: over {MAX_COLUMNS:,} columns, which is the limit.")
    header = rows[0] if table.has_header else _find_header(table, rows, options)
    if header is None:
        return Layout(table, None, [], rows)
    below = [row for row in rows if row.line > header.line and row.cells != header.cells]
    require(below, f"{table.path} has a header but no rows. If it has no header, pass {flags(header='no')}.")
    # R writes no title above its row numbers.
    numbered = (row.cells[0] == str(number) for number, row in enumerate(below, 1))
    if all(numbered) and all(len(row.cells) == len(header.cells) + 1 and row.cells[-1] for row in below[1:]):
        header = Row(header.line, [""] * (len(below[0].cells) > len(header.cells)) + header.cells)
    return Layout(table, header, [row for row in rows if row.line < header.line], below)


def _find_header(table: Table, rows: list[Row], options: ReaderOptions) -> Row | None:
    if options.header is False:
        return None
    top = [*table.comments, *rows[:_TOP]]
    first = next((row for row in rows[:_TOP] if _is_wide(row)), rows[0])
    given = (options.child, options.parent, options.path_column)
    if names := [str(column) for column in given if column is not None and not _is_number(column)]:
        best = max([first, *top], key=lambda row: sum(bool(_matches(name, row.cells)) for name in names))
        for name in names:
            hint = suggestion(name, best.cells) or f" Line {best.line} has {some(best.cells, 10)}."
            require(_matches(name, best.cells), f"{table.path} has no column {name!r}.{hint}")
        return best
    for row in top:
        if _reads_as_header(row, rows, row is first):
            return row
    return first if options.header or _is_text_over_numbers(first, rows) else None


def _reads_as_header(row: Row, rows: list[Row], is_first: bool) -> bool:
    """A header's words can also be names, as in 'mother,parent', so the other rows have a say."""
    known = [found for found in map(meaning, row.cells) if found]
    if len(known) < (1 if is_first else 2):
        return False
    roles = {found.role for found in known}
    is_new = _is_new(row, rows)
    below = {cell for other in rows if other.line > row.line for cell in other.cells}
    above = {cell for other in rows if other.line < row.line and _is_wide(other) for cell in other.cells}
    on_top = not any(cell and not _NUMBER.fullmatch(cell) for cell in above & below)
    if roles >= {"child", "parent"}:
        return on_top or is_new
    if len(known) > 1:
        is_usual = len(known) > 2 or [cell.lower() for cell in row.cells[:2]] == ["source", "target"]
        return on_top and (is_new or is_usual or bool(roles & {"child", "parent"}))
    return is_new and (bool(roles & {"child", "parent", "path"}) or not _is_wide(row))


def _is_new(row: Row, rows: list[Row]) -> bool:
    """Whether no other row has a cell like one of these, where 'node1' is like 'node7'."""

    def stems(cells: list[str]) -> set[str]:
        return {cell.rstrip("0123456789") or cell for cell in cells if cell}

    own = stems(row.cells)
    return all(own.isdisjoint(stems(other.cells)) for other in rows if other.cells != row.cells)


def _is_text_over_numbers(row: Row, rows: list[Row]) -> bool:
    below = [other.cells for other in rows if other.line > row.line]
    return (
        len(below) > 1
        and not any(map(_NUMBER.fullmatch, row.cells))
        and any(
            all(column < len(cells) and _NUMBER.fullmatch(cells[column]) for cells in below)
            for column in range(len(row.cells))
        )
        and _is_new(row, rows)
    )


def _is_wide(row: Row) -> bool:
    return sum(map(bool, row.cells)) > 1


def _is_number(column: str | int) -> bool:
    return isinstance(column, int) or (column.isdecimal() and len(column) < 10)


def _matches(name: str, titles: list[str]) -> list[int]:
    exact = [column for column, title in enumerate(titles) if title == name]
    return exact or [column for column, title in enumerate(titles) if words_of(title) == words_of(name) != []]
