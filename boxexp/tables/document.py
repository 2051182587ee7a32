"""The report: each table in each format, and all of them in one HTML page, one Markdown page and one LaTeX document."""

import base64
from pathlib import Path
from typing import NamedTuple

from boxexp.io.writing import write_text
from boxexp.runs.files import own_files
from boxexp.tables.claims import Verdict, judge
from boxexp.tables.declared import Table
from boxexp.tables.figures import draw_figure
from boxexp.tables.filled import Filled
from boxexp.tables.grid import Grid
from boxexp.tables.records import as_records
from boxexp.tables.rendering import as_csv, as_text, render
from boxexp.tables.reproduction_table import as_grid, further_metrics
from boxexp.tables.standing import standing
from boxexp.tables.wording import made_by

_REPORTS = ("report.html", "report.md", "report.tex")
_HOW_JUDGED = (
    "A cell is comparable if its data and protocol are the paper's and it ran at full length. A table is reproduced if "
    "no figure is more than a point below the published one and every claim is supported. A claim is supported if the "
    "95% interval of the differences, paired by seed, is above zero in every column, and contradicted if it is below "
    "zero in a comparable one. The intervals are not corrected for their number."
)


class Section(NamedTuple):
    """All that the report says of one table."""

    name: str
    standing: Verdict
    grid: Grid
    claims: list[tuple[str, Verdict]]
    method: list[tuple[str, str]]
    further: Grid | None
    made_by: str
    picture: str | None  # NAME.png, in base 64


def _method(filled: Filled) -> list[tuple[str, str]]:
    table, done = filled.table, filled.all_runs()
    data = dict.fromkeys(run["summary"][0] for run in done if run["config"]["seed"] == done[0]["config"]["seed"])
    lines = {
        "Protocol": table.protocol,
        "Departures from the paper": " ".join(table.departures),
        "Data": " ".join(data),
        "Published figures": table.source,
        "Runs": f"They had the {filled.budget} budget. {made_by(done)}" * bool(done),
    }
    return [(topic, text) for topic, text in lines.items() if text]


def _section(name: str, filled: Filled) -> Section:
    claims = [(claim.says, judge(filled, claim)) for claim in filled.table.claims if filled.budget != "smoke"]
    drawn = draw_figure(filled, path := filled.out / f"{name}.png")
    picture = base64.b64encode(path.read_bytes()).decode() if drawn else None
    about = _method(filled), further_metrics(filled), made_by(filled.all_runs())
    return Section(name, standing(filled), as_grid(filled), claims, *about, picture)


def report_files(tables: dict[str, Table]) -> list[str]:
    """The names of all that `write_report` writes."""
    each = [f"{name}{suffix}" for name in tables for suffix in (".md", ".tex", ".csv")]
    return [*_REPORTS, *each, *(f"{name}.png" for name, table in tables.items() if table.figure)]


def write_report(tables: dict[str, Filled], budget: str, out: Path) -> str:
    """Gives its tables and verdicts as text, with the summary last, where a terminal leaves it in view."""
    with own_files(out, report_files({name: filled.table for name, filled in tables.items()})):
        sections = [_section(name, filled) for name, filled in tables.items()]
        for section, filled in zip(sections, tables.values(), strict=True):
            write_text(out / f"{section.name}.md", render("section.md", section=section))
            write_text(out / f"{section.name}.tex", render("table.tex", **section._asdict()))
            write_text(out / f"{section.name}.csv", as_csv(as_records(filled)))
        for name in _REPORTS:
            write_text(out / name, render(name, sections=sections, budget=budget, how_judged=_HOW_JUDGED))
    texts = [as_text(one.grid, [f'"{says}" {verdict}' for says, verdict in one.claims]) for one in sections]
    return "\n\n".join([*texts, "\n".join(f"{one.name}: {one.standing}" for one in sections)])
