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
    "source", [[], ["ab"], [(1, 2, 3)], {"a": "b"}, 7, networkx.DiGraph([(7, "7")]), Path("absent"), Path()]
)
def test_bad_sources_are_refused(refusal, source):
    refusal(source)


def test_an_address_is_not_fetched():
    with pytest.raises(UserError, match="Download"):
        read_graph("https://example.invalid/go.obo")


@pytest.mark.parametrize("pairs", [CYCLE, CYCLE[::-1]])
def test_cycles_are_merged(read, pairs):
    result = read(pairs)
    assert result.edges == {("pup", "canine"), ("canine", "animal")}
    assert result.graph.aliases == {"dog": "canine", "hound": "canine"}
    assert "3 nodes became 1" in result.warnings


def test_cycles_can_be_refused(refusal):
    assert "'dog' -> 'canine' -> 'hound' -> 'dog'" in refusal(CYCLE, cycles="error")
    assert "--undirected" in refusal([("a", "b"), ("b", "a")])


def test_undirected_edges_are_stored_once_and_not_merged(read):
    result = read([*CYCLE, ("dog", "hound")], undirected=True)
    assert (len(result.names), len(result.graph.edges), result.graph.aliases) == (5, 5, {})


def test_nothing_recurses_on_depth(read):
    chain = [(node + 1, node) for node in range(30_000)]
    assert len(read(chain).names) == 30_001
    assert len(read([*chain, (1, 30_000)]).names) == 2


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
        {"undirected": "perhaps"},
        {"child": 1, "path_column": 2},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UserError, match=f"data.{next(iter(options))}"):
        ReaderOptions(**options)
