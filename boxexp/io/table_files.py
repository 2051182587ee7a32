"""A table in whichever kind of file it was saved: delimited text, a workbook or Parquet."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from boxexp.errors import UserError, require
from boxexp.io.delimited import read_delimited
from boxexp.io.parquet import read_parquet
from boxexp.io.table import Row, Table
from boxexp.io.text import Remark, Text, decode, inner_suffix, read_bytes, unpacked
from boxexp.io.xlsx import read_sheets

log = logging.getLogger(__name__)

_TOP = 10  # rows among which a header is looked for
# These head the entries only if no other column could, since beside one 'category' would be its parent.
_WEAK = (
    "category categories categoryname concept concepts conceptname class topic topics tag tags keyword keywords "
    "termname itemname products nom terme libelle intitule categorie texte titre produit bezeichnung benennung "
    "begriff kategorie titel artikel produkt nombre termino categoria texto titulo producto nome termine naam"
)
_IDS = "id", "code", "sku", "no", "nr", "number"


def binary_format(data: bytes) -> str | None:
    if data.startswith(b"PK\x03\x04"):
        return "xlsx"
    return "parquet" if data.startswith(b"PAR1\x15") else None


def choose_sheet(sheets: dict[str, Table], has_header: Callable[[Table], bool], fix: str) -> Table:
    """The only sheet with the header that is looked for, or else the only one that holds a table."""
    titles = list(sheets)
    if len(titles) > 1:
        wide = [title for title in titles if any(len(row.cells) > 1 for row in sheets[title].rows())]
        titles = [title for title in titles if has_header(sheets[title])] or wide or titles
    table = sheets[titles[0]]
    require(len(titles) == 1, f"{table.path} has tables on several sheets: {', '.join(map(repr, titles))}. {fix}")
    if others := ", ".join(repr(title) for title in sheets if title != titles[0]):
        remark = Remark(f"Only the sheet {titles[0]!r} is read, not {others}.", f"For another: {fix}")
        return replace(table, warnings=[remark])
    return table


def binary_table(path: Path, data: bytes, has_header: Callable[[Table], bool]) -> Table | None:
    """None if the file is text."""
    if binary_format(data) == "xlsx":
        return choose_sheet(read_sheets(path, data), has_header, "Save the one to read as a file of its own.")
    return read_parquet(path, data) if binary_format(data) else None


def log_warnings(table: Table) -> None:
    for warning in table.warnings:
        log.warning(f"{table.path}: {warning.fact}")


class Listing(NamedTuple):
    """Each row has a cell for each of the `Columns`, and then one for each of the file's other columns."""

    path: Path
    titles: list[str]  # of all those cells; empty for a column that the header lacks
    rows: list[Row]


def plain_title(title: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", title).casefold())


def _listed(cells: Sequence[str]) -> str:
    filled = [repr(cell[:40]) for cell in cells if cell]
    return ", ".join(filled[:20]) + (", ..." if filled[20:] else "")


@dataclass(frozen=True)
class Columns:
    """The columns of a list, such as one of terms or of pairs. With no header they come in this order."""

    titles: Sequence[Sequence[str]]  # the words that may head each
    required: int  # how many of them, from the first, a row must have
    in_words: str
    may_be_sorted: bool = False  # header and all, so that what stands above the header is no title
    entries: str = ""  # what the first column holds, as in "names", if the others only go with it
    column: str | None = None  # the title that the user gave for it

    def read(self, file: str) -> tuple[Path, list[Row]]:
        """Each row below any header, with a cell for each column. - is standard input."""
        path, _, rows = self.read_all(file)
        return path, [Row(line, cells[: len(self.titles)]) for line, cells in rows]

    def read_all(self, file: str) -> Listing:
        """The same, with the other columns too."""
        path = Path("/dev/stdin" if file == "-" else file)
        data = unpacked(path, read_bytes(path))
        source = binary_table(path, data, lambda sheet: bool(self._header(sheet))) or decode(path, data)
        table = source if isinstance(source, Table) else self._split(source)
        log_warnings(table)
        if header := self._header(table):
            return self._by_title(table, header)
        if self.entries and (listing := self._by_weak_title(source, table)):
            return listing
        rows = self._by_position(table)
        if self.entries and self.required == 1 and rows and not table.has_header:
            fact = f"{_listed(rows[0].cells)} is read as data. If it is a header, name the column of {self.entries}"
            log.info(f"{path}, line {rows[0].line}: {fact} with --column.")
        return Listing(path, [""] * len(self.titles), rows)

    def unclear(self, path: Path, cells: Sequence[str]) -> UserError:
        """The error for a header in which the required columns cannot be told."""
        words = " and ".join(repr(titles[0]) for titles in self.titles[: self.required])
        cause = f"{path}: it is not clear which column holds the {self.entries}."
        fix = f"Name it with --column, or change its title to {words}."
        if self.column:
            cause, fix = f"{path} has no column {self.column!r}.", "Give one of those to --column."
        elif self.required > 1:
            cause, fix = f"{path}: it is not clear which columns hold {self.in_words}.", f"Title just two as {words}."
        return UserError(f"{cause} Its columns are {_listed(cells)}. {fix}")

    def _by_weak_title(self, source: Table | Text, table: Table) -> Listing | None:
        """For a table that lacks the usual titles. None if nothing shows that it has a header."""
        rows = list(islice(table.rows(), _TOP))
        if not rows:
            return None
        first = next((row for row in rows if sum(map(bool, row.cells)) > 1), rows[0])
        if self.column:
            raise self.unclear(table.path, first.cells)
        weak = replace(self, titles=[_WEAK.split(), *self.titles[1:]])
        split = source if isinstance(source, Table) else weak._split(source)
        if header := weak._header(split):
            _, titles, _ = listing = weak._by_title(split, header)
            if any(plain_title(title) not in _IDS for title in titles[len(self.titles) :]):
                raise self.unclear(table.path, header.cells)
            log.info(f"{table.path}, line {header.line}: {titles[0]!r} is read as the title of the {self.entries}.")
            return listing
        is_number = [next(filter(None, row.cells), "").isdecimal() for row in rows if row.line >= first.line]
        is_over_numbers = len(is_number) > 2 and not is_number[0] and all(is_number[1:])
        has_title = any(place is not None for place in self._places(first.cells)[1:])
        is_too_wide = sum(map(bool, first.cells)) > len(self.titles) and first == rows[0]
        if is_too_wide or (sum(map(bool, first.cells)) > 1 and (has_title or is_over_numbers)):
            raise self.unclear(table.path, first.cells)
        return None

    def _places(self, cells: list[str]) -> list[int | None]:
        words, places = list(map(plain_title, cells)), list[int | None]()
        for titles in [[plain_title(self.column)] if self.column else self.titles[0], *self.titles[1:]]:
            places.append(next((at for at, word in enumerate(words) if word in titles and at not in places), None))
        return places

    def _header(self, table: Table) -> Row | None:
        rows = list(islice(table.rows(), _TOP))
        first_wide = next((row for row in rows if sum(map(bool, row.cells)) > 1), None)
        for row in rows:
            places = self._places(row.cells)
            if None in places[: self.required]:
                continue
            # One known word may be an entry of the list, as in 'term<TAB>a period of time'.
            filled = list(filter(None, row.cells))
            spaces = 1 if table.separator == "\t" else 2  # a title such as 'Requested by' has one
            is_entry = len(filled) == 2 <= len(self.titles) and filled[1].count(" ") >= spaces
            is_entry = is_entry and not (table.has_header or self.column)
            is_on_top = row == (first_wide if len(filled) > 1 else rows[0])
            if sum(place is not None for place in places) > 1 or (is_on_top and not is_entry):
                return row
        return None

    def _split(self, text: Text) -> Table:
        """A comma may be part of a name, so it splits columns only under a header, in a .csv or between a pair."""
        by_tabs = read_delimited(text, "\t", comments=False)
        if self._header(by_tabs):
            return by_tabs
        for mark in ",;|":
            with suppress(UserError):  # about quotes, which only the right separator makes sense of
                if self._header(table := read_delimited(text, mark, comments=False)):
                    return table
        is_pairs = self.required > 1 and re.search(r"[,;|]\S", text.content)
        if "\t" not in text.content and (inner_suffix(text.path) == "csv" or is_pairs):
            return read_delimited(text, ";|,", comments=False)
        return by_tabs

    def _by_title(self, table: Table, header: Row) -> Listing:
        places, rows = self._places(header.cells), []
        table.refuse_faults([place for place in places if place is not None], header.line + 1)
        for line, cells in table.rows():
            is_row = self.may_be_sorted or len(cells) == len(header.cells) == len(self.titles)
            if line < header.line and sum(map(bool, cells)) > 1 and is_row:
                raise UserError(f"{table.path}, line {header.line}: this is a header. Move it above the other rows.")
            if line > header.line and cells != header.cells:  # files that are joined repeat it
                if table.separator and any(cells[len(header.cells) :]):
                    fix = f"Put quotes round a cell that holds {table.separator!r}."
                    raise UserError(f"{table.path}, line {line}: more cells than the header. {fix}")
                rows.append(Row(line, cells))
        filled = {at for _, cells in [header, *rows] for at, cell in enumerate(cells) if cell}
        places += sorted(filled - {*places})

        def chosen(cells: list[str]) -> list[str]:
            return ["" if at is None or at >= len(cells) else cells[at] for at in places]

        return Listing(table.path, chosen(header.cells), [Row(line, chosen(cells)) for line, cells in rows])

    def _by_position(self, table: Table) -> list[Row]:
        rows, width = list(islice(table.rows(), table.has_header, None)), len(self.titles)
        # A table may start in any column of a sheet.
        margins = (next(at for at, cell in enumerate(row.cells) if cell) for row in rows)
        margin = 0 if table.separator else min(margins, default=0)
        table.refuse_faults(range(margin, margin + width), 0)
        for line, cells in rows:
            if any(cells[margin + width :]) or len(cells) < margin + self.required:
                titles = _listed([titles[0] for titles in self.titles])
                cause = f"expected {self.in_words}, but the row has {_listed(cells)}"
                fix = f"If the table has other columns, give it a header that includes {titles}."
                if self.entries and self.required == 1:
                    fix += f" If it has a header, name the column of {self.entries} with --column."
                raise UserError(f"{table.path}, line {line}: {cause}. {fix}")
        return [Row(line, [*cells[margin:], *[""] * width][:width]) for line, cells in rows]
