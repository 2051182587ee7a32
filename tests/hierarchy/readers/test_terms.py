"""What an ontology means, and the names by which its terms are found."""

import json

import pytest

from boxexp.embeddings.names import Names
from boxexp.errors import UserError

pytest.importorskip("rdflib")

PURL = "http://purl.obolibrary.org/obo/"
PREFIXES = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix : <{PURL}> .
"""
OBO = r"""import: other.obo
[Term]
id: GO:1
[Term]
id: GO:2
name: hand\Wsaw {source="x"} ! a comment
def: "It cuts! A \"blade\"." [a:b]
alt_id: GO:20
is_a: GO:1
[Term]
id: GO:3
is_a: GO:2
intersection_of: GO:1
intersection_of: part_of GO:4
[Term]
id: GO:4
intersection_of: GO:2
is_a: GO:3 {gci_filler="GO:1", gci_relation="part_of"}
[Term]
id: GO:9
name: obsolete axe
is_obsolete: true
replaced_by: GO:2
"""
ALT_ID = "http://www.geneontology.org/formats/oboInOwl#hasAlternativeId"
OWL = f"""{PREFIXES}
:GO_2 rdfs:subClassOf :GO_1; rdfs:label "hand saw"; :IAO_0000115 'It cuts! A "blade".'; <{ALT_ID}> "GO:20" .
:GO_3 rdfs:subClassOf :GO_2; owl:equivalentClass [ owl:intersectionOf ( :GO_1 [ owl:someValuesFrom :GO_4 ] ) ] .
:GO_4 owl:equivalentClass [ owl:intersectionOf ( [ owl:intersectionOf ( :GO_2 ) ] ) ] .
:GO_9 a owl:Class; rdfs:label "obsolete axe"; owl:deprecated true; :IAO_0100001 :GO_2 .
"""
SAW = {"definition": {"val": 'It cuts! A "blade".'}, "basicPropertyValues": [{"pred": ALT_ID, "val": "GO:20"}]}
AXE = {"deprecated": True, "basicPropertyValues": [{"pred": f"{PURL}IAO_0100001", "val": "GO:2"}]}
GRAPH = {
    "nodes": [
        *({"id": f"GO:{n}"} for n in "134"),
        {"id": "GO:2", "lbl": "hand saw", "meta": SAW},
        {"id": "GO:9", "lbl": "obsolete axe", "meta": AXE},
        {"id": "BFO:50", "type": "PROPERTY"},
    ],
    "edges": [{"sub": "GO:2", "pred": "is_a", "obj": "GO:1"}, {"sub": "GO:3", "pred": "is_a", "obj": "GO:2"}],
    "logicalDefinitionAxioms": [{"definedClassId": f"GO:{n}", "genusIds": [f"GO:{n - 2}"]} for n in (3, 4)],
}


@pytest.mark.parametrize("content", [OBO, OWL, json.dumps({"graphs": [GRAPH]})], ids=["obo", "owl", "obographs"])
def test_every_format_means_the_same(read, content):
    result = read(content)
    assert {child[-1] + parent[-1] for child, parent in result.edges} == {"21", "32", "42"}
    names = Names.from_json(json.loads(json.dumps(Names.of(result.graph).as_json())))
    (row,) = {names.find(text) for text in ["hand saw", "GO:2", "GO_2", f"{PURL}GO_2", "GO:20", "GO_20"]}
    assert (len(names.ids), names.definitions) == (4, {names.ids[row]: 'It cuts! A "blade".'})
    for text in "GO:9", "GO_9", "axe":
        with pytest.raises(UserError, match=r"obsolete.*replaced by '.*2' \(hand saw\)"):
            names.find(text)


def test_what_obo_leaves_out_is_warned_of(read):
    assert all(part in read(OBO).warnings for part in ["gci_relation: 1 ('GO:4')", "not followed: 1 ('other.obo')"])


def test_names_stored_without_the_newer_keys_load():
    assert Names.from_json({"names": ["a"], "labels": {}, "aliases": {}, "codes": {}}) == Names(["a"])


def test_an_end_that_two_iris_share_is_refused():
    with pytest.raises(UserError, match="2 nodes end in 'Saw'"):
        Names(["http://a.invalid/Saw", "http://b.invalid#Saw"]).find("Saw")


def test_refinements_of_broader(read):
    content = f"""{PREFIXES}
:b <http://purl.org/iso25964/skos-thes#broaderGeneric> :a . :c :in :a . :in rdfs:subPropertyOf skos:broader .
:c skos:broadMatch :b, :z . :d skos:broader :a ."""

    def edges(**options):
        return {child[-1] + parent[-1] for child, parent in read(content, **options).edges}

    assert (edges(), edges(relation="broader+broadMatch")) == ({"ba", "ca", "cb", "da"}, {"da", "cb", "cz"})
    assert "--relation broader+broadMatch" in read(content).warnings


def test_json_ld_in_a_named_graph(read):
    context = {"up": {"@id": "http://www.w3.org/2004/02/skos/core#broader", "@type": "@id"}}
    content = json.dumps({"@context": context, "@id": "e:all", "@graph": [{"@id": "e:b", "up": "e:a"}]})
    assert read(content).edges == {("e:b", "e:a")}


@pytest.mark.parametrize("context", [["a.json"], {"@import": "a.json"}, {"p": {"@id": "e:p", "@context": "a.json"}}])
def test_a_json_ld_context_is_never_fetched(refusal, context):
    assert "from 'a.json', and nothing is fetched" in refusal(json.dumps({"@context": context, "p": {"@id": "e:a"}}))


def last_letters(result):
    return {child[-1] + parent[-1] for child, parent in result.edges}


FUNCTIONAL = "Prefix(:=<http://e.invalid/>)\nOntology(<http://e.invalid/o>\n{}\n)"
EQUAL = {
    "obo": "[Term]\nid: a\n[Term]\nid: b\nis_a: a\n[Term]\nid: c\nequivalent_to: b\n[Term]\nid: d\nis_a: c\n",
    "owl": f"{PREFIXES} :b rdfs:subClassOf :a . :c owl:equivalentClass :b . :d rdfs:subClassOf :c .",
    "functional": FUNCTIONAL.format(
        "SubClassOf(:b :a) EquivalentClasses(:c :b :z) SubClassOf(:c :b) SubClassOf(:d :c)"
    ),
    "obographs": json.dumps(
        {
            "graphs": [
                {
                    "nodes": [{"id": name} for name in "abcd"],
                    "edges": [{"sub": child, "pred": "is_a", "obj": parent} for child, parent in ("ba", "dc")],
                    "equivalentNodesSets": [{"nodeIds": ["c", "b"]}],
                }
            ]
        }
    ),
}


@pytest.mark.parametrize("syntax", EQUAL)
def test_equivalent_classes_are_one_node(read, syntax):
    result = read(EQUAL[syntax])
    names = Names.of(result.graph)
    assert (last_letters(result), len(names.ids), names.find("c")) == ({"ba", "db"}, 3, names.find("b"))


def test_obo_relations(read):
    content = """[Term]\nid: b\nintersection_of: a\nintersection_of: R:50 w
[Term]\nid: c\nrelationship: R:50 w {cardinality="0"}\nrelationship: R:50 x {source="cardinality=0", cardinality="2"}
relationship: R:50 y {maxCardinality=0}\nrelationship: R:50 z {all_only="true"}
[Typedef]\nid: R:50\nname: part of\n"""
    assert last_letters(read(content)) == {"ba"}
    for relation in "is_a+part_of", "is_a+part of", "is_a+R:50":
        assert last_letters(read(content, relation=relation)) == {"ba", "bw", "cx"}


def test_a_stub_in_a_later_graph_erases_nothing(read):
    stubs = {"nodes": [{"id": "GO:2"}, {"id": "GO:9", "type": "CLASS"}, {"id": "e:note", "lbl": "a property"}]}
    whole, with_stubs = (read(json.dumps({"graphs": graphs})).graph for graphs in ([GRAPH], [GRAPH, stubs]))
    assert Names.of(with_stubs) == Names.of(whole)


def test_a_logical_definition_in_obo_graphs_has_relations_too(read):
    axiom = {"definedClassId": "GO:3", "restrictions": [{"propertyId": "BFO:50", "fillerId": "GO:4"}]}
    more = {"nodes": [{"id": "BFO:50", "lbl": "part of"}], "logicalDefinitionAxioms": [axiom]}
    assert last_letters(read(json.dumps({"graphs": [GRAPH, more]}), relation="part_of")) == {"34"}


def test_json_ld_ids_with_spaces_stay_apart(read):
    skos = "http://www.w3.org/2004/02/skos/core#"
    context = {"id": "@id", "up": {"@id": f"{skos}broader", "@type": "@id"}, "name": f"{skos}prefLabel"}
    nodes = [{"id": "hand saw", "up": "e:cutting tool", "name": "A saw"}, {"id": "e:a b", "up": "e:cutting tool"}]
    result = read(json.dumps({"@context": context, "@graph": nodes}))
    assert result.edges == {("hand saw", "e:cutting tool"), ("e:a b", "e:cutting tool")}
    assert result.labels["hand saw"] == "A saw"


def test_a_parent_written_as_text(read, refusal):
    assert last_letters(read(f'{PREFIXES} :a a skos:Concept . :b skos:broader "{PURL}a" .')) == {"ba"}
    assert "the text 'Tools'" in refusal(f'{PREFIXES} :b skos:broader "Tools", :a .')
    assert "blank node" in refusal(f"{PREFIXES} :b skos:broader [ skos:broader :a ] . :c skos:broader :a .")


def test_functional_syntax(read, refusal):
    axioms = """Import(<http://example.invalid/more.owl>)  # a comment (
SubClassOf(:b :a) SubClassOf(:b ObjectSomeValuesFrom(:p :z)) AnnotationAssertion(rdfs:label :b "a \\"b\\" (x"@en)
EquivalentClasses(:c ObjectIntersectionOf(:b ObjectSomeValuesFrom(:p :z)))
SubClassOf(:d :a) AnnotationAssertion(owl:deprecated :d "true"^^xsd:boolean)"""
    result = read(FUNCTIONAL.format(axioms))
    assert (last_letters(result), result.labels["http://e.invalid/b"]) == ({"ba", "cb"}, 'a "b" (x')
    assert "Imports not followed" in result.warnings
    assert "line 4: not valid OWL" in refusal(FUNCTIONAL.format("\nSubClassOf(:b)"))
    assert "line 3: not valid OWL functional syntax (undefined prefix)" in refusal(
        FUNCTIONAL.format("SubClassOf(:b x:a)")
    )
    deep = "ObjectComplementOf(" * 100_000
    assert "over 500 deep" in refusal(FUNCTIONAL.format(f"SubClassOf(:b {deep}:a{')' * 100_001}"))
