"""How well a table of vectors does on a split, in memory that does not grow with the number of pairs."""

from dataclasses import dataclass

import numpy as np
import torch

from boxexp.data.edges import Edges, among
from boxexp.data.splits import Examples, Split
from boxexp.geometries import Embedded, Geometry, Points, Score
from boxexp.tasks import metrics
from boxexp.tasks.model import take

ALL_PAIRS_BUDGET = 2_000_000
_NUMBERS_AT_ONCE = 1 << 16


def training_degrees(split: Split) -> np.ndarray:
    return np.bincount(split.train[:, 0], minlength=len(split.graph))


@dataclass(frozen=True)
class Evaluation:
    split: Split
    geometry: Geometry
    score: Score

    @property
    def chosen_on(self) -> str:
        """The metric by which an epoch is chosen."""
        return f"{self._validation_name}/{'f1' if self.split.directed else 'auc'}"

    @property
    def _validation_name(self) -> str:
        return "val" if self.split.test else "train"

    @property
    def samples_all_pairs(self) -> bool:
        return len(self.split.graph) ** 2 > ALL_PAIRS_BUDGET

    @torch.no_grad()
    def scores(self, embedded: Embedded, pairs: Edges) -> np.ndarray:
        parts = torch.from_numpy(pairs.T.copy()).split(_NUMBERS_AT_ONCE // self.geometry.dim, dim=1)
        return torch.cat([self.score(*(take(embedded, nodes) for nodes in part)) for part in parts]).numpy()

    def validate(self, embedded: Embedded) -> tuple[dict[str, float], float]:
        """The validation metrics, and the threshold that they choose."""
        return self.measure(embedded, self.split.valid, self._validation_name, None)

    def test(self, embedded: Embedded, threshold: float) -> dict[str, float]:
        measured = self.measure(embedded, self.split.test, "test", threshold)[0] if self.split.test else {}
        if self.split.directed:
            return measured | {"test/all_pairs_f1": self._all_pairs_f1(embedded, threshold)}
        return measured | (self._degree_baseline(self.split.test) if self.split.test else {})

    def measure(
        self, embedded: Embedded, examples: Examples, name: str, threshold: float | None
    ) -> tuple[dict[str, float], float]:
        positives, negatives = (self.scores(embedded, pairs) for pairs in examples)
        threshold = metrics.best_threshold(positives, negatives) if threshold is None else threshold
        measured = {"f1": metrics.f1(positives, negatives, threshold)}
        if not self.split.directed:
            measured["auc"] = metrics.auc(positives, negatives)
            if self.split.graph.directed and self.split.test and isinstance(self.geometry, Points):
                norms = self.geometry.norm(embedded).numpy()
                measured["direction_accuracy"] = metrics.direction_accuracy(*norms[examples.positives.T])
        return {f"{name}/{key}": value for key, value in measured.items()}, threshold

    def _degree_baseline(self, examples: Examples) -> dict[str, float]:
        """No model at all: the product of training degrees scores a link, and the larger marks the parent."""
        degrees = training_degrees(self.split)
        measured = {"test/degree_auc": metrics.auc(*(degrees[pairs].prod(1) for pairs in examples))}
        if self.split.graph.directed:
            measured["test/degree_direction_accuracy"] = metrics.direction_accuracy(*-degrees[examples.positives.T])
        return measured

    def _all_pairs_f1(self, embedded: Embedded, threshold: float) -> float:
        """F1 over every ordered pair of distinct nodes, training pairs included. A large graph is sampled."""
        nodes, closure = len(self.split.graph), self.split.graph.closure
        if self.samples_all_pairs:
            rng = np.random.default_rng(0)
            true = closure[rng.integers(len(closure), size=ALL_PAIRS_BUDGET // 10)]
            others = rng.integers(nodes, size=(ALL_PAIRS_BUDGET, 2), dtype=np.int32)
        else:
            true, others = closure, np.indices((nodes, nodes), np.int32).reshape(2, -1).T
        held = others[self.scores(embedded, others) >= threshold]
        false = ((held[:, 0] != held[:, 1]) & ~among(held, closure)).sum() * nodes**2 / len(others)
        found = (self.scores(embedded, true) >= threshold).mean() * len(closure)
        return float(metrics.f1_of_counts(found, false, len(closure)))
