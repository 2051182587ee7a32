"""The terms that `place` reads: each has a name, and perhaps a definition."""

from boxexp.errors import require
from boxexp.io.table import tidy
from boxexp.io.table_files import Columns

MAX_LINES = 1_000_000

_NAME = ("name", "term", "label", "title", "names", "terms", "newterm", "newterms", "preferredlabel", "preflabel")
_DEFINITION = ("definition", "description", "gloss", "meaning", "definitions")
_TERMS = Columns([_NAME, _DEFINITION], 1, "a name and perhaps a definition")


def parse_term(text: str, where: str) -> tuple[str, str]:
    name, definition, *more = (*map(tidy, text.split("\t")), "")
    require(not any(more), f"{where}: expected a name and perhaps a definition, with one tab between them.")
    require(name, f"{where}: the name is empty.")
    return name, definition


def read_terms(file: str) -> list[tuple[str, str]]:
    """- is standard input. No line is a comment, since a name may start with any character."""
    path, rows = _TERMS.read(file)
    require(rows, f"{path} has a header and no terms.")
    require(len(rows) <= MAX_LINES, f"{path} has over {MAX_LINES:,} lines of terms, the limit. Split it.")
    for line, (name, _) in rows:
        require(name, f"{path}, line {line}: the name is empty.")
    return [(name, definition) for _, (name, definition) in rows]
