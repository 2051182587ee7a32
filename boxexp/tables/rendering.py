"""A grid as text, Markdown, CSV, LaTeX or HTML. Whatever is in it stays text in each."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from boxexp.io.writing import write_text
from boxexp.tables.grid import Entry, Grid

_LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": "$<$", ">": "$>$",
    "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$", "×": r"$\times$", "–": "--", "’": "'",
}  # fmt: skip
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u0327": "c"}


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def as_text(grid: Grid) -> str:
    lines = [[_one_line(text) for text in line] for line in [grid.header, *([e.text for e in r] for r in grid.rows)]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join([*filter(None, [grid.title]), *table, "", *map(_one_line, grid.notes)])


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))


def as_markdown(grid: Grid, links: bool = True) -> str:
    def show(entry: Entry) -> str:
        text = markdown_text(entry.text)
        return f"[{text}]({quote(entry.link)})" if links and entry.link else text

    lines = [map(markdown_text, grid.header), ["---"] * len(grid.header), *(map(show, row) for row in grid.rows)]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return table + ("\n" if grid.notes else "") + "".join(f"- {markdown_text(note)}\n" for note in grid.notes)


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = io.StringIO()
    for row in rows:
        cells = (f"'{c}" if isinstance(c, str) and re.match(r"\s*[=+@-]", c) else c for c in row)
        csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex would stop at it


def _latex(text: str) -> str:
    return "".join(map(_latex_character, _one_line(text)))


def as_latex(grid: Grid) -> str:
    """A float for `\\input`. It needs the booktabs and graphicx packages, and shrinks to fit the line."""
    grouped = any(not row[0].text for row in grid.rows)
    lines = [
        (r"\addlinespace " if grouped and number and row[0].text else "") + " & ".join(_latex(e.text) for e in row)
        for number, row in enumerate(grid.rows)
    ]
    return "\n".join(
        [
            r"\begin{table}[htbp]\centering",
            *([rf"\caption{{{_latex(grid.title)}}}"] if grid.title else []),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{'l' * grid.labels}{'r' * (len(grid.header) - grid.labels)}}}",
            r"\toprule",
            " & ".join(map(_latex, grid.header)) + r" \\",
            r"\midrule",
            *(line + r" \\" for line in lines),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\par\smallskip\raggedright\footnotesize " + "\n".join(map(_latex, grid.notes)),
            "\\end{table}\n",
        ]
    )


def as_html(grid: Grid) -> str:
    def cell(number: int, entry: Entry) -> str:
        text = html.escape(entry.text)
        text = f'<a href="{quote(entry.link)}">{text}</a>' if entry.link else text
        return f"<th>{text}</th>" if number < grid.labels else f"<td>{text}</td>"

    def line(row: list[Entry]) -> str:
        return f'<tr class="{"first" if row[0].text else "more"}">{"".join(map(cell, range(len(row)), row))}</tr>\n'

    head, notes = line([*map(Entry, grid.header)]), "".join(f"<li>{html.escape(note)}</li>\n" for note in grid.notes)
    body = "".join(map(line, grid.rows))
    return f'<div class="wide"><table><thead>{head}</thead><tbody>\n{body}</tbody></table></div>\n<ul>\n{notes}</ul>'


def write_grid(grid: Grid, stem: Path, records: Iterable[Sequence[object]] | None = None) -> None:
    """Writes stem.md, stem.tex and stem.csv. The last holds `records`, if they are given, in place of the grid."""
    title = f"# {markdown_text(grid.title)}\n\n" if grid.title else ""
    records = records or [grid.header, *([entry.text for entry in row] for row in grid.rows)]
    for suffix, text in {".md": title + as_markdown(grid), ".tex": as_latex(grid), ".csv": as_csv(records)}.items():
        write_text(stem.with_name(stem.name + suffix), text)
