import tracemalloc

import numpy as np
import pytest

from boxexp.geometries import Euclidean
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.graph import GraphModel, metrics
from boxexp.tasks.graph.splits import closure_split


def test_direction_favours_the_shallow_parent_and_ties_count_half():
    assert metrics.direction_accuracy(np.array([2, 2, 2, 1]), np.array([1, 1, 2, 2])) == 0.625
    assert metrics.direction_accuracy(np.zeros(9), np.zeros(9)) == 0.5


def chain(nodes, score):
    edges = np.stack([np.arange(1, nodes), np.arange(nodes - 1)], axis=1).astype(np.int32)
    split = closure_split(Graph([str(node) for node in range(nodes)], edges), 10, seed=0)
    return GraphModel.of(split.graph.names, Euclidean(1), np.arange(nodes)[:, None], score, -20), split


@pytest.mark.parametrize(("budget", "tolerance"), [(10_000, 1e-12), (9_999, 0.02)])
def test_all_pairs_f1_exact_and_sampled(monkeypatch, budget, tolerance):
    monkeypatch.setattr(metrics, "ALL_PAIRS_BUDGET", budget)
    model, split = chain(100, lambda child, parent: (child - parent)[:, 0])
    wrong = sum(range(80, 100))  # children up to 20 places above their supposed parent
    assert metrics.samples_all_pairs(split) == (budget < 100**2)
    assert metrics.all_pairs_f1(model, split) == pytest.approx(9900 / (9900 + wrong), abs=tolerance)


def test_evaluation_runs_in_bounded_memory():
    sizes = []

    def score(child, parent):
        sizes.append(child.numel())
        return (child - parent)[:, 0]

    model, _ = chain(10, score)
    pairs = np.zeros((3_000_000, 2), np.int32)
    tracemalloc.start()
    assert len(metrics.score_pairs(model, pairs)) == sum(sizes) == len(pairs)
    assert tracemalloc.get_traced_memory()[1] < 2 * pairs.nbytes
    tracemalloc.stop()
    assert max(sizes) <= 1 << 16
