"""What delimited text, workbooks and Parquet files have in common."""

import math
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MAX_CELLS = 500_000_000


class Row(NamedTuple):
    line: int  # where the row starts, from 1
    cells: list[str]


@dataclass(frozen=True)
class Table:
    path: Path
    kind: str  # in words, as in "tab-separated text, utf-8"
    rows: Callable[[], Iterator[Row]]  # each call starts again; blank rows and comments are left out
    warnings: list[str] = field(default_factory=list)
    separator: str | None = None
    comments: list[Row] = field(default_factory=list)  # those above the first row, split into cells
    has_header: bool = False  # True where the format says so


def tidy(text: str) -> str:
    """Without outer spaces, and with accents composed, so that what looks equal is equal."""
    return unicodedata.normalize("NFC", text.strip())


def as_text(value: object) -> str:
    """A typed cell as text. A whole number has no point, as one gap makes a column of ids floats."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return tidy(value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value))
