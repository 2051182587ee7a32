"""Measures of scored pairs. Ties never count in a model's favour."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxexp.metrics.metric import FRACTION, Metric, Predictions, require_numbers

Scores = NDArray[np.floating]


def f1_of_counts(hits: Any, false: Any, positives: float) -> Any:
    return 2 * hits / (positives + hits + false)


def margin_of_counts(hits: Any, false: Any, positives: float) -> Any:
    """Rises and falls with accuracy."""
    return hits - false


def best_threshold(positives: Scores, negatives: Scores, criterion: Callable[..., Any] = f1_of_counts) -> float:
    """The best threshold by `criterion`, put midway between two scores so that rounding cannot move a pair across."""
    require_numbers(positives, negatives)
    positives, negatives = np.sort(positives), np.sort(negatives)
    above_all = np.concatenate([positives[-1:], negatives[-1:]]).max() + np.float64(1)
    cuts = np.append(positives, above_all)
    hits, false = (len(scores) - np.searchsorted(scores, cuts) for scores in (positives, negatives))
    lowest = float(cuts[np.argmax(criterion(hits, false, len(positives)))])
    below = [float(score) for scores in (positives, negatives) for score in scores[scores < np.float64(lowest)][-1:]]
    middle = (lowest + max(below, default=lowest - 1)) / 2
    return middle if middle > max(below, default=-np.inf) else lowest


class Share(Metric):
    """A metric from 0 to 1, of which more is better."""

    unit, higher_is_better = FRACTION, True


def _predicted_true(predictions: Predictions) -> tuple[int, int]:
    """How many positives reach the threshold, and how many negatives."""
    threshold = np.float64(predictions.threshold)
    return int((predictions.positives >= threshold).sum()), int((predictions.negatives >= threshold).sum())


class F1(Share):
    """The F1 of the pairs that reach the threshold."""

    def __call__(self, predictions: Predictions) -> float:
        return f1_of_counts(*_predicted_true(predictions), predictions.positives.size)


class Accuracy(Share):
    """The share of the pairs that lie on the right side of the threshold."""

    def __call__(self, predictions: Predictions) -> float:
        (hits, false), negatives = _predicted_true(predictions), predictions.negatives.size
        return (hits + negatives - false) / (predictions.positives.size + negatives)


class AUC(Share):
    """The chance that a positive outscores a negative, with ties counting half."""

    def __call__(self, predictions: Predictions) -> float:
        positives, negatives = predictions.positives, np.sort(predictions.negatives, axis=None)
        beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        return float(beaten.mean() / (2 * len(negatives)))
