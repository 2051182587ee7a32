"""`boxexp apply`."""

import csv
from pathlib import Path

import openpyxl
import pytest
import rdflib
from rdflib.compare import graph_diff

from boxexp.hierarchy.readers import read_graph
from boxexp.hierarchy.writers.review import checksum

TABLE = "id,name,definition,parent_id,owner\r\n001,food,,,Ann\r\n002,bread,baked,001,Bo\r\n007,tea,brewed,001,Cy"
OBO = """format-version: 1.2
remark: kept

[Term]
id: X:0001
name: food
namespace: pantry
xref: Y:1 {source="z"}

[Term]
id: X:0002
name: bread
namespace: pantry
is_a: X:0001 ! food

[Term]
id: X:0003
name: obsolete cake
is_obsolete: true

[Typedef]
id: part_of
"""
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
# a comment
:c1 a skos:Concept ; skos:prefLabel "food"@de ; skos:topConceptOf :scheme ; skos:narrower :c2 ; :note [ :by "Ann" ] .
:c2 a skos:Concept ; skos:prefLabel "bread"@de ; skos:inScheme :scheme ; skos:broader :c1 .
:c3 a skos:Collection ."""


@pytest.fixture
def apply(boxexp_says):
    """Applies rows of (term, parent, ...) to a file, and writes next.*. A row is accepted unless it says otherwise."""

    def apply(name, *rows, flags=(), header=("term", "parent", "decision", "definition", "path", "Owner")):
        with Path("review.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *(row if len(row) > 2 else (*row, "accept") for row in rows)])
        said = boxexp_says("apply", name, "review.csv", "--out", out := Path(name).with_stem("next"), *flags)
        assert out.exists() == (said.error is None)
        said.data = out.read_bytes() if out.exists() else None
        if said.error is None:
            again = out.with_stem("again")
            assert boxexp_says("apply", out, "review.csv", "--out", again, *flags).error is None
            assert again.read_bytes() == said.data
        return said

    return apply


def test_a_table_keeps_its_bytes_and_gets_rows_in_its_style(apply, write):
    said = apply(
        write("food.csv", TABLE),
        ("toast", "Rye, dark"),
        ("Rye, dark", "bread", " Accept", 'a "sour"\nloaf', "", "Di"),
        ("Rye, dark", "007", "reject"),
        ("chai", "007", ""),
    )
    new = '\r\n008,"Rye, dark","a ""sour""\r\nloaf",002,Di\r\n009,toast,,008,\r\n'
    assert said.data == (TABLE + new).encode()
    assert "New nodes: 2." in said.err


@pytest.mark.parametrize(
    ("text", "flags", "new"),
    [
        ("child\tparent\nbread\tfood\ntea\tfood\n", "", "rye\tbread\n"),
        ("0\tbread\tfood\n1\ttea\tfood\n2\troll\tbread\n", "", "3\trye\tbread\n"),
        ("id;name;parent\nc-food;food;\nc-bread;bread;c-food\nc-iced-tea;iced tea;c-food\n", "", "c-rye;rye;c-bread\n"),
        ("id,name,parent\n1,food,\n1.9,bread,1\n1.9.9,roll,1.9\n", "", "1.9.10,rye,1.9\n"),
        (
            "id,parent,name,Tier 1,Tier 2,Tier 3\n5,,food,food,,\n8,5,bread,food,bread,\n",
            "",
            "9,8,rye,food,bread,rye\n",
        ),
        ("id,name,parent_id,parent_name\n5,food,,\n8,bread,5,food\n", "", "9,rye,8,bread\n"),
        ("bread\tis_a\tfood\ntea\tis_a\tfood\ntea\tneeds\twater\n", "--relation is_a", "rye\tis_a\tbread\n"),
        ("food\nfood > bread\nfood > tea\n", "", "food > bread > rye\n"),
        ("# v1\n1 - food\n32 - food > bread\n4 - food > tea\n", "", "33 - food > bread > rye\n"),
        ("1 food\n1.1 bread\n1.2 tea\n1.1.1 roll\n", "", "1.1.2 rye\n"),
        ("id\tpath\n1\tfood\n2\tfood > bread\n", "", "3\tfood > bread > rye\n"),
        ("Level 1,Level 2,Level 3\nfood,bread,roll\nfood,tea,\n", "", "food,bread,rye\n"),
        ("taxid,Level 1,Level 2,Level 3\n7,food,bread,roll\n8,food,tea,\n", "", ",food,bread,rye\n"),
        ("code,title\n01,food\n0101,bread\n0102,tea\n010101,roll\n", "--code 1", "010102,rye\n"),
    ],
)
def test_each_layout_grows_in_its_own_way(apply, write, text, flags, new):
    said = apply(write("food.txt", text), ("rye", "bread"), flags=flags.split())
    assert (said.error, said.data) == (None, (text + new).encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_new_rows_have_the_files_encoding(apply, write, encoding):
    text = "child,parent\ncrêpe,food\ncafé,food\n"
    said = apply(write("food.csv", text.encode(encoding)), ("thé", "café"), flags=["--encoding", encoding])
    assert said.data == f"{text}thé,café\n".encode(encoding)


def test_a_term_may_have_two_parents_and_a_node_may_gain_one(apply, write):
    assert apply(write("a.csv", TABLE), ("bun", "002"), ("bun", "tea")).data.endswith(
        b"008,bun,,002,\r\n008,bun,,007,\r\n"
    )
    listed = "id,name,parent\n1,food,\n2,bread,1\n3,tea,1\n4,bun,2|3\n"
    assert apply(write("b.csv", listed), ("rusk", "2"), ("rusk", "3")).data.endswith(b"5,rusk,2|3\n")
    assert apply(write("c.csv", "child,parent\nbun,food\ntea,food\n"), ("Bun", "tea")).data.endswith(b"\nbun,tea\n")


def test_ids_that_a_spreadsheet_took_for_numbers_are_recovered_or_refused(apply, write):
    codes = write("codes.csv", "id,name,parent\n1,food,\n1.1,bread,1\n1.10,tea,1\n")
    assert "the parent 1.1 may be 1.10" in apply(codes, ("chai", "1.1", "accept", "", "food > tea")).error
    assert apply(write("food.csv", TABLE), ("chai", "7", "accept", "", "food > tea")).data.endswith(b"chai,,007,\r\n")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (
            [("rye", "bread"), ("chai", "tee")],
            "line 3: the parent 'tee' is no node, and no accepted term. Did you mean",
        ),
        ([("rye", "bread"), ("chai", "tea", "yes")], "line 3: 'yes' is no decision"),
        ([("rye", "loaf"), ("loaf", "rye")], "make a cycle"),
        ([("rye", "rye")], "make a cycle"),
        ([("food", "bread")], "would lie under itself"),
        ([("rye", "loaf"), ("loaf", "bread", "reject")], "'loaf' is no node"),
        ([("rye", "")], "has no parent"),
        ([("tea", "bread"), ("chai", "tea")], "may be any of '007', '008'"),
        ([("'=HYPERLINK(1)", "bread")], "would run '=HYPERLINK(1)' as a formula"),
    ],
)
def test_a_faulty_review_writes_nothing(apply, write, rows, words):
    assert words in apply(write("food.csv", TABLE), *rows).error


PLACED = "term", "parent", "decision", "definition", "path", "checksum"
BREAD = checksum("002", "food > bread", "")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("2", "food>Tea", BREAD), "007"),
        (("007", "food > bread", BREAD), "007"),
        (("tea", "food > bread", ""), "007"),
        (("002", "food > tee", BREAD), "line 2: the parent 'food > tee' is no node"),
        (("001", "food > tea", BREAD), "line 2: the parent '001' is 'food', but the path is"),
        (("007", "food > bread", ""), "007"),
    ],
)
def test_whichever_of_parent_and_path_was_corrected_counts(apply, write, cells, expected):
    said = apply(write("food.csv", TABLE), ("chai", cells[0], "accept", "", *cells[1:]), header=PLACED)
    assert expected in (said.error or said.data.decode().splitlines()[-1])


@pytest.mark.parametrize(
    ("definitions", "placed_with", "expected"),
    [
        (("", "sweet"), "aa", "008,bun,sweet,002,\r\n008,bun,sweet,007,"),
        (("sweet", "hair"), "ab", "008,bun,sweet,002,\r\n009,bun,hair,007,"),
        (("sweet", "sugary"), "aa", "line 3: 'bun' has another definition in review.csv, line 2"),
    ],
)
def test_only_homonyms_become_two_nodes(apply, write, definitions, placed_with, expected):
    cells = zip(("002", "007"), definitions, placed_with, strict=True)
    rows = [("bun", parent, "accept", text, "", checksum(parent, "", first)) for parent, text, first in cells]
    said = apply(write("food.csv", TABLE), *rows, header=PLACED)
    assert expected in (said.error or said.data.decode())


def test_a_duplicate_is_named_and_never_goes_under_its_twin(apply, write):
    table, header = write("food.csv", TABLE), ("term", "parent", "decision", "status", "duplicate_of")
    assert "would lie under it" in apply(table, ("teas", "007", "accept", "duplicate", "7"), header=header).error
    rows = ("teas", "001", "accept", "duplicate", "007"), ("chai", "007", "accept", "duplicate", "007")
    assert "duplicates: 'teas' (of 'tea'), 'chai' (of 'tea')." in apply(table, *rows, header=header).err


@pytest.mark.parametrize(
    ("text", "given", "written", "reason"),
    [
        (TABLE, "008", "009,roll,,002,\r\n008,rye", None),
        (TABLE, "7", "009,rye", "they are taken"),
        (OBO, "X:0900", "id: X:0900", None),
        (OBO, "900", "id: X:0005", "lack the form"),
        ("id\tpath\n1\tfood\n2\tfood > bread\n", "900", "900\tfood > bread > rye", None),
        ("child,parent\nbread,food\ntea,food\n", "900", "rye,bread", "no column for ids"),
    ],
)
def test_the_terms_ids_are_used_or_it_is_said_why_not(apply, write, text, given, written, reason):
    rows = ("roll", "bread", "accept", ""), ("rye", "bread", "accept", given)
    said = apply(write("food.obo" if text == OBO else "food.txt", text), *rows, header=(*PLACED[:3], "ID"))
    assert written in said.data.decode()
    assert reason in said.err if reason else "not used" not in said.err


def test_definitions_under_another_title_are_not_lost(apply, write):
    row = "rye", "bread", "accept", "a sour loaf"
    assert "'Comment' is taken for" in apply(write("food.csv", TABLE), row, header=(*PLACED[:3], "Comment")).err
    for table in TABLE, TABLE.replace("definition", "Définition"):
        assert b"008,rye,a sour loaf,002" in apply(write("a.csv", table), row, header=(*PLACED[:3], "Définition")).data


def test_a_review_that_was_sorted_with_its_header_is_refused(apply, write):
    header = "term", "parent", "decision"
    assert "this is a header" in apply(write("food.csv", TABLE), header, header=("rye", "bread", "accept")).error


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.json", '{"food": {"bread": {}, "tea": {}}}', [("rye", "bread")]),
        ("a.txt", "- food\n  - bread\n  - tea\n", [("rye", "bread")]),
        ("a.txt", "food > bread\nfood > tea\n", [("rye", "bread"), ("rye", "tea")]),
        ("a.txt", "food > bread\nfood > tea\n", [("rye > oats", "bread")]),
        ("a.csv", "Level 1,Level 2\nfood,bread\nfood,tea\n", [("rye", "bread")]),
    ],
)
def test_what_a_format_cannot_keep_names_convert(apply, write, name, text, rows):
    assert "boxexp convert" in apply(write(name, text), *rows).error


def test_no_input_is_replaced_and_the_format_stays(apply, boxexp_says, write):
    apply(write("food.csv", TABLE), ("rye", "bread"))
    for out, words in ("food.csv", "is an input"), ("review.csv", "is an input"), ("food.ttl", "boxexp convert"):
        assert words in boxexp_says("apply", "food.csv", "review.csv", "--out", out).error
    assert Path("food.csv").read_bytes() == TABLE.encode()


@pytest.mark.parametrize("command", ["apply food.csv review.csv --out a.csv", "convert food.csv --out a.xlsx"])
def test_what_out_held_is_kept_unless_it_is_written_again(boxexp_says, write, command):
    write("food.csv", TABLE), write("review.csv", "term,parent,decision\nrye,bread,accept\n")
    for work in "my work", "more work":
        write(command.split()[-1], work)
        said = boxexp_says(*command.split())
    assert "is kept as a.old2." in said.err
    assert boxexp_says(*command.split()).error is None
    assert [path.read_text() for path in sorted(Path().glob("a.old*"))] == ["my work", "more work"]


def test_obo_gets_stanzas_after_its_last_term(apply, write):
    said = apply(write("food.obo", OBO), ("rye! {dark}", "bread", "accept", 'a "sour" loaf'))
    new = "[Term]\nid: X:0004\nname: rye\\! \\{dark\\}\nnamespace: pantry\n"
    new += 'def: "a \\"sour\\" loaf" []\nis_a: X:0002 ! bread\n\n'
    assert said.data.decode() == OBO.replace("[Typedef]", f"{new}[Typedef]")


@pytest.mark.parametrize(("name", "syntax"), [("a.ttl", "turtle"), ("a.rdf", "xml"), ("a.nt", "nt")])
def test_skos_keeps_every_statement_and_follows_the_files_habits(apply, write, name, syntax):
    old = rdflib.Graph().parse(data=TURTLE)
    text = TURTLE if syntax == "turtle" else old.serialize(format=syntax)
    said = apply(write(name, text), ("rye & <oats>", "bread", "accept", 'a "sour"\nloaf'))
    expected = """:c4 a skos:Concept ; skos:prefLabel "rye & <oats>"@de ; skos:definition "a \\"sour\\"\\nloaf"@de ;
        skos:inScheme :scheme ; skos:broader :c2 . :c2 skos:narrower :c4 ."""
    _, lost, added = graph_diff(old, rdflib.Graph().parse(data=said.data, format=syntax))
    assert (set(lost), set(added)) == (set(), set(rdflib.Graph().parse(data=TURTLE.split("\n")[0] + expected)))
    assert said.data.startswith(text.removesuffix("</rdf:RDF>\n").encode())


def test_owl_gets_a_class(apply, write):
    text = """@prefix : <http://example.org/#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :Food a <http://www.w3.org/2002/07/owl#Class> . :WhiteBread rdfs:subClassOf :Food ; rdfs:label "bread" ."""
    triples = rdflib.Graph().parse(data=apply(write("a.ttl", text), ("dark rye", "bread")).data)
    node, bread = rdflib.URIRef("http://example.org/#DarkRye"), rdflib.URIRef("http://example.org/#WhiteBread")
    assert set(triples.objects(node)) == {rdflib.OWL.Class, bread, rdflib.Literal("dark rye")}


def test_a_workbook_keeps_its_sheets_styles_and_types(apply):
    book = openpyxl.Workbook()
    for row in ("id", "name", "parent_id", "size"), (1, "food", None, "=LEN(B2)"), (2, "bread", 1, 5):
        book.active.append(row)
    book.active["B3"].font, book.active.auto_filter.ref = openpyxl.styles.Font(italic=True), "A1:D3"
    book.create_sheet("Notes")["A1"] = "kept"
    book.save("food.xlsx")
    assert apply("food.xlsx", ("=rye", "bread")).error is None
    new = openpyxl.load_workbook("next.xlsx")
    assert [*new.active.values] == [*book.active.values, (3, "=rye", 2, None)]
    assert (new["Notes"]["A1"].value, new.active["B4"].font.i, new.active.auto_filter.ref) == ("kept", True, "A1:D4")
    assert read_graph("next.xlsx").graph.labels["3"] == "=rye"

    Path("next.xlsx").unlink()
    chart = openpyxl.chart.BarChart()
    chart.add_data(openpyxl.chart.Reference(book.active, 1, 2, 1, 3))
    book.active.add_chart(chart, "F1")
    book.save("food.xlsx")
    assert "would lose a part" in apply("food.xlsx", ("rye", "bread")).error


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".txt", ".ttl"])
def test_a_converted_file_can_be_added_to(apply, boxexp_says, changes, write, suffix):
    boxexp_says("convert", write("food.obo", OBO), "--out", f"food{suffix}")
    assert apply(f"food{suffix}", ("rye", "X:0002")).error is None
    assert changes("food.obo", f"next{suffix}") == {"added": ["rye"]}


@pytest.mark.slow
def test_the_commands_of_files_import_no_torch(apply, write, python):
    apply(write("food.csv", TABLE), ("rye", "bread"))
    commands = (
        "apply food.csv review.csv --out b.csv",
        "convert b.csv --out b.ttl",
        "diff food.csv b.ttl",
        "inspect b.csv",
    )
    code = f"import sys, boxexp.cli.main as m; [m.main(c.split()) for c in {commands}]; print('torch' in sys.modules)"
    assert python("-c", code).endswith("False\n")
