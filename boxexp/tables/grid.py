"""A table as plain text in cells, ready for any format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import mean, stdev
from typing import NamedTuple


class Entry(NamedTuple):
    text: str
    link: str | None = None  # relative to the report
    bold: bool = False
    mark: str = ""  # the letters of its notes
    quiet: bool = False  # not a measurement of ours


@dataclass
class Grid:
    """The first `labels` columns name a row. `spans` is a line above the header, as (text, columns)."""

    header: list[str]
    rows: list[list[Entry]]
    labels: int = 1
    title: str = ""
    caption: str = ""  # what the figures are
    notes: list[str] = field(default_factory=list)
    spans: list[tuple[str, int]] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # the rows that begin a new block

    @property
    def flat_header(self) -> list[str]:
        """For a format with one line of header. A span's text stands over its first column."""
        over = [text if place == 0 else "" for text, width in self.spans for place in range(width)]
        return [top or text for top, text in zip(over, self.header, strict=True)] if over else self.header

    def transposed(self, labels: int) -> "Grid":
        """Its first column becomes the header, and a break follows what were its first `labels` columns."""
        header, *rows = zip(map(Entry, self.header), *self.rows, strict=True)
        texts = [entry.text for entry in header]
        return replace(self, header=texts, rows=[*map(list, rows)], labels=1, breaks=[labels - 1])


def spread(values: Sequence[float], digits: int = 1, signed: bool = False) -> str:
    """The mean and, if there are several, the standard deviation."""
    centre = f"{mean(values):{'+' if signed else ''}z.{digits}f}"
    return f"{centre} ± {stdev(values):.{digits}f}" if len(values) > 1 else centre


def best(values: Sequence[float | None], sign: int, digits: int) -> list[bool]:
    """Which are the best, as far as those digits show. One that has no rival is not marked."""
    merits = [None if value is None else round(sign * value, digits) for value in values]
    known = [mean_score for mean_score in merits if mean_score is not None]
    return [len(set(known)) > 1 and mean_score == max(known) for mean_score in merits]
