"""The terms that `place` reads: a name on each line, with an optional tab and definition."""

import logging
import re
from pathlib import Path

from boxexp.errors import require
from boxexp.io.table import tidy
from boxexp.io.text import read_text

MAX_LINES = 1_000_000

_USE_TABS = "Save the file as tab-separated text."
_NAMES, _DEFINITIONS = {"name", "term", "label"}, {"definition", "description"}
# A spreadsheet puts a cell in quotes, doubles those inside it, and may break it over lines. Any other quote is text.
_QUOTED = r'"((?:[^"\t]|"")*+)"'
_CELL = rf"(?: *{_QUOTED} *(?=\t|$)|[^\t\n]*)"
_ROW = re.compile(rf"{_CELL}(?:\t{_CELL})*\n?", re.MULTILINE)


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(_QUOTED, tidy(cell))
    return tidy(quoted[1].replace('""', '"') if quoted else cell)


def parse_term(row: str, where: str) -> tuple[str, str]:
    name, definition, *more = (*map(_unquoted, row.split("\t")), "")
    require(not any(more), f"{where}: expected a name and perhaps a definition, with one tab between them.")
    require(name, f"{where}: the name is empty.")
    return name, definition


def _is_header(row: str, where: str) -> bool:
    cells = [cell.strip('" ') for cell in re.split("[\t,;]", row.strip().lower())]
    if _NAMES.isdisjoint(cells) or _DEFINITIONS.isdisjoint(cells) or len(cells) > 2:
        return False
    require("\t" in row, f"{where}: the columns are not split by tabs. {_USE_TABS}")
    require(cells[0] in _NAMES, f"{where}: the names must be in the first column, and the definitions in the second.")
    return True


def read_terms(file: str) -> list[tuple[str, str]]:
    """- is standard input. No line is a comment, since a name may start with any character."""
    suffix = (path := Path("/dev/stdin" if file == "-" else file)).suffix.lower()
    require(suffix not in (".xlsx", ".xlsm", ".ods"), f"{path} is a workbook. {_USE_TABS}")
    text = read_text(path)
    for warning in text.warnings:
        logging.getLogger(__name__).warning(warning.partition(" For another")[0])
    require(text.content.count("\n") <= MAX_LINES, f"{path} has over {MAX_LINES:,} lines, the limit. Split it.")
    terms, line = list[tuple[str, str]](), 1
    for row in _ROW.finditer(text.content):
        where = f"{path}, line {line}"
        if _is_header(row[0], where):
            require(not terms, f"{where}: this is a header. Remove it or, if they are not terms, the lines above it.")
        elif row[0].strip():
            in_columns = suffix == ".csv" and "\t" not in row[0] and re.search("[,;]", re.sub(_QUOTED, "", row[0]))
            require(not in_columns, f"{where}: the columns are not split by tabs. {_USE_TABS}")
            terms.append(parse_term(row[0], where))
        line += row[0].count("\n")
    require(terms, f"{path} has a header and no terms.")
    return terms
