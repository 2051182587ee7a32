"""The report: each table in each format, and all of them in one HTML page, one Markdown page and one LaTeX document."""

import base64
import html
from pathlib import Path

from boxexp import __version__
from boxexp.io.writing import write_text
from boxexp.tables.figures import draw_figure
from boxexp.tables.filled import Filled
from boxexp.tables.rendering import as_html, as_markdown, markdown_text, write_grid
from boxexp.tables.reproduction_table import SMOKE, as_grid, as_records

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 74rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.6rem } a { color: #1b5fb8; text-decoration: none } a:hover { text-decoration: underline }
.wide { overflow-x: auto } img { max-width: 100% } li { font-size: 13.5px; margin: .2rem 0; overflow-wrap: anywhere }
table { border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums }
th, td { padding: .1rem .6rem; white-space: nowrap } th { text-align: left } td { text-align: right }
thead td { font-weight: 600 } th + th, .more { font-weight: 400; font-size: 13px; color: #566074 }
.first > * { border-top: 1px solid #d3d8e0; padding-top: .35rem }
.warning { background: #fdeccd; padding: .6rem 1rem; font-weight: 600 }
"""
_LATEX = "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{booktabs,graphicx}\n"


def write_report(tables: dict[str, Filled], budget: str, out: Path) -> None:
    about = f"Made by boxexp {__version__} at the {budget} budget. Each measured figure links to its runs."
    warnings = [SMOKE] * (budget == "smoke")
    if failed := [filled.table.title for filled in tables.values() if filled.failed]:
        warnings.append(f"Some cells failed, in: {'; '.join(failed)}.")
    page, markdown, latex = [], [f"# Reproduction\n\n{about}\n", *(f"**{markdown_text(w)}**\n" for w in warnings)], []
    for name, filled in tables.items():
        write_grid(grid := as_grid(filled), out / name, as_records(filled))
        title, picture = html.escape(grid.title), out / f"{name}.png"
        page.append(f'<h2 id="{name}">{title}</h2>')
        markdown.append(f"## {markdown_text(grid.title)}\n")
        if draw_figure(filled, picture):
            page.append(
                f'<img alt="{title}" src="data:image/png;base64,{base64.b64encode(picture.read_bytes()).decode()}">'
            )
            markdown.append(f"![{markdown_text(grid.title)}]({picture.name})\n")
            latex.append(f"\\noindent\\includegraphics[width=\\linewidth]{{{picture.name}}}")
        page.append(as_html(grid))
        markdown.append(as_markdown(grid))
        latex.append(f"\\input{{{name}.tex}}\\clearpage")

    contents = "".join(f'<li><a href="#{name}">{html.escape(one.table.title)}</a></li>' for name, one in tables.items())
    top = "".join(f'<p class="warning">{html.escape(warning)}</p>' for warning in warnings)
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><style>{_STYLE}</style>'
    start = f'<!doctype html><html lang="en">{head}<title>Reproduction</title><h1>Reproduction</h1><p>{about}</p>'
    write_text(out / "report.html", "\n".join([start, top, f"<ol>{contents}</ol>", *page]))
    write_text(out / "report.md", "\n".join(markdown))
    write_text(out / "report.tex", "\n".join([_LATEX + "\\begin{document}", *latex, "\\end{document}\n"]))
