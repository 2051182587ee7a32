"""Synonyms and labels in other languages: from each format, into a run, and back out by a query."""

import json
from pathlib import Path

import pytest

import boxexp
from boxexp.embeddings.names import Names
from boxexp.errors import UserError
from boxexp.tasks.placement.taxonomy import Taxonomy

pytest.importorskip("rdflib")

PREFIXES = """@prefix : <e:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .
"""
SAW = {"id": "e:2", "lbl": "saw", "meta": {"synonyms": [{"val": "cutter"}, {"val": "blade, toothed"}]}}
THESAURUS = f"""{PREFIXES}
:1 skos:prefLabel "tool"@en, "Werkzeug"@de .
:2 skos:broader :1; skos:prefLabel "saw"@en, "Säge"@de-AT, "scie"@fr; skos:definition "It cuts."@en, "Sie sägt."@de .
:3 skos:broader :1; skos:prefLabel "drill"@en ."""
TOOLS = """id,name,name_de,synonyms,parent
1,tool,Werkzeug,,
2,saw,Säge,cutter|tool|3|Bohrer|sabre saw,1
3,drill,Bohrer,cutter,1
"""


@pytest.mark.parametrize(
    "content",
    [
        '[Term]\nid: e:2\nname: saw\nis_a: e:1\nsynonym: "cutter" EXACT []\nbroad_synonym: "blade, toothed" []\n',
        f'{PREFIXES}:2 skos:broader :1; rdfs:label "saw"; skos:altLabel "cutter"; skos:hiddenLabel "blade, toothed" .',
        f'{PREFIXES}:2 rdfs:subClassOf :1; rdfs:label "saw"; obo:hasExactSynonym "cutter", "blade, toothed"@en .',
        f'{PREFIXES}:2 skos:broader :1; rdfs:label "saw"; xl:altLabel [xl:literalForm "cutter", "blade, toothed"] .',
        json.dumps({"graphs": [{"nodes": [SAW], "edges": [{"sub": "e:2", "pred": "is_a", "obj": "e:1"}]}]}),
        'id,name,Alt labels,parent\ne:2,saw,"cutter; blade, toothed; saw",e:1\ne:1,,,\n',
        '{"id": "e:1", "children": [{"id": "e:2", "name": "saw", "aliases": ["cutter", "blade, toothed"]}]}',
    ],
    ids=range(7),
)
def test_each_format_keeps_them(read, content):
    assert {name: set(texts) for name, texts in read(content).graph.synonyms.items()} == {
        "e:2": {"cutter", "blade, toothed"}
    }


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('path,synonyms\nA > B,"x, y"\n', {}),
        ("L1,L2,Auch\nA,B,x|y\n", {"synonyms": "Auch"}),
        ("code,title,aka\n1,A,\n11,B,x;y\n", {"code": 1}),
    ],
)
def test_each_layout_keeps_them(read, content, options):
    result = read(content, **options)
    assert result.graph.synonyms == {result.names[1]: ["x", "y"]}


def test_ncbi_names_and_merged_ids(read, write):
    names = [("a|b", "scientific name"), ("dog", "common name"), ("Linnaeus, 1758", "authority")]
    write("".join(f"9\t|\t{name}\t|\t\t|\t{kind}\t|\n" for name, kind in names), "names.dmp")
    write("7\t|\t8\t|\n8\t|\t9\t|\n5\t|\t404\t|\n", "merged.dmp")
    result = read("1\t|\t1\t|\n9\t|\t1\t|\n10\t|\t8\t|\n")
    assert (result.pairs, result.labels, result.graph.synonyms) == ("10<9 9<1", {"9": "a|b"}, {"9": ["dog"]})
    assert result.graph.codes == {"7": "9", "8": "9"}


def test_the_language_chooses_what_is_shown_and_all_find_a_node(read, refusal):
    assert [*read(THESAURUS).labels.values()] == ["tool", "saw", "drill"]
    graph = read(THESAURUS, language="DE").graph
    assert ([*graph.labels.values()], graph.definitions) == (["Werkzeug", "Säge", "drill"], {"e:2": "Sie sägt."})
    assert {Names.of(graph).find(text) for text in ("saw", "Säge", "scie")} == {1}
    assert "one of de, de-at, en, fr" in refusal(THESAURUS, language="it")


def test_accents_in_a_title_do_not_count(read):
    graph = read("Id;Libellé;Définition;Parent\n1;outil;Il sert.;\n2;scie;Elle scie.;1\n", label="libelle").graph
    assert (graph.labels["2"], graph.definitions["2"]) == ("scie", "Elle scie.")


@pytest.mark.parametrize("titles", ["label_de,label_en", "Name (de),Name (en)", "DE,EN"])
def test_a_column_for_each_language(read, titles):
    content = f"code,{titles},parent\n1,Werkzeug,tool,\n2,Säge,saw,1\n"
    assert read(content, language="de").labels == {"1": "Werkzeug", "2": "Säge"}
    assert read(content, language="en").labels == {"1": "tool", "2": "saw"}
    assert Names.of(read(content).graph).find("Säge") == Names.of(read(content).graph).find("saw") == 1


def test_a_run_keeps_them_and_an_id_or_a_label_wins(write, tmp_path):
    stored = boxexp.load(Path(__file__).with_name("run-with-synonyms"))
    for model in stored, boxexp.embed(write(TOOLS), tmp_path / "run"):
        found = [model.index.ids[model.index.find(text)] for text in ("sabre saw", "Säge", "tool", "3", "Bohrer")]
        assert found == ["2", "2", "1", "3", "3"]
        with pytest.raises(UserError, match=r"2 nodes have the synonym 'cutter'.*'2' \(saw\), '3' \(drill\)"):
            model.ancestors("cutter")
        assert model.ancestors("Sabre Saw") == model.ancestors("2")


def test_placement_finds_by_the_same_rules(read):
    taxonomy = Taxonomy(read(TOOLS).graph)
    found = [taxonomy.find(text) for text in ("Sabre Saw", "tool", "3", "bohrer", "cutter", "axe")]
    assert found == [[1], [0], [2], [2], [1, 2], []]
    assert [taxonomy.describe(text) for text in ("cutter", "Saw")] == ["cutter = saw or drill", "Saw"]


def test_they_do_not_change_the_fingerprint_of_the_data(read):
    graph = read(TOOLS).graph
    assert graph.fingerprint(graph.edges) == "e71894cbd8ff0e32"  # as release 0.2 gave it


def test_an_id_on_several_paths_lists_them(read):
    with pytest.raises(UserError, match=r"'A > B' \(B\), 'A > C'"):
        Names.of(read("id,path\n7,A > B\n7,A > C\n").graph).find("7")
