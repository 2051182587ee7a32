"""Measures of scored pairs. Ties never count in a model's favour."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]


def f1_of_counts(found: Any, false: Any, positives: float) -> Any:
    return 2 * found / (positives + found + false)


def f1(positives: Scores, negatives: Scores, threshold: float) -> float:
    return float(
        f1_of_counts(
            (positives >= np.float64(threshold)).sum(), (negatives >= np.float64(threshold)).sum(), len(positives)
        )
    )


def margin_of_counts(found: Any, false: Any, positives: float) -> Any:
    """Rises and falls with accuracy."""
    return found - false


def best_threshold(positives: Scores, negatives: Scores, merit: Callable[..., Any] = f1_of_counts) -> float:
    """The threshold of highest merit, put midway between two scores so that rounding cannot move a pair across."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    above_all = np.concatenate([positives[-1:], negatives[-1:]]).max() + np.float64(1)
    cuts = np.append(positives, above_all)
    found, false = (len(scores) - np.searchsorted(scores, cuts) for scores in (positives, negatives))
    lowest = float(cuts[np.argmax(merit(found, false, len(positives)))])
    below = [float(score) for scores in (positives, negatives) for score in scores[scores < np.float64(lowest)][-1:]]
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
