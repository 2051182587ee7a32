"""The tables of pairs that `query` and `evaluate` read."""

from pathlib import Path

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
