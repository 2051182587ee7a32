"""Node-link JSON, JSON with attributes among its names, and nested XML."""

import json

import networkx
import pytest

NODES = [{"id": "r", "name": "Root"}, {"id": "a", "synonyms": ["first"]}, {"id": "b"}]
LINKS = [{"source": "a", "target": "r"}, {"source": "b", "target": "r"}]


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": NODES, "links": LINKS},
        {"directed": True, "graph": {}, "nodes": NODES, "edges": [link | {"key": 0} for link in LINKS]},
        {"nodes": NODES, "edges": [{"parent": "r", "child": "a"}, {"parent": "r", "child": "b"}]},
        {"elements": {"nodes": [{"data": node} for node in NODES], "edges": [{"data": link} for link in LINKS]}},
    ],
)
def test_node_link(read, document):
    result = read(json.dumps(document))
    assert (result.pairs, result.labels, result.graph.synonyms) == ("a<r b<r", {"r": "Root"}, {"a": ["first"]})


def test_node_link_in_other_forms(read, refusal):
    by_place = {"nodes": [{"name": "r"}, {"name": "a"}], "links": [{"source": 1, "target": 0}]}
    assert (read(json.dumps(by_place)).pairs, read(json.dumps(by_place)).labels) == ("1<0", {"0": "r", "1": "a"})
    assert read('{"nodes": ["a", "NULL"], "edges": [["a", "NULL"]]}').pairs == "a<NULL"
    assert not read(json.dumps({"directed": False, "nodes": NODES, "links": LINKS})).graph.directed
    downwards = json.dumps({"nodes": NODES, "links": [{"source": "r", "target": end} for end in "ab"]})
    assert "--child target --parent source" in refusal(downwards)
    assert read(downwards, child="target").pairs == "a<r b<r"
    mixed = json.dumps({"nodes": NODES, "links": [LINKS[0] | {"type": "is_a"}, LINKS[1] | {"type": "near"}]})
    assert "'is_a', 'near'" in refusal(mixed)
    assert read(mixed, relation="is_a").pairs == "a<r"


def test_graphml_with_relations_or_groups(read, refusal):
    graph = networkx.DiGraph([("a", "r", {"relation": "is_a"}), ("r", "b", {"relation": "near"})])
    content = "\n".join(networkx.generate_graphml(graph))
    assert "--relation" in refusal(content)
    assert read(content, relation="is_a").pairs == "a<r"
    assert "one inside another" in refusal(content.replace('<node id="a" />', '<node id="a"><graph/></node>'))


@pytest.mark.parametrize(
    "document",
    [
        {"A": {"side": "x", "B": {"side": "y"}, "C": {}}},
        {"name": "Plan", "tree": {"A": {"is_group": 1, "B": {"kind": ""}, "C": {}}}},
        {"A": {"name": "The A", "B": {"tags": ["x"], "size": 1}, "C": {"tags": [], "size": 2}}},
        {"A": {"Account type": "x", "B": {"Account type": "y"}, "C": {}}},
        {"A": {"description": "x", "children": {"B": {}, "C": {}}}},
        {"A": {"_n": 1, "B": {}, "C": {}}},
    ],
)
def test_attributes_are_not_nodes(read, document):
    result = read(json.dumps(document))
    assert (result.names, len(result.edges)) == (["A", "A > B", "A > C"], 2)


def test_leaves_with_values_are_nodes_and_a_mixture_is_refused(read, refusal):
    assert len(read(json.dumps({"Men": {"Shoes": 1, "Hats": 2}, "Women": {"Shoes": 3, "Hats": 4}})).names) == 6
    assert "may be nodes or attributes" in refusal(json.dumps({"a": {"side": "x", "b": {}}}))


def test_a_json_tree_with_a_second_list_of_objects_needs_the_flag(read, refusal):
    content = '{"id": "a", "children": [{"id": "b", "kinds": [{"id": "c"}]}]}'
    assert "--child children+kinds" in refusal(content)
    assert (read(content, child="children+kinds").pairs, read(content, child="children").pairs) == ("b<a c<b", "b<a")
    reused = '{"id": 1, "name": "a", "children": [{"id": 2, "name": "b"}, {"id": 2, "name": "c"}]}'
    assert "the id '2' is both 'b' and 'c'" in refusal(reused)


@pytest.mark.parametrize(
    "content",
    [
        '<all><n id="1" name="A"><n id="2" name="B"><synonym>Bee</synonym></n></n></all>',
        '<all xmlns="e:"><top><code>1</code><title>A</title><n code="2" title="B" alias="Bee"/></top></all>',
        "<all><n><name>1</name><desc>A</desc><n><name>2</name><desc>B</desc><alias>Bee</alias></n></n></all>",
        '<all><n id="1" name="A"/><n id="2" name="B" parent="1" synonyms="Bee"/></all>',
    ],
)
def test_xml(read, content):
    result = read(content, **{"child": "top+n"} if "<top>" in content else {})
    assert (result.pairs, result.labels, result.graph.synonyms) == ("2<1", {"1": "A", "2": "B"}, {"2": ["Bee"]})


def test_xml_ids_that_repeat_make_paths(read):
    content = '<n id="1" name="A"><n id="1" name="B"/><n id="2" name="C"/></n>'
    assert read(content).pairs == "1 > 1<1 1 > 2<1"


def test_xml_that_is_in_doubt_or_beyond_the_limits_is_refused(read, refusal):
    content = '<n name="A"><n name="B"><owner name="Ann"/></n></n>'
    assert "'owner' are nodes. Name all those that are, as in --child n " in refusal(content)
    assert read(content, child="n").pairs == "A > B<A"
    assert "has no id or name" in refusal('<n name="A"><n name="B"/><n/></n>')
    assert "over 500 deep" in refusal('<n name="a">' * 50_000 + "</n>" * 50_000)
    assert "external" in refusal('<!DOCTYPE n [<!ENTITY e SYSTEM "other.xml">]><n name="a"><n>&e;</n></n>')
    assert "line 2: not valid XML" in refusal("<n>\n<n></n", "file.xml")
