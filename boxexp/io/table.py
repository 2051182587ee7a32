"""What delimited text, workbooks and Parquet files have in common."""

import math
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from boxexp.errors import UserError
from boxexp.io.text import Remark

MAX_CELLS = 500_000_000
LIST = "\x1f"  # between the items of a cell that is a list in JSON or Parquet


class Row(NamedTuple):
    line: int  # where the row starts, from 1
    cells: list[str]


class Fault(NamedTuple):
    """A cell that does not hold what its author meant. It matters only if its column is used."""

    line: int
    column: int | None  # None where the whole table is in doubt
    message: str


@dataclass(frozen=True)
class Table:
    path: Path
    kind: str  # in words, as in "tab-separated text, utf-8"
    rows: Callable[[], Iterator[Row]]  # each call starts again; blank rows and comments are left out
    warnings: list[Remark] = field(default_factory=list)
    separator: str | None = None
    comments: list[Row] = field(default_factory=list)  # those above the first row, split into cells
    has_header: bool = False  # True where the format says so
    lists: Collection[int] = ()  # the columns whose cells are lists
    faults: list[Fault] = field(default_factory=list)
    sheet: str | None = None  # its title, in a workbook

    def refuse_faults(self, columns: Collection[int], first_line: int) -> None:
        for line, column, message in self.faults:
            if column is None or (column in columns and line >= first_line):
                raise UserError(f"{self.path}, line {line}: {message}")


def folded(text: str) -> str:
    """Equal for texts that differ only in case or spacing."""
    return " ".join(text.casefold().split())


def clean_text(text: str) -> str:
    """Without outer spaces, and with accents composed, so that what looks equal is equal."""
    return unicodedata.normalize("NFC", text.strip())


def as_text(value: object) -> str:
    """A typed cell as text. A whole number has no point, as one gap makes a column of ids floats."""
    if isinstance(value, str):
        return clean_text(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        # Past 15 digits a float shows only the rounding of arithmetic: 1.1 + 0.1 is 1.2000000000000002.
        value = value if value.is_integer() else float(f"{value:.15g}")
        return str(int(value) if value.is_integer() else value)
    return clean_text(value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value))


def as_cell(value: object) -> str:
    """A value of JSON, which may be a list. A record stands for its id."""
    if isinstance(value, list):
        return LIST.join(as_text(item.get("id") if isinstance(item, dict) else item) for item in value)
    return as_text(value.get("id") if isinstance(value, dict) else value)
