"""A table as plain text in cells, ready for any format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean, stdev
from typing import NamedTuple


class Entry(NamedTuple):
    text: str
    link: str | None = None  # relative to the report


@dataclass
class Grid:
    """The first `labels` columns name a row. A row whose first entry is empty goes with the one above."""

    header: list[str]
    rows: list[list[Entry]]
    labels: int = 1
    title: str = ""
    notes: list[str] = field(default_factory=list)


def spread(values: Sequence[float], digits: int = 1, signed: bool = False) -> str:
    """The mean and, if there are several, the standard deviation."""
    centre = f"{mean(values):{'+' if signed else ''}z.{digits}f}"
    return f"{centre} ± {stdev(values):.{digits}f}" if len(values) > 1 else centre
