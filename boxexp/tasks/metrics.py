"""Measures of scored pairs. Ties never count in a model's favour."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]


def f1_of_counts(found: float, false: float, positives: float) -> float:
    return 2 * found / (positives + found + false)


def f1(positives: Scores, negatives: Scores, threshold: float) -> float:
    return float(f1_of_counts((positives >= threshold).sum(), (negatives >= threshold).sum(), len(positives)))


def best_threshold(positives: Scores, negatives: Scores) -> float:
    """The threshold of highest F1, put midway between two scores so that rounding cannot move a pair across."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    found = len(positives) - np.searchsorted(positives, positives)
    false = len(negatives) - np.searchsorted(negatives, positives)
    lowest = float(positives[np.argmax(f1_of_counts(found, false, len(positives)))])  # type: ignore[arg-type]
    below = [float(scores[scores < lowest][-1]) for scores in (positives, negatives) if scores[0] < lowest]
    middle = (lowest + max(below, default=lowest - 1)) / 2
    return middle if middle > max(below, default=-np.inf) else lowest


def auc(positives: Scores, negatives: Scores) -> float:
    """The chance that a positive outscores a negative, with ties counting half."""
    negatives = np.sort(negatives)
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def direction_accuracy(child_depths: Scores, parent_depths: Scores) -> float:
    """The share of edges whose parent is the shallower end, with ties counting half."""
    return float((np.sign(child_depths - parent_depths).mean() + 1) / 2)
