from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from boxexp.errors import UserError
from boxexp.hierarchy import exact, wordnet
from boxexp.hierarchy.exact import count_nested, exact_boxes, verify
from boxexp.hierarchy.graph import Graph
from boxexp.kernels.nesting import BoxTree

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 1000)


def graph_of(nodes, edges):
    return Graph([str(node) for node in range(nodes)], np.array(edges, np.int32).reshape(-1, 2))


def generated(nodes, second_parents, seed=0):
    random = np.random.default_rng(seed)
    child = np.r_[1:nodes, random.integers(1, nodes, second_parents)]
    edges = np.unique(np.c_[child, random.integers(child)], axis=0)
    return graph_of(nodes, random.permutation(nodes)[edges])


def crown(half):
    """Each child is under every parent but its own, and a walk can rule out only one such pair."""
    return graph_of(2 * half, [(i, half + j) for i in range(half) for j in range(half) if i != j])


@st.composite
def hierarchies(draw, most_parents=3):
    number = draw(st.permutations(range(draw(st.integers(0, 70)))))
    above = [draw(st.sets(st.integers(0, i - 1), max_size=most_parents)) for i in range(1, len(number))]
    return graph_of(len(number), [(number[i], number[j]) for i, row in enumerate(above, 1) for j in row])


def nested(z, Z):
    """[child, parent], by brute force."""
    return ((z[None] <= z[:, None]) & (Z[:, None] <= Z[None])).all(axis=2) & ~np.eye(len(z), dtype=bool)


def ancestors(graph):
    """[child, parent], by networkx."""
    digraph, true = nx.DiGraph(graph.edges.tolist()), np.zeros((len(graph), len(graph)), bool)
    for child in digraph:
        true[child, list(nx.descendants(digraph, child))] = True
    return true


@quick
@given(hierarchies(), seeds)
def test_containment_is_exactly_the_hierarchy(graph, seed):
    boxes = exact_boxes(graph, seed=seed)
    assert (nested(boxes.z, boxes.Z) == ancestors(graph)).all()
    assert (boxes.wrong, boxes.missed, boxes.precision, boxes.recall) == (0, 0, 1, 1)
    corners = np.stack([boxes.z, boxes.Z])
    assert corners.dtype == np.float32
    assert np.isin(corners, np.arange(2 * len(graph))).all()
    assert (boxes.Z - boxes.z >= 1).all()


@quick
@given(hierarchies(), st.integers(1, 6), st.sampled_from([2, 50, 10_000]))
def test_a_fixed_dim_reports_what_is_wrong_however_few_pairs_can_be_listed(graph, dim, listed):
    calls = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "_LISTED", listed)
        boxes = exact_boxes(graph, dim, progress=lambda *call: calls.append(call))
    true = ancestors(graph)
    wrong = [(nested(boxes.z[:, :d], boxes.Z[:, :d]) & ~true).sum() for d in range(1, dim + 1)]
    assert boxes.z.shape == boxes.Z.shape == (len(graph), dim)
    assert calls == list(enumerate(wrong, 1))
    assert (boxes.wrong, boxes.missed, boxes.recall) == (wrong[-1], 0, 1)
    assert boxes.precision == (true.sum() / (true.sum() + wrong[-1]) if true.any() else 1)


@quick
@given(hierarchies(most_parents=1), seeds)
def test_a_forest_takes_one_dimension_and_unrelated_nodes_do_not_overlap(graph, seed):
    boxes, true = exact_boxes(graph, seed=seed), ancestors(graph)
    assert boxes.z.shape[1] == 1
    overlap = (boxes.z <= boxes.Z.T) & (boxes.z.T <= boxes.Z)
    assert (overlap == true | true.T | np.eye(len(graph), dtype=bool)).all()


def test_the_search_stops_at_the_first_exact_dimension():
    counts = []
    boxes = exact_boxes(generated(4000, 400), progress=lambda dim, wrong: counts.append(wrong))
    assert len(counts) == boxes.z.shape[1] <= 16
    assert counts.index(0) == len(counts) - 1


def test_a_crown_takes_the_fewest_dimensions_possible():
    assert exact_boxes(crown(20)).z.shape[1] == 10


def test_the_search_gives_up_with_the_count_still_wrong():
    graph = crown(260)
    boxes = exact_boxes(graph)
    assert boxes.z.shape[1] == 128
    assert boxes.wrong == (nested(boxes.z, boxes.Z) & ~ancestors(graph)).sum() == 260 - 2 * 128


def test_the_seed_decides_the_boxes():
    graph = generated(300, 30)
    first, again, other = (exact_boxes(graph, 4, seed) for seed in (0, 0, 1))
    assert np.array_equal([first.z, first.Z], [again.z, again.Z])
    assert not np.array_equal(first.z, other.z)


def test_wordnet_is_exact_in_twelve_dimensions():
    graph = wordnet.benchmark()
    boxes = exact_boxes(graph.subgraph(np.random.default_rng(0).permutation(len(graph))))
    assert (boxes.true, boxes.wrong, boxes.missed) == (len(graph.closure), 0, 0)
    assert boxes.z.shape[1] <= 12


MANY = 100_000


@pytest.mark.parametrize(
    ("edges", "true"),
    [
        pytest.param([], 0, id="lone nodes"),
        pytest.param(np.c_[1:MANY, np.zeros(MANY - 1)], MANY - 1, id="star"),
        pytest.param(np.c_[np.zeros(MANY - 1), 1:MANY], MANY - 1, id="one child of all"),
        pytest.param(np.c_[1:MANY, : MANY - 1], MANY * (MANY - 1) // 2, id="chain"),
    ],
)
def test_extreme_shapes(edges, true):
    boxes = exact_boxes(graph_of(MANY, edges))
    assert (boxes.z.shape[1], boxes.true, boxes.wrong, boxes.missed) == (1, true, 0, 0)


def test_edges_that_others_imply_change_nothing():
    boxes = exact_boxes(graph_of(50, list(combinations(range(50), 2))))
    assert (boxes.z.shape[1], boxes.true, boxes.wrong) == (1, 50 * 49 // 2, 0)


@pytest.mark.parametrize(
    ("graph", "dim", "message"),
    [
        (graph_of(2, [(0, 1)]), 0, "at least one dimension"),
        (graph_of(3, [(0, 1), (1, 0)]), None, "cycle"),
        (Graph(["a", "b"], np.array([[0, 1]], np.int32), directed=False), None, "undirected"),
    ],
)
def test_refusals(graph, dim, message):
    with pytest.raises(UserError, match=message):
        exact_boxes(graph, dim)


def test_the_node_limit_is_what_float32_can_hold():
    highest = 2 * exact.MAX_NODES - 1
    assert int(np.float32(highest)) == highest
    with pytest.raises(UserError, match="room for 8,388,608"):
        exact_boxes(Graph([""] * (exact.MAX_NODES + 1), np.empty((0, 2), np.int32)))


@quick
@given(hierarchies(), seeds)
def test_verify_counts_both_kinds_of_mistake_in_any_boxes(graph, seed):
    z, Z = np.random.default_rng(seed).integers(4, size=(2, len(graph), 2)).astype(np.float32)
    boxes, found, true = verify(graph, z, Z), nested(z, Z), ancestors(graph)
    assert (boxes.wrong, boxes.missed) == ((found & ~true).sum(), (true & ~found).sum())
    assert boxes.precision == pytest.approx(true[found].mean() if found.any() else 1)
    assert boxes.recall == pytest.approx(found[true].mean() if true.any() else 1)


@quick
@given(
    arrays(
        float,
        st.tuples(st.just(2), st.integers(0, 200), st.integers(1, 3)),
        elements=st.sampled_from([0, -0.0, 1, 1 + 1e-12, 2, np.inf, -np.inf, np.nan]),
    )
)
def test_count_nested_with_ties_infinities_and_nans(corners):
    assert count_nested(*corners) == nested(*corners).sum()


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_count_nested_on_random_boxes(dim):
    z, side = np.random.default_rng(dim).random((2, 1500, dim), np.float32)
    assert count_nested(z, z + side) == nested(z, z + side).sum()


@pytest.mark.parametrize("room", [1000, 1_000_000])
def test_holders_lists_all_the_pairs_or_an_even_sample(room):
    z, side = np.random.default_rng(0).random((2, 1000, 1), np.float32)
    asked = np.arange(1000) % 3 > 0
    expected = (nested(z, z + side) | np.eye(1000, dtype=bool)) & asked[:, None]
    counts, pairs = BoxTree.of(z, z + side).holders(asked, room)
    assert (counts == expected.sum(axis=1)).all()
    assert expected[*pairs.T].all()
    assert min(room // 2, counts.sum()) <= len(np.unique(pairs, axis=0)) == len(pairs) <= room
    shares = counts * len(pairs) / counts.sum()
    assert np.abs(np.bincount(pairs[:, 0], minlength=1000) - shares).max() < 1.1
