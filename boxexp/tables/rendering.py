"""A grid as text or CSV, and the templates of Markdown, LaTeX and HTML. Whatever is in it stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder
from rich.console import Console
from rich.table import Table
from rich.text import Text

from boxexp.tables.grid import Entry, Grid

_LATEX = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(mark): f"{{{mark}}}" for mark in "[]*"}),  # special after \\
        UnicodeToLatexConversionRule(
            RULE_DICT, {ord(mark): f"${mark}$" for mark in "<>|"} | {ord('"'): '"', ord("±"): r"$\pm$"}
        ),
        "defaults",
    ]
)
# The others need fonts that a user's document may not load, and pdflatex would stop at them.
_NOT_IN_PLAIN_LATEX = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿĆ-ďŁ-ňŐ-ťŮ-ű±×–’Ź-ž]")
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
    columns = Table.grid(padding=(0, 2))
    for line in lines:
        columns.add_row(*map(Text, line))
    Console(file=(text := io.StringIO()), width=100_000, color_system=None, force_jupyter=False).print(columns)
    table = [line.rstrip() for line in text.getvalue().splitlines()]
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


def _latex(value: object) -> str:
    if isinstance(value, Markup):
        return value
    text = _NOT_IN_PLAIN_LATEX.sub(lambda match: f"[U+{ord(match[0]):04X}]", _one_line(str(value)))
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", _LATEX.unicode_to_latex(text))


@cache
def _templates(suffix: str) -> jinja2.Environment:
    """Each escapes every value that it prints, unless the template marks it as safe."""
    escaping: Any = {
        "html": {"autoescape": True},
        "md": {"finalize": _markdown},
        "tex": {"finalize": _latex} | _FOR_LATEX,
    }
    return jinja2.Environment(
        loader=jinja2.PackageLoader("boxexp.tables"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **escaping[suffix],
    )


def render(template: str, **values: Any) -> str:
    return _templates(template.rpartition(".")[2]).get_template(f"{template}.jinja").render(values)
