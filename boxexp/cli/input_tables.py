"""The tables that commands read: of pairs for `query` and `evaluate`, and of terms for `place`."""

from pathlib import Path

from boxexp.errors import require
from boxexp.io.table import clean_text
from boxexp.io.table_files import Columns

_CHILD = ("child", "childid", "hyponym", "narrower", "premise", "sentence1")
_PARENT = ("parent", "parentid", "hypernym", "broader", "hypothesis", "sentence2")
_PAIRS = Columns([_CHILD, _PARENT], 2, "two names or sentences")
_LABELLED = Columns([_CHILD, _PARENT, ("label", "goldlabel")], 3, "two names or sentences and a label")
_LABELS = {"true": "1", "false": "0", "1.0": "1", "0.0": "0"}  # as a spreadsheet or pandas saves them


def read_pair_lines(file: str, labelled: bool = False) -> tuple[Path, list[tuple[int, list[str]]]]:
    """The path, and the line and cells of each row after any header. - is standard input."""
    path, rows = (_LABELLED if labelled else _PAIRS).read(file)
    return path, [
        (line, [*cells[:2], *(_LABELS.get(cell.lower(), cell) for cell in cells[2:])]) for line, cells in rows
    ]


MAX_LINES = 1_000_000

_NAME = ("name", "term", "label", "title", "names", "terms", "newterm", "newterms", "preferredlabel", "preflabel")
_DEFINITION = ("definition", "description", "gloss", "meaning", "definitions")
_TERMS = Columns([_NAME, _DEFINITION], 1, "a name and perhaps a definition")


def parse_term(text: str, where: str) -> tuple[str, str]:
    name, definition, *more = (*map(clean_text, text.split("\t")), "")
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
