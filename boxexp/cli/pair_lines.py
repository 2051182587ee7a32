"""The files of pairs that `query` and `evaluate` read: a pair a line, with tabs between the cells and no quoting."""

import logging
from pathlib import Path

from boxexp.errors import require
from boxexp.io.text import read_text

_HEADERS = (["child", "parent", "label"], ["premise", "hypothesis", "label"])


def read_pair_lines(file: str, labelled: bool = False) -> tuple[Path, list[tuple[int, list[str]]]]:
    """The path, and the number and cells of each line after any header. - is standard input."""
    text, width = read_text(path := Path("/dev/stdin" if file == "-" else file)), 3 if labelled else 2
    for warning in text.warnings:
        logging.getLogger(__name__).warning(warning.partition(" For another")[0])
    rows = [(number, line.strip(" ").rstrip("\t ").split("\t")) for number, line in text.lines() if line.strip()]
    expected = "two names or sentences and a label, with tabs" if labelled else "two names or sentences, with one tab"
    for number, cells in rows:
        require(len(cells) == width, f"{path}, line {number}: expected {expected} between them.")
    has_header = [cell.strip().lower() for cell in rows[0][1]] in (header[:width] for header in _HEADERS)
    return path, rows[has_header:]
