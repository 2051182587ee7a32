"""Outlines: an item is under the last one that is indented less, by spaces, tabs, bullets or empty cells."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from boxexp.errors import UserError
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.frame import Frame
from boxexp.io.delimited import unquoted
from boxexp.io.table import Row, clean_text
from boxexp.io.text import Text

_SAMPLE = 200  # lines
# The indent, with any branches that `tree` draws; a bullet, which wikis repeat, or a number; and the name.
_ITEM = re.compile(r"((?:[\s│├└─]|[|`]--|\|(?=\s))*+)(?:(?:([-–*+•◦▪‣·]+)|(\d+|[a-z])[.)])(?:\s+|$))?(.*)", re.DOTALL)
_HEADING = re.compile(r"(#{1,6}) +([^#\s].*?)[ #]*")
_SKIPPED = re.compile(r"\s*(?:#+(?: |$)|```|sep=.$|[-=]{3,}\s*$|$)")


def is_bulleted(text: Text) -> bool:
    items = list(islice(_items(_lines(text)), _SAMPLE))
    bulleted = sum(bool(item[2]) or "─" in item[1] for _, _, item in items)
    return is_indented(text) and bulleted >= 0.8 * len(items)


def is_indented(text: Text) -> bool:
    indents = [len(item[1]) for _, _, item in islice(_items(_lines(text)), _SAMPLE)]
    return bool(indents) and sum(indent > indents[0] for indent in indents) >= len(indents) / 3


def is_staircase(frame: Frame) -> bool:
    """Whether each row has one cell, and the cells are in several columns."""
    return len(frame.filled) > 1 and all(sum(map(bool, row.cells)) == 1 for row in frame.sample)


def read_text_outline(text: Text) -> Draft:
    draft = Draft.of(text, "outline in text", "set by the indents")
    _add_items(draft, _lines(text), _headings(text))
    return draft


def _headings(text: Text) -> list[tuple[int, int, str]]:
    """The line, level and text of each Markdown heading that holds items. A single one at the top is a title."""
    if "## " not in text.content:  # then a # starts a comment
        return []
    matches = ((number, _HEADING.fullmatch(line)) for number, line in text.lines())
    headings = [(number, len(match[1]), clean_text(match[2])) for number, match in matches if match]
    is_title = headings and all(level > headings[0][1] for _, level, _ in headings[1:])
    return headings[1:] if is_title else headings


def read_table_outline(frame: Frame) -> Draft:
    frame.table.refuse_faults(frame.filled, frame.sample[0].line)
    draft = frame.draft("outline", "set by the indents")
    _add_items(draft, frame.rows(), [])
    return draft


def _lines(text: Text) -> Iterator[Row]:
    for number, line in text.lines():
        if not _SKIPPED.match(line):
            line = line.rstrip(",; \t")
            if line.lstrip().startswith('"'):  # as a spreadsheet saves a comma
                line = line.removesuffix(line.lstrip()) + unquoted(line.lstrip())
            yield Row(number, [line])


def _items(rows: Iterable[Row]) -> Iterator[tuple[Row, int, re.Match[str]]]:
    """Each row with its first filled column, and the parts of that cell."""
    for row in rows:
        column = next((column for column, cell in enumerate(row.cells) if cell), 0)
        if (item := _ITEM.fullmatch(row.cells[column])) and item[4].strip():
            yield row, column, item


def _add_items(draft: Draft, rows: Iterable[Row], headings: list[tuple[int, int, str]]) -> None:
    above: list[tuple[tuple[int, int, int], str]] = []  # the indent and name of each open item
    last, headings = "", headings[::-1]

    def open_headings(before: float) -> None:
        while headings and headings[-1][0] < before:
            _, level, heading = headings.pop()
            indent = (-1, level, 0)  # less than any item's
            above[:] = [item for item in above if item[0] < indent]
            above.append((indent, draft.add_step(above[-1][1] if above else "", heading)))

    for (line, cells), column, item in _items(rows):
        open_headings(line)
        step, spaces = clean_text(item[4]), re.sub(r"[^\t ]", " ", item[1])
        if "\t" in step or any(cells[column + 1 :]):
            raise UserError(f"{draft.source}, line {line}: an outline has one item a row, and this has more cells.")
        if not (spaces.startswith(last) or last.startswith(spaces)):
            raise UserError(f"{draft.source}, line {line}: tabs and spaces are mixed in the indents. Use one of them.")
        indent, last = (column, len(spaces), len(item[2] or "") or bool(item[3])), spaces
        closed = None
        while above and above[-1][0] >= indent:
            closed, _ = above.pop()
        if closed and closed[:2] != indent[:2] and above and above[-1][0][:2] != indent[:2]:
            raise UserError(f"{draft.source}, line {line}: {shown(step)} lines up with no item above it. Indent it so.")
        above.append((indent, draft.add_step(above[-1][1] if above else "", step)))
    open_headings(math.inf)
