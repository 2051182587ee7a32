"""The sheets of an Excel workbook, with each cell as Excel shows it."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, optional, require
from boxexp.io.safe_xml import declares_entities
from boxexp.io.table import MAX_CELLS, Fault, Row, Table, as_text
from boxexp.io.text import MAX_BYTES

MAX_GROWTH = 200  # real workbooks unpack to 5 to 30 times their size
EXCEL_ROWS = 1_048_576
_DATES_KEPT = 50  # for each column, which is more than can stand above a header
_RETYPE = "If Excel made it from a name or a code, that is lost. Retype it as text."
_COMPUTE = "Recalculate the workbook in a spreadsheet program and save it, or replace its formulas by values."

_MERGED = re.compile(rb"""mergeCell\s[^<>]*?ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")  # XML cannot hold these, so Excel spells them out

Place = tuple[int, int]  # a row from 1, and a column from 0

_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?\d+(?:\.\d+)?)\]")
# A digit's place, the decimal point, or text that is shown as it is. The rest make an amount, and not a code.
_TOKEN = re.compile(
    r'(?P<place>[0#.])|"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<plain>[-/:() ])|\[[^]]*\]|_.|(?P<other>.)'
)


def read_sheets(path: Path, data: bytes, name: str | None = None, indents: bool = False) -> dict[str, Table]:
    """The sheet with that name, or else each visible one that is not empty.

    With `indents`, a cell starts with a space for each step by which it is indented.
    """
    optional("openpyxl", "formats")
    try:
        # openpyxl's warnings are about styles and other looks.
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            _check_archive(path, archive, len(data))
            book = _Book(path, data, archive, indents)
            tables = {sheet.title: book.table(sheet) for sheet in book.sheets(name)}
    except (UserError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook can fail anywhere in openpyxl
        raise UserError(f"{path} is not a readable workbook. Save it again as .xlsx or .csv.") from error
    tables = {title: table for title, table in tables.items() if next(table.rows(), None)}
    require(tables, f"{path} is empty." if name is None else f"The sheet {name!r} of {path} is empty.")
    return tables


def _check_archive(path: Path, archive: zipfile.ZipFile, size: int) -> None:
    """Refuses a zip or entity bomb."""
    limit = min(MAX_BYTES, max(MAX_GROWTH * size, 10_000_000))
    require(
        sum(part.file_size for part in archive.infolist()) <= limit,
        f"{path} unpacks to over {limit:,} bytes, the limit for its size. Save it as .csv.",
    )
    require(
        any(name.startswith("xl/") for name in archive.namelist()),
        f"{path} is a zip archive but not an .xlsx workbook. Unpack it, or save it as .xlsx or .csv.",
    )
    for part in archive.infolist():
        # Both keep a part that lies about its size from being unpacked whole.
        require(part.compress_type <= zipfile.ZIP_DEFLATED, f"{path} is not packed as a workbook is.")
        with archive.open(part) as packed:
            require(
                not declares_entities(path, packed.read(part.file_size)),
                f"{path} declares XML entities. Save it again.",
            )


class _Book:
    def __init__(self, path: Path, data: bytes, archive: zipfile.ZipFile, indents: bool) -> None:
        self._path, self._data, self._archive, self._indents = path, data, archive, indents
        self._values, self._cells = self._load(data_only=True), 0

    def _load(self, data_only: bool) -> Any:
        from openpyxl import load_workbook

        return load_workbook(io.BytesIO(self._data), read_only=True, data_only=data_only, keep_links=False)

    def sheets(self, name: str | None) -> list[Any]:
        sheets = self._values.worksheets
        if name is None:
            return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        # Excel allows no two names that differ only in case.
        named = [sheet for sheet in sheets if sheet.title.strip().casefold() == name.strip().casefold()]
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        fix = f"Pass --sheet NAME (or data.sheet=NAME) with one of {titles}."
        require(named, f"{self._path} has no sheet {name!r}. {fix}")
        return named[:1]

    def table(self, sheet: Any) -> Table:
        xml = self._archive.read(sheet._worksheet_path)  # a sheet that is read as a stream does not tell what is merged
        formulas = self._formulas(sheet.title) if _FORMULA.search(xml) else {}
        rows: dict[int, list[str]] = {}
        dates: dict[int, list[Fault]] = defaultdict(list)
        results: dict[Place, Any] = {}
        for number, cells in self._numbered(sheet):
            texts: list[str] = []
            for column, cell in enumerate(cells):
                if formulas and (number, column) in formulas:
                    results[number, column] = cell.value
                if cell.value is None:
                    continue
                _put(texts, column, _text(cell, self._indents))
                if cell.data_type == "d" and len(dates[column]) < _DATES_KEPT:
                    dates[column].append(Fault(number, column, f"the cell {cell.coordinate} holds a date. {_RETYPE}"))
            if texts:
                rows[number] = texts
        faults = [fault for column in dates.values() for fault in column]
        for number, column in self._uncomputed(results):
            _put(rows.setdefault(number, []), column, formulas[number, column])
            cause = f"the formula in {_address(number, column)} was never computed"
            faults.append(Fault(number, column, f"{cause}. {_COMPUTE}"))
        filled, widths = [], {number: len(texts) for number, texts in rows.items()}
        for row in _fill_merged(sorted(rows.items()), xml):
            self._count(len(row.cells) - widths[row.line], row.line)
            filled.append(row)
        return Table(self._path, f"xlsx, sheet {sheet.title!r}", lambda: iter(filled), faults=faults, sheet=sheet.title)

    def _numbered(self, sheet: Any) -> Iterator[tuple[int, Any]]:
        sheet.reset_dimensions()  # some programs record a wrong size
        for number, cells in enumerate(sheet.iter_rows(), 1):
            self._count(len(cells), number)
            yield number, cells

    def _count(self, cells: int, number: int) -> None:
        self._cells += cells
        if number > EXCEL_ROWS or self._cells > MAX_CELLS:
            raise UserError(f"{self._path} has over {EXCEL_ROWS:,} rows or {MAX_CELLS:,} cells, the limits.")

    def _formulas(self, title: str) -> dict[Place, str]:
        return {
            (number, column): str(getattr(cell.value, "text", cell.value))
            for number, cells in self._numbered(self._load(data_only=False)[title])
            for column, cell in enumerate(cells)
            if cell.data_type == "f"
        }

    def _uncomputed(self, results: dict[Place, Any]) -> list[Place]:
        """A program that cannot compute a formula saves 0 or nothing as its result, and asks Excel to compute it."""
        blank = [place for place, result in results.items() if not result and result is not False]
        parts = self._archive.namelist()
        settings = self._archive.read("xl/workbook.xml") if blank and "xl/workbook.xml" in parts else b""
        if re.search(rb"""fullCalcOnLoad=["'](?:1|true)""", settings):
            return blank
        return [] if len(blank) < len(results) or "xl/calcChain.xml" in parts else blank


def _address(number: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{number}"


def _put(cells: list[str], column: int, text: str) -> None:
    """A row ends at its last text."""
    if text:
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text


def _fill_merged(rows: Iterable[tuple[int, list[str]]], xml: bytes) -> Iterator[Row]:
    """A cell that is merged down a column is saved only in its top row, and belongs to each."""
    from openpyxl.utils import column_index_from_string

    starts = defaultdict(list)
    for letters, top, bottom in _MERGED.findall(xml):
        starts[int(top)].append((column_index_from_string(letters.decode()) - 1, int(bottom)))
    open_cells: dict[int, tuple[int, str]] = {}  # the last row and the text, by column
    for number, cells in rows:
        open_cells = {column: merged for column, merged in open_cells.items() if merged[0] >= number}
        for column, (_, text) in open_cells.items():
            _put(cells, column, text)
        for column, bottom in starts.get(number, ()):
            if column < len(cells) and cells[column]:
                open_cells[column] = bottom, cells[column]
        yield Row(number, cells)


def _text(cell: Any, indents: bool) -> str:
    value = cell.value
    if isinstance(value, str) and "_x00" in value:
        value = re.sub("\r\n?", "\n", _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value))
    if isinstance(value, bool):
        text = str(value).upper()
    elif isinstance(value, datetime.date):
        text = str(value).removesuffix(" 00:00:00")
    elif isinstance(value, int | float):
        text = _as_shown(value, cell.number_format)
    else:
        text = as_text(value)
    if not (indents and text):
        return text
    typed = str(cell.value)
    return " " * int(cell.alignment.indent) + typed.removesuffix(typed.lstrip()) + text


def _as_shown(value: float, number_format: str) -> str:
    """7 under `000` is 007. It is the plain value where the format rounds it, or is one for amounts."""
    plain = as_text(value)
    if number_format == "General" or value < 0:
        return plain
    pieces = _pieces(_section(value, number_format))
    places = "".join(piece for piece, is_place in pieces if is_place)
    whole_places, _, fraction_places = places.partition(".")
    whole, _, fraction = plain.lstrip("0").partition(".")
    if not whole_places or "." in fraction_places or "e" in plain or len(fraction) > len(fraction_places):
        return plain
    # Digits fill the places from the point outwards, and the first place takes any that are left over.
    digits = [whole[: -len(whole_places) + 1 or None], *_padded(whole, len(whole_places))[1:]]
    if "." in places:
        digits += [".", *fraction, *[""] * (len(fraction_places) - len(fraction))]
    filled = (digit or place.strip("#") for digit, place in zip(digits, places, strict=True))
    return "".join(next(filled) if is_place else piece for piece, is_place in pieces).strip().removesuffix(".")


def _padded(digits: str, length: int) -> list[str]:
    return [*[""] * length, *digits][-length:]


def _section(value: float, number_format: str) -> str:
    """A format may have several, as in `[<100]00;00\\.00`."""
    for section in number_format.split(";"):
        condition = _CONDITION.search(section)
        if not condition or _COMPARISONS[condition[1]](value, float(condition[2])):
            return section
    return ""


@lru_cache(1000)
def _pieces(section: str) -> list[tuple[str, bool]]:
    """Each piece, and whether it is a digit's place or the point."""
    tokens = list(_TOKEN.finditer(section))
    if any(token["other"] for token in tokens):
        return []
    return [(token[token.lastgroup], token.lastgroup == "place") for token in tokens if token.lastgroup]
