"""What a report says of runs whose figures are given here."""

import csv
import re
import shutil
import subprocess

import pytest

from boxexp.reproduce.layout import as_grid
from boxexp.reproduce.report import write_report
from boxexp.reproduce.results import TableResults
from boxexp.reproduce.spec import Claim, Row, Rule, Table, table_file
from boxexp.reproduce.verdicts import claim_verdict, table_verdict

COLUMNS = {name: [f"share={name}"] for name in ("0%", "10%", "25%", "50%")}
CONES = [[40, 41, 42]] * 4
CLAIM = Claim("Boxes beat cones.", "Boxes", ["Cones"])


def result(figure, seed, size, data, higher):
    return {
        "metrics": {"test/f1": figure / 100},
        "scales": {"test/f1": {"unit": "fraction", "higher_is_better": higher}},
        "config": {"seed": seed},
        "data": data,
        "summary": ["Some data."],
        "parameters_per_node": size,
        "versions": {"boxexp": "1.0"},
        "source": {"commit": "0123456789abcdef"},
    }


@pytest.fixture
def fill(tmp_path):
    """`leads` are those of the boxes over the cones, for each column and seed."""

    def make(leads, published=(), budget="laptop", data=None, higher=True, **more):
        rows = [Row("Boxes", ["geometry=box"], [*published]), Row("Cones", ["geometry=poincare"])]
        table = Table("Mine", "test/f1", rows, COLUMNS, seeds=[*range(len(leads[0]))], claims=[CLAIM], **more)
        outcomes = {}
        for (row, column), cell in table.cells(budget).items():
            place, is_box = list(COLUMNS).index(column), row == "Boxes"
            for seed in cell.seeds:
                figure = CONES[place][seed] + is_box * leads[place][seed]
                outcomes[cell.run_folder(seed)] = result(figure, seed, 10 if is_box else 5, data or {}, higher)
        return TableResults(table, budget, outcomes, tmp_path)

    return make


AHEAD, MIXED = [[2, 2.1, 1.9]] * 4, [[26.5, 26.6, 26.7], [-2.1] * 3, [-1.7] * 3, [-1.3, -1.4, -1.5]]
SHORTENED = {"rules": [Rule(note="Shortened.")]}


@pytest.mark.parametrize(
    ("leads", "more", "said"),
    [
        (AHEAD, {}, "Supported. Boxes led by 2.0 points in every column."),
        (AHEAD, {"higher": False}, "Contradicted. Boxes trailed by 2.0 points in every column."),
        (
            MIXED,
            {},
            "Contradicted. Boxes led by 26.6 points at 0%, and trailed by 1.4 to 2.1 in the other three columns.",
        ),
        (MIXED, SHORTENED, "Not decided.*cannot refute the claim."),
        (MIXED, {"rules": [Rule(["share=0%"], note="Shortened.")]}, "Contradicted"),
        (AHEAD, SHORTENED, "Supported.*not comparable."),
        ([[5]] * 4, {}, "Not decided.*with one seed"),
        # With three seeds the interval is 4.303 standard errors, so ± 2.484 here. Unpaired, it would be far wider.
        ([[1.49, 2.49, 3.49]] * 4, {}, "Supported"),
        ([[1.48, 2.48, 3.48]] * 4, {}, "Not decided.*within the noise"),
        ([[0, 0, 0]] * 4, {}, "Not decided"),
    ],
)
def test_a_claim_is_judged_by_its_paired_interval(fill, leads, more, said):
    assert re.match(said, str(claim_verdict(fill(leads, **more), CLAIM)))


CAVEAT = {"data": {"caveat": "Another file."}}


@pytest.mark.parametrize(
    ("published", "more", "said", "difference"),
    [
        (43.9, {}, "Reproduced. Our four figures differed from the published by -0.9 points. The claim is", -0.9),
        (44.1, {}, "Not reproduced. Our four figures fell short by 1.1 points.", -1.1),
        (40, {"higher": False, "caveat": "Our guess."}, "Not reproduced.*contradicted. Our guess.", 3),
        (44.1, SHORTENED, "Not comparable. Shortened.", None),
        (43, {"rules": [Rule(note="Harmless.", comparable=True)]}, "Reproduced", 0),
        (43, CAVEAT, "Not comparable. Another file.", None),
        (43, CAVEAT | {"tolerates": {"Another file.": "It was redrawn."}}, "Reproduced.*It was redrawn.", 0),
        (43, {"data": {"available": 5}, "published_on": {"available": 2000}}, ".*had 2,000 training pairs", None),
        (43, {"budget": "smoke"}, "Not comparable.*meaningless", None),
        (43, {"reproduces": False}, "None", 0),
    ],
)
def test_only_a_comparable_cell_differs_from_the_paper_or_decides_its_table(fill, published, more, said, difference):
    filled = fill(AHEAD, [published] * 4, **more)
    assert re.match(said, str(table_verdict(filled)))
    assert filled.difference(filled.rows["Boxes"], "0%") == pytest.approx(difference, abs=1e-9)
    assert ("diff." in as_grid(filled).header) == (difference is not None)


def test_a_table_whose_claim_is_not_decided_is_not_reproduced(fill):
    assert str(table_verdict(fill([[-1, 0, 1]] * 4, [41] * 4))).startswith("Not reproduced")


def test_only_a_built_in_table_speaks_of_ours(fill, tmp_path):
    filled = fill(AHEAD)
    filled.table.columns = {"": COLUMNS["0%"]}
    filled = TableResults(filled.table, "laptop", filled.outcomes, tmp_path)
    texts = [write_report({"mine": filled}, "laptop", tmp_path)]
    texts += [(tmp_path / name).read_text("utf-8") for name in ("mine.md", "report.md", "report.tex", "report.html")]
    assert not re.search(r"(?i)\bours\b|our own|reproduction", " ".join(texts))
    assert as_grid(filled).header[-1] == "Test F1"
    filled.table.file = table_file("ablation")
    assert (as_grid(filled).header[-1], table_verdict(filled).outcome) == ("ours", "Not a reproduction")


def test_a_table_is_fit_for_a_paper_and_names_its_commit(fill, tmp_path):
    write_report({"mine": fill(MIXED, [60, None, 40, 40])}, "laptop", tmp_path)
    latex, report = ((tmp_path / name).read_text("utf-8") for name in ("mine.tex", "report.md"))
    assert r"\caption{Mine. Test F1 in percent, the mean $\pm$ standard deviation of three seeds." in latex
    assert r"\label{tab:mine}" in latex
    assert r"Boxes & 10 & {\boldmath\textbf{67.6 $\pm$ 1.1}} & 60.0 & +7.6 & 38.9 $\pm$ 1.0 & " in latex
    assert r"Cones & 5 & 41.0 $\pm$ 1.0 &  &  & {\boldmath\textbf{41.0 $\pm$ 1.0}} & " in latex
    assert report.index("**Not reproduced.**") < report.index("| Boxes") < report.index("Methods and notes")
    notes = next(csv.DictReader((tmp_path / "mine.csv").open()))["notes"]
    assert all("boxexp 1.0 at commit 0123456." in text for text in (latex, report, notes))
    if not shutil.which("pdflatex"):
        pytest.skip("the rest needs pdflatex")
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{mine}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)
