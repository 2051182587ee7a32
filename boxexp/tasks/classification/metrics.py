"""Measures of the labels that items were given."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from boxexp.metrics.metric import FRACTION, Metric
from boxexp.tasks.classification.taxonomy import Labels

TOP, SURE = 5, 0.8


class Answers(NamedTuple):
    within: np.ndarray  # (items, labels): the probability of each label
    choices: np.ndarray  # (items, TOP at most): the likeliest narrowest labels, best first
    chances: np.ndarray  # their probabilities


@dataclass(frozen=True)
class LabelPredictions:
    """What a metric of classification is given. `within` is not calibrated, which changes no order."""

    within: np.ndarray
    choices: np.ndarray
    chances: np.ndarray
    narrowest: csr_array  # (items, labels): the true labels
    labels: Labels

    @property
    def truth(self) -> csr_array:
        """The true labels with their ancestors."""
        return self.narrowest @ self.labels.lineages

    @property
    def are_right(self) -> np.ndarray:
        items = np.arange(len(self.choices)).repeat(self.choices.shape[1])
        return self.narrowest[items, self.choices.ravel()].reshape(self.choices.shape)

    def rows(self, rows: slice) -> Self:
        return type(self)(self.within[rows], self.choices[rows], self.chances[rows], self.narrowest[rows], self.labels)


class _Share(Metric):
    unit, higher_is_better = FRACTION, True


class AUPRC(_Share):
    """Micro average precision over the matrix of items and labels, as scikit-learn has it, but with one plain sort."""

    def __call__(self, predictions: LabelPredictions) -> float:
        every, true = np.sort(predictions.within, None), np.sort(predictions.within[predictions.truth.nonzero()])
        precisions = (len(true) - true.searchsorted(true)) / (len(every) - every.searchsorted(true))
        return float(precisions.mean()) if len(true) else 0.0


@dataclass
class TopAccuracy(_Share):
    """The share of items that have a true label among their first `count`."""

    count: int

    def __call__(self, predictions: LabelPredictions) -> float:
        return float(predictions.are_right[:, : self.count].any(1).mean())


class HierarchicalF1(_Share):
    """Micro F1 of the first label and its ancestors against the true labels and theirs."""

    def __call__(self, predictions: LabelPredictions) -> float:
        chosen, truth = predictions.labels.lineages[predictions.choices[:, 0]], predictions.truth
        return float(2 * (chosen * truth).sum() / (chosen.sum() + truth.sum()))


class SureShare(_Share):
    """The share of items whose first label has a probability of 0.8 or more."""

    def __call__(self, predictions: LabelPredictions) -> float:
        return float((predictions.chances[:, 0] >= SURE).mean())


class SureAccuracy(_Share):
    """The accuracy on those items."""

    def __call__(self, predictions: LabelPredictions) -> float:
        are_right = predictions.are_right[predictions.chances[:, 0] >= SURE, 0]
        return float(are_right.mean()) if len(are_right) else 0.0

    def note(self, predictions: LabelPredictions) -> str:
        return "" if (predictions.chances[:, 0] >= SURE).any() else "of no item"


OF_CHOICES: dict[str, Metric] = {
    "accuracy": TopAccuracy(1),
    "top5": TopAccuracy(TOP),
    "hierarchical_f1": HierarchicalF1(),
}
METRICS: dict[str, Metric] = {
    "auprc": AUPRC(),
    **OF_CHOICES,
    "sure_share": SureShare(),
    "sure_accuracy": SureAccuracy(),
}
