import json
from pathlib import Path

import networkx
import pytest

from boxexp.errors import UserError
from boxexp.hierarchy.readers import ReaderOptions, read_graph

CYCLE = [("pup", "hound"), ("hound", "dog"), ("dog", "canine"), ("canine", "hound"), ("dog", "animal")]


def test_pairs(read):
    result = read([(7, "nan"), ("nan", "root"), ("lone", None)])
    assert (result.names, result.edges) == (["7", "nan", "root", "lone"], {("7", "nan"), ("nan", "root")})


def test_networkx(read):
    graph = networkx.MultiDiGraph([("a", "b"), ("a", "b")])
    graph.add_node("c", label="Sea")
    result = read(graph)
    assert (result.names, result.edges, result.labels) == (["a", "b", "c"], {("a", "b")}, {"c": "Sea"})
    assert not read(networkx.cycle_graph(3)).graph.directed


@pytest.mark.parametrize(
    "source", [[], ["ab"], [(1, 2, 3)], {}, 7, networkx.DiGraph([(7, "7")]), Path("absent"), Path()]
)
def test_bad_sources_are_refused(refusal, source):
    refusal(source)


def test_an_address_is_not_fetched():
    with pytest.raises(UserError, match="Download"):
        read_graph("https://example.invalid/go.obo")


@pytest.mark.parametrize("pairs", [CYCLE, CYCLE[::-1]])
def test_cycles_are_merged(read, pairs):
    result = read(pairs, cycles="merge")
    assert result.edges == {("pup", "canine"), ("canine", "animal")}
    assert result.graph.aliases == {"dog": "canine", "hound": "canine"}
    assert "3 nodes became 1" in result.warnings


def test_a_cycle_is_refused_with_its_lines(refusal):
    assert "'dog' -> 'canine' -> 'hound' -> 'dog'" in refusal(CYCLE)
    said = refusal("child,parent\n\n" + "".join(f"{child},{parent}\n" for child, parent in CYCLE))
    assert "'dog' -> 'canine' -> 'hound' -> 'dog' (lines 5, 6, 4)" in said
    assert "--cycles merge" in said
    assert "(lines 6, 3)" in refusal("[Term]\nid: a\nis_a: b\n[Term]\nid: b\nis_a: a\nis_a: c\n").replace(
        "3, 6", "6, 3"
    )
    assert "--undirected" in refusal([("a", "b"), ("b", "a")], cycles="merge")


@pytest.mark.parametrize("kind", [list, tuple, set])
def test_a_dict_of_parents_and_their_children(read, kind):
    mapping = {"parent": kind(["child", 7]), 7: kind(["x", "y"]), "x": kind()}
    for source in mapping, json.dumps(mapping, default=list):
        result = read(source)
        assert (result.pairs, result.warnings) == ("7<parent child<parent x<7 y<7", "")


def test_other_dicts(read, refusal):
    assert read({"a": {"b": ["c"]}}).pairs == "a > b > c<a > b a > b<a"
    assert read({"b": "a", "c": "a", "a": None}).pairs == "b<a c<a"
    assert "does not read as a hierarchy" in refusal({"en": "Hello", "de": "Hallo", "fr": "Salut", "it": "Ciao"})
    parents = {"b": ["a"], "c": ["a"]}
    assert "--child key" in refusal(parents)
    assert read(parents, child="key").pairs == "b<a c<a"
    parents["d"] = parents
    assert "holds itself" in refusal(parents)


def test_an_object_that_is_plainly_upside_down_is_refused(read, refusal):
    tree = networkx.bfs_tree(networkx.star_graph(4), 0)
    assert 'pass child="target"' in refusal(tree)
    assert "pass child=2" in refusal(list(tree.edges))
    assert read(tree, child="target").pairs == read(list(tree.edges), child=2).pairs == "1<0 2<0 3<0 4<0"
    assert read(tree, child="source").pairs == "0<1 0<2 0<3 0<4"
    assert read([("a", "b"), ("a", "c")]).pairs == "a<b a<c"


def test_undirected_edges_are_stored_once_and_not_merged(read):
    result = read([*CYCLE, ("dog", "hound")], undirected=True)
    assert (len(result.names), len(result.graph.edges), result.graph.aliases) == (5, 5, {})


def test_nothing_recurses_on_depth(read):
    chain = [(node + 1, node) for node in range(30_000)]
    assert len(read(chain).names) == 30_001
    assert len(read([*chain, (1, 30_000)], cycles="merge").names) == 2


def test_limits(refusal, monkeypatch):
    monkeypatch.setattr("boxexp.hierarchy.readers.draft.MAX_NODES", 2)
    assert "over 2 nodes" in refusal("a,b\nb,c\n")
    monkeypatch.setattr("boxexp.io.text.MAX_BYTES", 3)
    assert "larger than 3 bytes" in refusal("a,b\n")


@pytest.mark.parametrize(
    "options",
    [
        {"format": "doc"},
        {"encoding": "klingon"},
        {"header": "maybe"},
        {"child": 0},
        {"parent": 1.5},
        {"separator": ""},
        {"cycles": "keep"},
        {"language": "German"},
        {"undirected": "perhaps"},
        {"child": 1, "path_column": 2},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UserError, match=f"data.{next(iter(options))}"):
        ReaderOptions(**options)
