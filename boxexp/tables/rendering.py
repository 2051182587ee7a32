"""A grid as text or CSV, and the templates of Markdown, LaTeX and HTML. Whatever is in it stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from boxexp.tables.grid import Entry, Grid

_LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": "$<$", ">": "$>$",
    "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$", "×": r"$\times$", "–": "--", "’": "'",
}  # fmt: skip
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u0327": "c"}
_FOR_LATEX = {  # Jinja's own delimiters are LaTeX's too
    "block_start_string": "<%", "block_end_string": "%>", "variable_start_string": "<<", "variable_end_string": ">>",
    "comment_start_string": "<#", "comment_end_string": "#>",
}  # fmt: skip


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def as_text(grid: Grid, more_notes: Sequence[str] = ()) -> str:
    def show(entry: Entry) -> str:
        return f"{entry.text} [{entry.mark}]" if entry.mark else entry.text

    lines = [[*map(_one_line, line)] for line in [grid.flat_header, *(map(show, row) for row in grid.rows)]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    notes = filter(None, [grid.caption, *grid.notes, *more_notes])
    return "\n".join([*filter(None, [_one_line(grid.title)]), *table, "", *map(_one_line, notes)])


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = io.StringIO()
    for row in rows:
        cells = (f"'{c}" if isinstance(c, str) and re.match(r"\s*[=+@-]", c) else c for c in row)
        csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _markdown(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(str(value)))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex would stop at it


def _latex(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", "".join(map(_latex_character, _one_line(str(value)))))


@cache
def _templates(suffix: str) -> jinja2.Environment:
    """Each escapes every value that it prints, unless the template marks it as safe."""
    own: Any = {"html": {"autoescape": True}, "md": {"finalize": _markdown}, "tex": {"finalize": _latex} | _FOR_LATEX}
    return jinja2.Environment(
        loader=jinja2.PackageLoader("boxexp.tables"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **own[suffix],
    )


def render(template: str, **values: Any) -> str:
    return _templates(template.rpartition(".")[2]).get_template(f"{template}.jinja").render(values)
