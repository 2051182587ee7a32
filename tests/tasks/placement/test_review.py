"""The statuses of terms, and the sheet in which they are reviewed."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import boxexp
from boxexp.hierarchy.variants import Variants
from boxexp.tasks.placement.mixture import chances_in_mixture

FORMAT_1 = Path(__file__).parent / "format_1"
TERMS = 'Ticket,Term,Description,Status\n007,quiet bus,"The bus\nis quiet",open\n008,=park dogs,,open\n'


def are_variants(one, other):
    variants = Variants([one, other])
    return not set(variants.keys(one)).isdisjoint(variants.keys(other))


PAIRS = """Ice Cream=ice-creams|icecreams=ice cream|e-mail=Email|berry=BERRIES|cookie=cookies|bus=buses|leaf=leaves
    |glass=glasses|nebula=nebulae|nucleus=nuclei|spectrum=spectra|analysis=analyses|field mouse=field mice|ox=oxen
    |fireman=firemen|acids, fatty=fatty acid|Bars & Pubs=pub and bar|children's toy=childrens toys|TV=TVs"""


@pytest.mark.parametrize("pair", PAIRS.split("|"))
def test_variants(pair):
    assert are_variants(*pair.strip().split("="))


@pytest.mark.parametrize("pair", ["organ=organization", "C=C++", "C#=C++", "win=wines", "type 1-2=type 12", "1.5=15"])
def test_names_that_only_look_alike(pair):
    assert not are_variants(*pair.split("="))


def test_duplicates_name_their_node_or_the_earlier_term(train, few_terms):
    model = boxexp.load(train(*few_terms).folder)
    reviews = [*model.review(["PARK-DOGS", "dog, park", "buses", "quiet bus", "Quiet Buses", "n-cat"], top=2)]
    assert [one.duplicate_of for one in reviews] == ["n-park-dog", "n-park-dog", "n-bus", "", "quiet bus", "n-cat"]
    assert [one.status == "duplicate" for one in reviews] == [True, True, True, False, True, True]
    assert reviews[3].placements[0].parent == "n-bus"
    assert {len(one.placements) for one in reviews} == {2}


def test_a_stored_model_gives_statuses_too():
    model = boxexp.load(FORMAT_1)
    node = model._taxonomy.graph.names[3]
    assert next(model.review([model.label(node).upper()]))[:2] == ("duplicate", node)


@pytest.fixture
def place(boxexp_says, train, few_terms, tmp_path, monkeypatch):
    """Writes a review of `TERMS`, and gives the taxonomy."""
    monkeypatch.chdir(tmp_path)
    Path("terms.csv").write_text(TERMS)
    run = train(*few_terms)

    def place(out):
        assert boxexp_says("place", run.folder, "--terms", "terms.csv", "--top", 2, "--out", out).error is None
        return run.result["config"]["data"]["path"]

    return place


HEADER = "term parent rank score path status duplicate_of decision Description Ticket input_Status checksum"


def test_a_workbook_has_the_users_columns_as_text_and_a_list_of_decisions(place):
    place("review.xlsx")
    sheet = openpyxl.load_workbook("review.xlsx").active
    header, first, _, third, _ = sheet.values
    assert header == tuple(HEADER.split())
    assert (first[:3], first[7:-1]) == (("quiet bus", "n-bus", 1), (None, "The bus\nis quiet", "007", "open"))
    assert (third[0], sheet["A4"].data_type, sheet["B2"].number_format) == ("=park dogs", "s", "@")
    [rule] = sheet.data_validations.dataValidation
    assert (sheet.freeze_panes, rule.formula1, str(rule.sqref)) == ("A2", '"accept,reject"', "H2:H5")


def test_a_sorted_csv_is_applied_with_its_definitions(boxexp_says, place, train, few_terms):
    taxonomy = place("review.csv")
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    rows[0][header.index("decision")] = "accept"
    rows[1][header.index("decision")], rows[1][header.index("path")] = "accept", "animal > dog"
    with Path("review.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *sorted(rows)])
    assert boxexp_says("apply", taxonomy, "review.csv", "--out", "next.csv").error is None
    for parent in "n-bus", "n-dog":
        assert f'quiet-bus,quiet bus,"The bus\nis quiet",{parent}\n' in Path("next.csv").read_text()
    Path("terms.csv").write_text("Name;Comment\nquiet bus;a bus with no noise\n")
    assert "'Comment' is taken for" in boxexp_says("place", train(*few_terms).folder, "--terms", "terms.csv").err
    assert "holds decisions" in boxexp_says("place", train(*few_terms).folder, "cat", "--out", "review.csv").error


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_review_survives_a_spreadsheet_program(boxexp_says, place, tmp_path, suffix):
    place("review.xlsx")
    Path("old.csv").write_text("id,name,parent_id\n001,vehicle,\n007,bus,001\n")
    book = openpyxl.load_workbook("review.xlsx")
    for cell, text in {"B2": "007", "H2": "accept", "B4": "001", "H4": "reject"}.items():
        book.active[cell] = text
    book.save("review.xlsx")
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to"]
    subprocess.run([*command, suffix, "--outdir", "saved", "review.xlsx"], check=True)
    subprocess.run([*command, suffix, "--outdir", "twice", f"saved/review.{suffix}"], check=True)
    assert boxexp_says("apply", "old.csv", f"twice/review.{suffix}", "--out", "new.csv").error is None
    [added] = json.loads(boxexp_says("diff", "old.csv", "new.csv", "--json").out)["added"]
    assert added == {"id": "008", "label": "quiet bus", "parents": [{"id": "007", "label": "bus"}]}


@pytest.mark.parametrize("share", [0, 0.05, 0.2])
def test_the_audits_probabilities_find_the_share_of_wrong_edges(share):
    rng = np.random.default_rng(0)
    is_wrong = rng.random(4000) < share
    chances = chances_in_mixture(rng.normal(4 * is_wrong)[:, None], rng.normal(4, 1, (8000, 1)))
    assert chances.mean() == pytest.approx(share, abs=0.015)
    assert ((chances >= 0.5) != is_wrong).mean() < 0.025


@pytest.mark.slow
@pytest.mark.hub
def test_terms_of_another_field_are_unrelated_and_a_rewording_is_a_duplicate(train):
    model = boxexp.load(train("experiment=wordnet_placement", "data.subtree=beverage", "data.max_terms=200").folder)
    terms = {
        ("pulsar", "a rotating neutron star that emits beams of radiation"): "unrelated",
        ("mortgage", "a loan that is secured on a house"): "unrelated",
        ("plum wine", "a sweet wine made from fermented plums"): "new",
        ("expresso", "strong black coffee brewed by forcing hot water under pressure through finely ground beans"): (
            "duplicate"
        ),
    }
    assert [one.status for one in model.review(terms)] == [*terms.values()]


@pytest.mark.slow
def test_audit_finds_a_missing_second_parent_where_nodes_have_two(train, few_terms, taxonomy_rows, write_taxonomy):
    leaves = [row for row in taxonomy_rows if row[0].count("-") == 2]
    places = {(f"at-{place}", place, "Some old place", "n0") for place in (row[1].split()[0] for row in leaves)}
    seconds = [(*row[:3], f"at-{row[1].split()[0]}") for row in leaves if row[0] != "n-town-cat"]
    run = train(*few_terms, f"data.path={write_taxonomy([*taxonomy_rows, *sorted(places), *seconds])}")
    assert [one[:3] for one in boxexp.load(run.folder).audit()] == [("missing", "n-town-cat", "at-town")]
