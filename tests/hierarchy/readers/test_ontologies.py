import os
import subprocess
import sys

import networkx
import pytest

pytest.importorskip("rdflib")

OBO = """format-version: 1.2
import: http://example.invalid/more.obo

[Term]
id: X:1
name: animal

[Term]
id: X:2
name: dog\\! ! a comment
is_a: X:1 {source="a"} ! animal

[Term]
id: X:3
relationship: part_of  X:2 ! dog
is_a: X:4

[Term]
id: X:4
is_obsolete: true
is_a: X:1

[Typedef]
id: part_of
is_a: overlaps
"""
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <e:> .
:dog skos:broader :animal ; skos:prefLabel "Hund"@de, "dog"@en-GB ; rdfs:label "canine" .
:animal skos:narrower :dog, :cat ; rdfs:subClassOf owl:Thing .
:pug rdfs:subClassOf :dog, [ a owl:Restriction ] .
:rock a owl:Class .
:dodo a skos:Concept ; owl:deprecated true ; skos:broader :animal .
:self owl:imports <http://example.invalid/more.ttl> .
"""
RDF = """<?xml version="1.0" encoding="{encoding}"?>
{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2000/01/rdf-schema#">
<s:Class rdf:about="#dog"><s:label>{label}</s:label><s:subClassOf rdf:resource="#animal"/></s:Class>
</rdf:RDF>
"""


def rdf(label="café", doctype="", encoding="UTF-8"):
    return RDF.format(label=label, doctype=doctype, encoding=encoding)


def graphml(graph):
    return "\n".join(networkx.generate_graphml(graph))


@pytest.mark.parametrize("content", [OBO, OBO.replace("\n\n", "\n"), OBO.replace("\n", " \r\n\r\n  ")])
def test_obo(read, content):
    result = read(content)
    assert (result.names, result.edges) == (["X:1", "X:2", "X:3"], {("X:2", "X:1")})
    assert result.labels == {"X:1": "animal", "X:2": "dog!"}
    assert "part_of (1)" in result.warnings
    assert "Obsolete terms left out: 1" in result.warnings


def test_obo_follows_other_relations_if_asked(read):
    assert read(OBO, parent="is_a+part_of").edges == {("X:2", "X:1"), ("X:3", "X:2")}


def test_an_obo_value_may_run_over_lines(read):
    content = OBO.replace(
        "name: animal", 'name: ani\\\nmal\ndef: "It runs \\\nis_a: X:2" []\ncomment: a backslash, \\\\'
    )
    assert (read(content).labels, read(content).edges) == (read(OBO).labels, read(OBO).edges)


def test_bad_obo_is_refused(refusal):
    assert "line 4: this [Term] has no id" in refusal(OBO.replace("id: X:1\n", ""))
    assert "line 6: expected" in refusal(OBO.replace("name: animal", "name animal"))
    assert "line 16" in refusal(OBO.replace("is_a: X:4", "is_a:"))
    assert "one of is_a, part_of" in refusal(OBO, parent="has_part")
    assert "no use for --header" in refusal(OBO, header=True)


def test_turtle(read):
    result = read(TURTLE)
    assert result.names == ["e:animal", "e:cat", "e:dog", "e:pug", "e:rock"]
    assert result.edges == {("e:dog", "e:animal"), ("e:cat", "e:animal"), ("e:pug", "e:dog")}
    assert (result.labels["e:dog"], result.labels["e:cat"]) == ("dog", "cat")
    assert all(word in result.warnings for word in ["e:dodo", "Imports not followed", "restriction"])
    assert "Repeated" not in result.warnings


@pytest.mark.parametrize(
    "content",
    [
        rdf(),
        "\n" + rdf(),
        rdf().encode("utf-16"),
        rdf(encoding="macroman").encode("macroman"),
        rdf("&b;é", '<!DOCTYPE rdf:RDF [<!ENTITY a "ca"> <!ENTITY b "&a;f">]>'),
        rdf(doctype='<!DOCTYPE rdf:RDF SYSTEM "http://example.invalid/a.dtd">'),
    ],
)
def test_rdf_xml(read, content):
    result = read(content)
    assert (result.edges, result.labels["#dog"]) == ({("#dog", "#animal")}, "café")


@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e9 SYSTEM "http://example.invalid/a">',
        '<!ENTITY % p SYSTEM "other.dtd"> %p;',
        '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)),
        f'<!ENTITY e9 "{"a" * 999}">',
        '<!ATTLIST node a CDATA "b">',
    ],
)
def test_xml_may_not_fetch_or_explode(refusal, declarations):
    doctype, uses = f"<!DOCTYPE r [{declarations}]>", "&e9;" * 100
    assert "Save the file without" in refusal(rdf(uses, doctype))
    assert "Save the file without" in refusal(f"{doctype}<graphml>{uses}</graphml>")


def test_bad_rdf_is_refused(refusal):
    assert "line 4" in refusal(rdf("<b>"))
    assert "line 8" in refusal(TURTLE.replace(":rock a", "no:rock a"))
    assert "too deeply" in refusal(TURTLE + ":a :b " + "[ :b " * 5000)
    assert "no hierarchy" in refusal("<e:a> <e:b> <e:c> .\n")
    assert "JSON" in refusal('{"@context": "http://example.invalid/context"}', "file.jsonld")
    assert "RDF/XML or Turtle" in refusal("Prefix: : <e:>\nOntology: <e:o>\n", "file.owl")


def test_the_hash_seed_changes_nothing(write):
    code = (
        "import sys, boxexp.hierarchy.readers as r; print(r.read_graph(sys.argv[1], r.ReaderOptions(cycles='merge')))"
    )
    path = write(TURTLE + ":animal skos:broader :pug, :animal . :cat skos:broader :cat .")
    runs = {
        subprocess.check_output([sys.executable, "-c", code, path], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(runs) == 1


def test_ncbi(read, write, refusal):
    nodes = "1\t|\t1\t|\tno rank\t|\n9\t|\t2\t|\tspecies\t|\n2\t|\t1\t|\tgenus\t|\n"
    write("9\t|\tdog\t|\t\t|\tcommon name\t|\n9\t|\tCanis\t|\t\t|\tscientific name\t|\n", "names.dmp")
    result = read(nodes)
    assert (result.edges, result.labels, result.warnings) == ({("9", "2"), ("2", "1")}, {"9": "Canis"}, "")
    assert "no line of their own: 1 ('8')" in read(nodes + "7\t|\t8\t|\n").warnings
    assert "line 4" in refusal(nodes + "77\t|\t1")


def test_graphml(read, refusal):
    graph = networkx.DiGraph([("007", "7"), ("nan", "7")])
    graph.add_node("lone", label="Lone", size=3)
    result = read(graphml(graph))
    assert (result.edges, result.labels) == ({("007", "7"), ("nan", "7")}, {"lone": "Lone"})
    assert "--child target" in refusal(graphml(graph.reverse()))
    assert read(graphml(graph.reverse()), child="target").edges == result.edges
    assert not read(graphml(graph.to_undirected())).graph.directed
    assert "line 5" in refusal(graphml(graph).replace('<node id="007" />', "<node id=007 />"))
    assert "no source" in refusal(graphml(graph).replace('source="nan"', ""))


def test_xml_is_read_in_the_encoding_that_it_declares_or_is_given(read):
    assert read(rdf("犬", encoding="shift_jis").encode("shift_jis")).labels["#dog"] == "犬"
    assert read(rdf("пёс", encoding="koi8-r").encode("koi8-r")).labels["#dog"] == "пёс"
    assert read(rdf("пёс", encoding="koi8-r").encode("cp1251"), encoding="cp1251").labels["#dog"] == "пёс"
