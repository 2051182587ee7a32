import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchmetrics.functional.classification import binary_auroc, binary_f1_score

from boxexp.data.graph import Graph
from boxexp.data.splits import closure_split
from boxexp.geometries import Euclidean
from boxexp.tasks import evaluation, metrics
from boxexp.tasks.optimizers import LazyAdam
from boxexp.tasks.schedule import Schedule

scores = st.lists(st.integers(0, 8), min_size=1, max_size=20).map(lambda values: np.array(values) / 8)


@given(scores, scores)
def test_f1_and_auc_match_torchmetrics_and_no_threshold_does_better(positives, negatives):
    values = torch.from_numpy(np.concatenate([positives, negatives]))
    truth = (torch.arange(len(values)) < len(positives)).long()
    best = max(binary_f1_score((values >= cut).long(), truth).item() for cut in values.unique())
    assert metrics.f1(positives, negatives, metrics.best_threshold(positives, negatives)) == pytest.approx(best)
    assert metrics.auc(positives, negatives) == pytest.approx(binary_auroc(values, truth).item(), abs=1e-6)


def test_constant_scores_earn_no_more_than_chance():
    positives, negatives = np.zeros(100), np.zeros(1000)
    assert metrics.f1(positives, negatives, metrics.best_threshold(positives, negatives)) == pytest.approx(1 / 6)
    assert metrics.auc(positives, negatives) == 0.5
    assert metrics.direction_accuracy(positives, positives) == 0.5


def test_the_threshold_is_midway_and_direction_favours_the_shallow_parent():
    assert metrics.best_threshold(np.array([3.0, 4.0]), np.array([0.0, 1.0])) == 2
    assert metrics.direction_accuracy(np.array([2, 2, 2, 1]), np.array([1, 1, 2, 2])) == 0.625


def chain_evaluation(nodes, score):
    edges = np.stack([np.arange(1, nodes), np.arange(nodes - 1)], axis=1).astype(np.int32)
    split = closure_split(Graph([str(node) for node in range(nodes)], edges), 10, seed=0)
    return evaluation.Evaluation(split, Euclidean(1), score), torch.arange(float(nodes))[:, None]


@pytest.mark.parametrize(("budget", "tolerance"), [(10_000, 1e-12), (9_999, 0.02)])
def test_all_pairs_f1_exact_and_sampled(monkeypatch, budget, tolerance):
    monkeypatch.setattr(evaluation, "ALL_PAIRS_BUDGET", budget)
    judge, points = chain_evaluation(100, lambda child, parent: (child - parent)[:, 0])
    wrong = sum(range(80, 100))  # children up to 20 places above their supposed parent
    assert judge.samples_all_pairs == (budget < 100**2)
    assert judge.test(points, -20)["test/all_pairs_f1"] == pytest.approx(9900 / (9900 + wrong), abs=tolerance)


def test_evaluation_runs_in_bounded_memory():
    sizes = []

    def score(child, parent):
        sizes.append(child.numel())
        return (child - parent)[:, 0]

    judge, points = chain_evaluation(10, score)
    pairs = np.zeros((3_000_000, 2), np.int32)
    tracemalloc.start()
    assert len(judge.scores(points, pairs)) == sum(sizes) == len(pairs)
    assert tracemalloc.get_traced_memory()[1] < 2 * pairs.nbytes
    tracemalloc.stop()
    assert max(sizes) <= 1 << 16


def test_lazy_adam_is_adam_on_the_rows_that_it_touches():
    torch.manual_seed(0)
    lazy, dense = (torch.ones(3, 2, requires_grad=True) for _ in range(2))
    optimizers = LazyAdam([lazy], lr=0.1), torch.optim.Adam([dense], lr=0.1)
    for rows in ([0, 1, 1], [0], [0]):
        for table, optimizer in zip((lazy, dense), optimizers, strict=True):
            optimizer.zero_grad()
            (torch.nn.functional.embedding(torch.tensor(rows), table, sparse=table is lazy) ** 2).sum().backward()
            optimizer.step()
    torch.testing.assert_close(lazy[0], dense[0])
    assert lazy[1:, 0].tolist() == pytest.approx([0.9, 1])


def test_schedule():
    schedule = Schedule(200, warmup_share=0.5, settle_share=0.1, decay_share=0.25, validate_every=30)
    assert schedule.warmup_epochs == 100
    assert [epoch for epoch in range(201) if schedule.validates(epoch) and schedule.may_choose(epoch)] == [
        120,
        150,
        180,
        200,
    ]
    assert [schedule.lr_factor(progress) for progress in (0, 0.75, 0.875)] == [1, 1, 0.5]
    assert Schedule(1, warmup_share=0.5, settle_share=0.1).may_choose(1)
