"""The report: each table in each format, and all of them in one HTML page, one Markdown page and one LaTeX document."""

import base64
from pathlib import Path
from typing import NamedTuple

from boxexp.io.writing import write_text
from boxexp.reproduce.figures import draw_figure
from boxexp.reproduce.layout import as_grid, as_records, further_metrics
from boxexp.reproduce.results import TableResults
from boxexp.reproduce.spec import Table
from boxexp.reproduce.verdicts import Verdict, claim_verdict, table_verdict
from boxexp.runs.files import own_files
from boxexp.tables.grid import Grid
from boxexp.tables.rendering import as_csv, as_text, render
from boxexp.tables.wording import made_by

_REPORTS = ("report.html", "report.md", "report.tex")
_HOW_TABLES_ARE_JUDGED = (
    "A cell is comparable if its data and method are the paper's and it ran at full length. A table is reproduced if "
    "no figure is more than a point below the published one and every claim is supported."
)
_HOW_CLAIMS_ARE_JUDGED = (
    "A claim is supported if the 95% interval of the differences, paired by seed, is above zero in every column, and "
    "contradicted if it is below zero in a comparable one. The intervals are not corrected for their number."
)


class Section(NamedTuple):
    """All that the report says of one table."""

    name: str
    verdict: Verdict | None  # a user's table has none unless it reproduces a paper's
    grid: Grid
    claims: list[tuple[str, Verdict]]
    method: list[tuple[str, str]]
    further: Grid | None
    made_by: str
    picture: str | None  # NAME.png, in base 64


def _method(results: TableResults) -> list[tuple[str, str]]:
    table, done = results.table, results.all_runs()
    data = dict.fromkeys(run["summary"][0] for run in done if run["config"]["seed"] == done[0]["config"]["seed"])
    lines = {
        "Method": table.protocol,
        "Departures from the paper": " ".join(table.departures),
        "Data": " ".join(data),
        "Published figures": table.source,
        "Runs": f"They had the {results.budget} budget. {made_by(done)}" if done else "",
    }
    return [(topic, text) for topic, text in lines.items() if text]


def _section(name: str, results: TableResults) -> Section:
    claims = [
        (claim.says, claim_verdict(results, claim)) for claim in results.table.claims if results.budget != "smoke"
    ]
    drawn = draw_figure(results, path := results.out / f"{name}.png")
    picture = base64.b64encode(path.read_bytes()).decode() if drawn else None
    about = _method(results), further_metrics(results), made_by(results.all_runs())
    return Section(name, table_verdict(results), as_grid(results), claims, *about, picture)


def report_files(tables: dict[str, Table]) -> list[str]:
    """The names of all that `write_report` writes."""
    each = [f"{name}{suffix}" for name in tables for suffix in (".md", ".tex", ".csv")]
    return [*_REPORTS, *each, *(f"{name}.png" for name, table in tables.items() if table.figure)]


def write_report(tables: dict[str, TableResults], budget: str, out: Path) -> str:
    """Gives its tables and verdicts as text, with the summary last, where a terminal leaves it in view."""
    with own_files(out, report_files({name: results.table for name, results in tables.items()})):
        sections = [_section(name, results) for name, results in tables.items()]
        for section, results in zip(sections, tables.values(), strict=True):
            write_text(out / f"{section.name}.md", render("section.md", section=section))
            write_text(out / f"{section.name}.tex", render("table.tex", **section._asdict()))
            write_text(out / f"{section.name}.csv", as_csv(as_records(results)))
        judged = [one for one in sections if one.verdict]
        heading = f"{'Reproduction' if judged else 'Results'} at the {budget} budget"
        how = [_HOW_TABLES_ARE_JUDGED] if judged else []
        how += [_HOW_CLAIMS_ARE_JUDGED] if judged or any(one.claims for one in sections) else []
        for name in _REPORTS:
            write_text(out / name, render(name, sections=sections, heading=heading, how_judged=" ".join(how)))
    texts = [as_text(one.grid, [f'"{says}" {verdict}' for says, verdict in one.claims]) for one in sections]
    return "\n\n".join([*texts, "\n".join(f"{one.name}: {one.verdict}" for one in judged)]).rstrip()
