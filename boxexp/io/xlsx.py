"""One sheet of an Excel workbook: the one named, or the first visible one that holds a table."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, optional, require
from boxexp.io.safe_xml import declares_entities
from boxexp.io.table import MAX_CELLS, Row, Table, as_text
from boxexp.io.text import MAX_BYTES

MAX_GROWTH = 200  # real workbooks unpack to 5 to 30 times their size
_EXCEL_ROWS = 1_048_576
_SHEET_FLAG = "--sheet NAME (or data.sheet=NAME)"

_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]+(\d+):[A-Z]+(?!\2")\d+)"')
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")  # XML cannot hold these, so Excel spells them out
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_xlsx(path: Path, data: bytes, sheet: str | None = None, indents: bool = False) -> Table:
    """With `indents`, a cell starts with a space for each step by which it is indented."""
    openpyxl = optional("openpyxl", "formats")
    try:
        notes = _check_archive(path, data)
        with warnings.catch_warnings(action="ignore"):  # they are about styles and other looks
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            chosen = _first_table(path, book, notes) if sheet is None else _named(path, book, sheet)
            dates: list[str] = []
            rows = list(_rows(path, chosen, dates, indents))
    except (UserError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook can fail anywhere in openpyxl
        raise UserError(f"{path} is not a readable workbook. Save it again as .xlsx or .csv.") from error

    if dates:
        notes.append(f"Cell {dates[0]} holds a date. If Excel made it from a name, retype that as text.")
    return Table(path, f"xlsx, sheet {chosen.title!r}", lambda: iter(rows), notes)


def _named(path: Path, book: Any, name: str) -> Any:
    # Excel allows no two names that differ only in case.
    found = [sheet for sheet in book.worksheets if sheet.title.strip().casefold() == name.strip().casefold()]
    titles = ", ".join(repr(sheet.title) for sheet in book.worksheets)
    require(found, f"{path} has no sheet {name!r}. Pass {_SHEET_FLAG} with one of {titles}.")
    return found[0]


def _first_table(path: Path, book: Any, notes: list[str]) -> Any:
    """Also adds to `notes` the sheets that are passed over."""
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    filled = [sheet for sheet in sheets if next(_rows(path, sheet, []), None)]
    require(filled, f"{path} is empty.")
    # A cover sheet has one column.
    tables = (sheet for sheet in filled if any(len(row.cells) > 1 for row in _rows(path, sheet, [])))
    chosen = next(tables, filled[0])
    if others := ", ".join(repr(sheet.title) for sheet in filled if sheet is not chosen):
        notes.append(f"Only the sheet {chosen.title!r} is read, not {others}. For another, pass {_SHEET_FLAG}.")
    return chosen


def _check_archive(path: Path, data: bytes) -> list[str]:
    """Refuses a zip or entity bomb, and warns of cells that look filled but are not."""
    notes = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limit = min(MAX_BYTES, max(MAX_GROWTH * len(data), 10_000_000))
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
                xml = packed.read(part.file_size)
            require(not declares_entities(path, xml), f"{path} declares XML entities. Save it again.")
            if merged := _MERGED_DOWN.search(xml):
                notes.append(f"Of the merged cells {merged[1].decode()} only the top is read. Fill each row.")
            if formula := _UNCOMPUTED.search(xml):
                notes.append(
                    f"The formula in {formula[1].decode()} has no saved value, so it is read as empty. "
                    "Open the workbook and save it."
                )
    return notes


def _rows(path: Path, sheet: Any, dates: list[str], indents: bool = False) -> Iterator[Row]:
    """Also adds to `dates` the cells that hold one."""
    sheet.reset_dimensions()  # some programs record a wrong size
    count = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        count += len(row)
        if number > _EXCEL_ROWS or count > MAX_CELLS:
            raise UserError(f"{path} has over {_EXCEL_ROWS:,} rows or {MAX_CELLS:,} cells, the limits.")
        cells = ["" if cell.value is None else _as_shown(cell, dates) for cell in row]
        if indents:
            cells = [text and _indent(cell) + text for cell, text in zip(row, cells, strict=True)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _indent(cell: Any) -> str:
    typed = str(cell.value)
    return " " * int(cell.alignment.indent) + typed.removesuffix(typed.lstrip())


def _as_shown(cell: Any, dates: list[str]) -> str:
    value = cell.value
    if isinstance(value, str) and "_x00" in value:
        value = re.sub("\r\n?", "\n", _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date):
        dates.append(cell.coordinate)
        return str(value).removesuffix(" 00:00:00")
    # The number 7 under the format 000 is the code 007, and 1.1 under 0.00 is the code 1.10.
    if isinstance(value, int | float) and re.fullmatch(r"0+(\.0+)?", cell.number_format):
        shown = f"{value:0{len(cell.number_format)}.{len(cell.number_format.partition('.')[2])}f}"
        if float(shown) == value:
            return shown
    return as_text(value)
