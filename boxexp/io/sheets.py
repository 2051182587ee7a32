"""Rows as the bytes of a CSV file or a workbook, in which text stays text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, optional, require
from boxexp.io.xlsx import EXCEL_ROWS

Cells = Sequence[str | float]

_MOST_CHARACTERS = 32_767  # in a cell of a workbook
_RUNS = re.compile(r"\s*(?:=.|[+@-].*[(|!])", re.DOTALL)  # a formula, or a sign before a call or a link
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
# The parts of a workbook that openpyxl drops or redraws.
_FRAGILE = re.compile(r"xl/(drawings/drawing|chart|media|pivot|slicer|threadedComment|vbaProject|embedding|ctrlProp)")


def delimited_lines(rows: Iterable[Sequence[str]], separator: str, newline: str = "\n") -> str:
    """For a file that is read back exactly, where a formula cannot be disarmed by an apostrophe."""
    text = io.StringIO()
    plain, quoted = (
        csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    for row in rows:
        if formula := next(filter(_RUNS.match, row), None):
            raise UserError(f"a spreadsheet would run {formula[:80]!r} as a formula, unless it is in an .xlsx.")
        if separator == "\t" and not any(re.search(r'^"|[\t\n]', cell) for cell in row):
            text.write("\t".join(row) + newline)  # much tab-separated text never quotes
        else:
            (quoted if row[0].startswith(("#", "`")) else plain).writerow(row)  # or it would be a comment
    return text.getvalue()


def workbook(rows: Iterable[Cells], choices: Mapping[str, Sequence[str]] = {}) -> bytes:
    """The first row is a header, which is frozen. A column whose title is in `choices` offers those in a list."""
    openpyxl = optional("openpyxl", "formats")
    book = openpyxl.Workbook()
    sheet, (header, *body) = book.active, rows
    require(len(body) < EXCEL_ROWS, f"A workbook holds {EXCEL_ROWS:,} rows, and this has more. Write a .csv.")
    for number, row in enumerate([header, *body], 1):
        for column, value in enumerate(row, 1):
            _put(sheet.cell(number, column), value)
    for column, cell in enumerate(sheet[1]):
        cell.font = openpyxl.styles.Font(bold=True)
        longest = max(len(str(row[column])) for row in [header, *body[:1000]])
        sheet.column_dimensions[cell.column_letter].width = min(longest + 4, 60)
        if cell.value in choices:
            formula = '"' + ",".join(choices[cell.value]) + '"'
            rule = openpyxl.worksheet.datavalidation.DataValidation("list", formula, allow_blank=True)
            rule.showErrorMessage = True
            rule.add(f"{cell.column_letter}2:{cell.column_letter}{max(len(body), 1) + 1}")
            sheet.add_data_validation(rule)
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    return _saved(book)


def with_rows(path: Path, data: bytes, title: str, last: int, rows: Sequence[Sequence[str]]) -> bytes:
    """The workbook with more rows in one sheet, in the style of its row `last`, after which they come."""
    openpyxl = optional("openpyxl", "formats")
    with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        book = openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
        lost = [*filter(_FRAGILE.match, archive.namelist())]
        lost += [str(warning.message) for warning in caught if re.search("removed|lost", str(warning.message))]
    if lost:
        raise UserError(f"saving {path.name} again would lose a part of it ({lost[0]}).")
    sheet = book[title]
    for number, row in enumerate(rows, last + 1):
        for column, text in enumerate(row, 1):
            cell, above = sheet.cell(number, column), sheet.cell(last, column)
            require(cell.value is None, f"{cell.coordinate}, below its table, is not empty.")
            cell._style = copy(above._style)
            is_count = above.data_type == "n" and above.value is not None and re.fullmatch(r"0|[1-9]\d{0,14}", text)
            if text:
                _put(cell, int(text) if is_count else text)
    for area in (sheet.auto_filter, *(part for table in sheet.tables.values() for part in (table, table.autoFilter))):
        if area is not None and area.ref:
            area.ref = re.sub(rf"(?<=[A-Z$]){last}$", str(last + len(rows)), area.ref)
    return _saved(book)


def _put(cell: Any, value: str | float) -> None:
    if not isinstance(value, str):
        cell.value = value
        return
    if len(value) > _MOST_CHARACTERS:
        raise UserError(f"A workbook's cell holds {_MOST_CHARACTERS:,} characters, and {value[:40]!r}... has more.")
    cell.number_format = "@"  # so that 007 stays as it is, also when it is typed
    if value:
        cell.value = _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        cell.data_type = "s"  # or text that starts with = would be a formula


def _saved(book: Any) -> bytes:
    book.save(file := io.BytesIO())
    return file.getvalue()
