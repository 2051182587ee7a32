import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchmetrics.functional.classification import binary_accuracy, binary_auroc, binary_f1_score

from boxexp.metrics import AUC, F1, Accuracy, Predictions
from boxexp.metrics.classification import best_threshold, margin_of_counts

scores = st.lists(st.integers(0, 8), min_size=1, max_size=20).map(lambda values: np.array(values) / 8)


def at_best(positives, negatives, *merit):
    return Predictions(positives, negatives, best_threshold(positives, negatives, *merit))


@given(scores, scores)
def test_they_match_torchmetrics_and_no_threshold_does_better(positives, negatives):
    values = torch.from_numpy(np.concatenate([positives, negatives]))
    truth, said = (torch.arange(len(values)) < len(positives)).long(), [values >= cut for cut in [*values.unique(), 2]]
    f1, accuracy = (
        max(theirs(one.long(), truth).item() for one in said) for theirs in (binary_f1_score, binary_accuracy)
    )
    assert F1()(at_best(positives, negatives)) == pytest.approx(f1)
    assert Accuracy()(at_best(positives, negatives, margin_of_counts)) == pytest.approx(accuracy)
    assert AUC()(at_best(positives, negatives)) == pytest.approx(binary_auroc(values, truth).item(), abs=1e-6)


def test_constant_scores_earn_no_more_than_chance():
    constant = at_best(np.zeros(100), np.zeros(1000))
    assert (F1()(constant), AUC()(constant)) == (pytest.approx(1 / 6), 0.5)


def test_the_threshold_is_midway():
    assert best_threshold(np.array([3.0, 4.0]), np.array([0.0, 1.0])) == 2
