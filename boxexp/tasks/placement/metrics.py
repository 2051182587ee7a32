"""How well held-out terms are placed. docs/placement.md defines each metric."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from boxexp.metrics import Predictions
from boxexp.metrics.classification import Share

SURE = 0.8  # the probability from which a first choice counts as sure


@dataclass(frozen=True)
class PlacementPredictions(Predictions):
    right: np.ndarray  # (terms, candidates), best first: is the candidate a true parent?
    probabilities: np.ndarray  # likewise, and calibrated

    def group(self, number: int, groups: int) -> "PlacementPredictions":
        some = slice(number, None, groups)
        return replace(super().group(number, groups), right=self.right[some], probabilities=self.probabilities[some])

    @property
    def sure(self) -> np.ndarray:
        return self.probabilities[:, 0] >= SURE


@dataclass
class MeanOverTerms(Share):
    """It is 0 where no term counts."""

    values: Callable[[PlacementPredictions], np.ndarray]

    def __call__(self, predictions: PlacementPredictions) -> float:
        values = self.values(predictions)
        return float(values.sum() / max(1, len(values)))

    def note(self, predictions: PlacementPredictions) -> str:
        return "" if len(self.values(predictions)) else "of no terms"


METRICS = {
    "hits1": MeanOverTerms(lambda p: p.right[:, 0]),
    "hits10": MeanOverTerms(lambda p: p.right[:, :10].max(1)),
    "mrr": MeanOverTerms(lambda p: p.right.any(1) / (1 + p.right.argmax(1))),
    "sure_share": MeanOverTerms(lambda p: p.sure),
    "sure_hits1": MeanOverTerms(lambda p: p.right[p.sure, 0]),
}
