"""A table with its header set apart, and what its columns hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, Origin, shown, some
from boxexp.hierarchy.readers.words import IDS, Meaning, is_truth, meaning, truth_of, words_of
from boxexp.io.table import Row, Table

SAMPLE = 20_000  # rows from which columns are judged
_FLOAT_ID = re.compile(r"\d+\.0")
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Frame:
    """Columns are numbered from 0 here, and from 1 in messages."""

    table: Table
    header: Row | None
    above: list[Row]  # titles and the like
    sample: list[Row]  # the first rows of data
    relation: tuple[int, set[str]] | None = None  # the column and the values by which its rows were chosen

    def rows(self) -> Iterator[Row]:
        """The data. Files joined end to end repeat their header."""
        header, first = self.header.cells if self.header else None, self.sample[0].line
        return (row for row in self.table.rows() if row.line >= first and row.cells != header)

    def whole_rows(self) -> Iterator[Row]:
        """The data, padded. A stray separator would shift the cells after it, so a longer row is refused."""
        width = len(self.header.cells) if self.header and self.table.separator else None
        for row in self.rows():
            if width and len(row.cells) > width and any(row.cells[width:]):
                raise UserError(
                    f"{self.table.path}, line {row.line}: more cells than the header. "
                    f"Put quotes round a name that holds {self.table.separator!r}."
                )
            yield row if len(row.cells) >= self.width else Row(row.line, self.padded(row.cells))

    def draft(self, layout: str, direction: str, **columns: int | None) -> Draft:
        places = {role: column for role, column in columns.items() if column is not None}
        self.table.refuse_faults(places.values(), self.sample[0].line)
        described = {role: self.describe(column) for role, column in places.items()}
        kind = f"{layout} in {self.table.kind}" if layout else self.table.kind
        warnings = [*map(str, self.table.warnings)]
        return Draft(str(self.table.path), kind, direction, warnings, described, Origin(self, places))

    @cached_property
    def grid(self) -> list[tuple[str, ...]]:
        """The sample, column by column."""
        return list(zip(*(self.padded(row.cells) for row in self.sample), strict=True))

    @cached_property
    def whole_numbers(self) -> list[list[str]]:
        """The same with 7 for 7.0, so that a column of ids saved as floats still meets its partner."""
        return [[cell[:-2] if _FLOAT_ID.fullmatch(cell) else cell for cell in column] for column in self.grid]

    @cached_property
    def columns(self) -> list[list[str]]:
        """The sample without its empty cells."""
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
        """The columns that hold something, apart from an index that pandas or R wrote, and lists such as tags."""
        unread = [column for column in self.table.lists if not self.meanings[column].role]
        index = re.compile(r"|Unnamed: 0|__index_level_\d+__|(?i:index)")
        indexed = self.header and index.fullmatch(self.titles[0]) and self.is_numeric(0)
        return [column for column in range(bool(indexed), self.width) if self.columns[column] and column not in unread]

    def padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self.width - len(cells))

    def is_numeric(self, column: int) -> bool:
        return all(map(NUMBER.fullmatch, self.columns[column]))

    def is_boolean(self, column: int) -> bool:
        return all(truth_of(cell) is not None for cell in set(self.columns[column]))

    def marks_pairs(self, column: int) -> bool:
        """Whether it says which pairs hold. A few other values in it are slips."""
        if self.width < 3 or not is_truth(self.titles[column]):
            return False
        return sum(truth_of(cell) is not None for cell in self.columns[column]) > len(self.columns[column]) / 2

    def repeats(self, column: int) -> bool:
        return len(set(self.columns[column])) < len(self.columns[column])

    def lists_nodes(self, child: int, parent: int) -> bool:
        """Whether a row describes a node, by an id or a name, and not only an edge."""
        role, plain = self.meanings[child]
        if plain & IDS and role is None:
            return True
        names = (column for column in self.filled if column not in (child, parent) and not self.is_numeric(column))
        is_named = any(len(set(self.columns[column])) > max(len(self.sample) / 2, 2) for column in names)
        return is_named and self.is_numeric(child)

    def with_role(self, role: str) -> list[int]:
        return [column for column, title in enumerate(self.meanings) if title.role == role]

    def pick(self, flag: str | int | None, words: set[str], *used: int | None) -> int | None:
        """The column that a flag names, or else the first unused one with one of `words` as its title."""
        if flag is not None:
            return self.find(flag)
        titled = (column for column in self.filled if self.meanings[column].plain & words)
        return next((column for column in titled if column not in used), None)

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({shown(self.titles[column])})" if self.titles[column] else "")

    def find(self, column: str | int) -> int:
        """The column that a user named or numbered."""
        if is_number(column) and 1 <= int(column) <= self.width:
            return int(column) - 1
        columns = matches(str(column), self.titles)
        has = f"Its header is {some(self.titles, 10)}" if self.header else f"It has {self.width}, unnamed"
        require(columns, f"{self.table.path} has no column {column!r}. {has}.")
        require(len(columns) == 1, f"{self.table.path} has several columns named {column!r}. Give its number.")
        return columns[0]


def is_number(column: str | int) -> bool:
    return isinstance(column, int) or (column.isdecimal() and len(column) < 10)


def matches(name: str, titles: list[str]) -> list[int]:
    exact = [column for column, title in enumerate(titles) if title == name]
    return exact or [column for column, title in enumerate(titles) if words_of(title) == words_of(name) != []]
