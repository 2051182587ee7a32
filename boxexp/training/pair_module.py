"""The base of a LightningModule whose predictions are the scores of true and false pairs."""

from abc import abstractmethod
from typing import Any

import numpy as np

from boxexp.arrays import floating
from boxexp.metrics import Predictions
from boxexp.metrics.classification import best_threshold
from boxexp.training.base_module import TEST_GROUPS, BaseModule


class TaskModule(BaseModule):
    """A `BaseModule` for pairs that hold or do not. Validation chooses a `threshold`, and metrics get `Predictions`."""

    remembered = (*BaseModule.remembered, "threshold")
    threshold = 0.0

    @abstractmethod
    def score_batch(self, batch: Any) -> tuple[Any, Any]:
        """The scores of the pairs that hold in a validation or test batch, and those of the pairs that do not."""

    def choose_threshold(self, positives: np.ndarray, negatives: np.ndarray) -> float:
        """From the scores of the validation pairs. By default it is the one with the best F1."""
        return best_threshold(positives, negatives)

    def predict_batch(self, batch: Any) -> tuple[Any, ...]:
        return tuple(map(floating, self.score_batch(batch)))

    def calibrate(self, outputs: Any) -> None:
        self.threshold = self.choose_threshold(*outputs[:2])

    def predictions(self, part: str, outputs: Any) -> Predictions:
        positives, negatives = outputs
        return Predictions(positives, negatives, self.threshold)

    def find_degeneracy(self, outputs: Any) -> str | None:
        scores = np.concatenate([side.ravel() for side in outputs[:2]])
        are_alike = len(scores) > 2 and np.isclose(scores, scores[0], rtol=1e-6, atol=1e-6).all()
        return "Every validation pair has the same score" if are_alike else None

    def split_predictions(self, predictions: Predictions) -> list[Predictions]:
        count = min(TEST_GROUPS, len(predictions.positives) // 2, len(predictions.negatives))
        return [predictions.group(number, count) for number in range(count)]
