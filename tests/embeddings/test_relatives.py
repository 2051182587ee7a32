import itertools
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pytest
from fixtures.plots import animals, bushy, exact, learned
from hypothesis import given
from hypothesis import strategies as st

from boxexp.embeddings import implied, relatives
from boxexp.embeddings.implied import TooLarge, implied_hierarchy
from boxexp.embeddings.model import Calibration, GraphModel
from boxexp.errors import UserError
from boxexp.geometries import Euclidean, NegativeEnergy, Order
from boxexp.kernels import nesting

pairs = st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda pair: pair[0] != pair[1])
hierarchies = st.sets(pairs.map(lambda pair: (f"n{max(pair)}", f"n{min(pair)}")), min_size=1).map(sorted)


@dataclass(frozen=True)
class Noise:
    """A user's score at its worst: neither transitive nor free of cycles."""

    def __call__(self, child, parent):
        return np.sin(97 * child[..., 0] + 31 * parent[..., 1]) - 0.5


def noisy():
    points = np.random.default_rng(0).normal(size=(40, 2))
    return GraphModel.of([f"node {k}" for k in range(40)], Euclidean(2), points, Noise(), 0.0)


def names(matches):
    return [match.name for match in matches]


def named(model, edges):
    return sorted((model.names[child], model.names[parent]) for child, parent in edges)


@pytest.mark.parametrize("few", [1_000, 0], ids=["by scores", "by k-d tree"])
@given(edges=hierarchies, data=st.data())
def test_exact_boxes_give_the_relatives_in_the_graph(few, edges, data):
    model, graph = exact(edges), nx.transitive_reduction(nx.DiGraph(edges))
    first, second = (data.draw(st.sampled_from(model.names)) for _ in range(2))
    shared = (nx.descendants(graph, first) | {first}) & (nx.descendants(graph, second) | {second})
    siblings = {other for parent in graph[first] for other in graph.pred[parent]} - {first}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relatives, "_FEW_BOXES", few)
        patch.setattr(nesting, "_PAIRS_AT_ONCE", 7)
        assert names(model.parents(first)) == sorted(graph[first])
        assert names(model.children(first)) == sorted(graph.pred[first])
        assert names(model.siblings(first)) == sorted(siblings)
        assert names(model.common(first, second)) == sorted(a for a in shared if not nx.ancestors(graph, a) & shared)
        hierarchy = implied_hierarchy(model)
    assert named(model, hierarchy.edges) == sorted(graph.edges)
    assert hierarchy.descendants.tolist() == [len(nx.ancestors(graph, name)) for name in model.names]


@pytest.mark.parametrize(
    ("model", "threshold"),
    [(learned("boxes"), None), (learned("boxes"), -1.0), (learned("cones"), None), (noisy(), None)],
    ids=["boxes", "boxes at another threshold", "cones", "a score with cycles"],
)
def test_a_learned_parent_is_a_listed_ancestor_with_no_node_between(model, threshold, monkeypatch):
    monkeypatch.setattr(relatives, "_PAIRS_AT_ONCE", 16)
    depth = dict(zip(model.names, model.depths, strict=True))
    above = {a: [b for b in names(model.ancestors(a, threshold)) if depth[b] < depth[a]] for a in model.names}
    edges = sorted((a, b) for a in above for b in above[a] if not any(b in above[between] for between in above[a]))
    assert 10 < len(edges) < sum(map(len, above.values()))
    assert sorted((a, b) for a in above for b in names(model.parents(a, threshold))) == edges
    assert sorted((a, b) for b in above for a in names(model.children(b, threshold))) == edges
    if threshold is None:
        assert named(model, implied_hierarchy(model).edges) == edges


def test_learned_relatives_use_the_threshold_for_lists_and_come_best_first():
    points = np.array([[0, 0], [1, 0], [0, 1], [0.9, 0.8], [0.7, -0.1]])
    model = GraphModel.of(["top", "x", "y", "a", "b"], Order(2), points, NegativeEnergy(Order(2)), -9.0)
    model = replace(model, threshold=-0.11, calibration=Calibration(1, 1))
    assert model.parents("a") == [("x", pytest.approx(-0.01)), ("y", pytest.approx(-0.04))]
    assert names(model.parents("a", threshold=-0.02)) == ["x"]
    assert model.siblings("y") == [("b", pytest.approx(-0.01))]
    assert model.common("a", "y") == model.common("y", "a") == [("y", pytest.approx(-0.04))]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["boxes", "cones"])
def test_the_kernel_finds_the_same_hierarchy(kind, monkeypatch):
    model = learned(kind)
    expected = implied_hierarchy(model)
    monkeypatch.setattr(relatives, "_FEW_NUMBERS", 0)
    monkeypatch.setattr(relatives, "MOST_BY_NUMPY", 0)
    found = implied_hierarchy(model)
    assert named(model, found.listed) == named(model, expected.listed)
    assert named(model, found.edges) == named(model, expected.edges)


@pytest.mark.parametrize(("model", "limit"), [(bushy, "MAX_CLOSURE"), (noisy, "MOST_LISTED"), (noisy, "MOST_BY_NUMPY")])
def test_a_hierarchy_beyond_a_limit_is_not_worked_out(model, limit, monkeypatch):
    monkeypatch.setattr(implied if limit == "MAX_CLOSURE" else relatives, limit, 100)
    with pytest.raises(TooLarge):
        implied_hierarchy(model())


def test_a_question_that_would_take_too_long_is_refused(monkeypatch):
    star = exact([(f"leaf {k}", "top") for k in range(200)])
    monkeypatch.setattr(relatives, "_PAIRS_AT_ONCE", 16)
    monkeypatch.setattr(relatives, "MOST_NUMBERS", 1_000)
    with pytest.raises(UserError, match="200 nodes are related to that one"):
        star.children("top", threshold=-1e-6)
    chain = exact(list(itertools.pairwise(map(str, range(200)))))
    assert names(chain.children("199", threshold=-1e-6)) == ["198"]


def test_the_flags_print_relatives_by_any_name(boxexp_says, tmp_path):
    animals().save(tmp_path)

    def ask(*question):
        said = boxexp_says("query", tmp_path, *question)
        assert (said.error, said.err) == (None, "")
        return [line.split("\t")[0] for line in said.out.splitlines()]

    assert ask("--parents", "hound") == ["name", "mammal", "pet"]
    assert ask("--parents", "animal") == ask("--children", "Mops") == ask("--siblings", "animal") == ["name"]
    assert ask("--children", "mammal", "--top", "2") == ["name", "cat", "dog"]
    assert ask("--siblings", "007") == ["name", "dog", "whale"]
    assert ask("--common", "pug", "whale") == ["name", "mammal"]
    assert ask("--common", "pug", "dog") == ["name", "dog"]
    assert "Did you mean 'whale'?" in boxexp_says("query", tmp_path, "--common", "pug", "wale").error


def test_query_says_what_an_answer_is_worth(boxexp_says, tmp_path):
    for kind in "cones", "link":
        learned(kind).save(tmp_path / kind)
    animals().save(tmp_path / "exact")
    assert "--siblings" in boxexp_says("query", tmp_path / "exact", "--nearest", "dog").error
    assert boxexp_says("query", tmp_path / "cones", "--nearest", "node 1").err == ""
    assert "predictions" in boxexp_says("query", tmp_path / "cones", "--parents", "node 1").err
    for question in ["--parents"], ["--children"], ["--siblings"], ["--common", "node 2"]:
        said = boxexp_says("query", tmp_path / "link", *question, "node 1")
        assert ("no direction" in said.error, said.out) == (True, "")
