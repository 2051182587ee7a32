"""The terms that `place` reads: a name on each line, with an optional tab and definition."""

import logging
import re
from pathlib import Path

from boxexp.errors import require
from boxexp.io.table import tidy
from boxexp.io.text import read_text

MAX_LINES = 1_000_000

_HEADER = re.compile(r'"?(?:name|term|label)"? *([\t,;]) *"?(?:definition|description)"?\s*$', re.IGNORECASE)
# A spreadsheet puts a cell in quotes, doubles those inside it, and may break it over lines. Any other quote is text.
_QUOTED = r'"((?:[^"\t]|"")*+)"'
_ROW = re.compile(rf"(?:[^\t\n]*\t *{_QUOTED}[\t ]*$|.*)\n?", re.MULTILINE)


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(_QUOTED, tidy(cell))
    return tidy(quoted[1].replace('""', '"') if quoted else cell)


def parse_term(row: str, where: str) -> tuple[str, str]:
    name, definition, *more = (*map(_unquoted, row.split("\t")), "")
    require(not any(more), f"{where}: expected a name and perhaps a definition, with one tab between them.")
    require(name, f"{where}: the name is empty.")
    return name, definition


def read_terms(file: str) -> list[tuple[str, str]]:
    """- is standard input. No line is a comment, since a name may start with any character."""
    text = read_text(path := Path("/dev/stdin" if file == "-" else file))
    for warning in text.warnings:
        logging.getLogger(__name__).warning(warning.partition(" For another")[0])
    require(text.content.count("\n") <= MAX_LINES, f"{path} has over {MAX_LINES:,} lines, the limit. Split it.")
    terms, line = list[tuple[str, str]](), 1
    for row in _ROW.finditer(text.content):
        if not terms and (header := _HEADER.match(row[0])):
            fix = "Save it as tab-separated text."
            require(header[1] == "\t", f"{path}, line {line}: its columns are split by {header[1]!r}. {fix}")
        elif row[0].strip():
            terms.append(parse_term(row[0], f"{path}, line {line}"))
        line += row[0].count("\n")
    require(terms, f"{path} has a header and no terms.")
    return terms
