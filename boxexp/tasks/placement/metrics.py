"""How well held-out terms are placed, by a model and by three baselines. docs/placement.md defines each metric."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from boxexp.hierarchy.ancestry import as_matrix
from boxexp.metrics import Predictions
from boxexp.metrics.classification import Share
from boxexp.tasks.placement.index import COSINES, IN_DEFINITION, IN_NAME, LETTERS, SIMILARITIES, Index, Queries
from boxexp.tasks.placement.shortlist import votes
from boxexp.tasks.placement.splits import HeldOut

SURE = 0.8  # the probability from which a first choice counts as sure

_VOTERS = (1, 3, 5, 10, 20, 40)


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


def _variants(similarities: Tensor, up: csr_array, lengths: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The name of a baseline, and one variant's scores of (terms, nodes)."""
    alike, children = similarities.numpy(), up.sum(0)
    fallback = alike[LETTERS] / 1e3  # where no name is mentioned, the nearest spelling
    for in_name, size, length in product((0.2, 1, 5), (0, 0.1, 1), (0, 0.5)):
        mentions = in_name * alike[IN_NAME] + alike[IN_DEFINITION]
        yield "string", mentions * (1 + size * np.log1p(children) + length * lengths).astype(np.float32) + fallback
    for row in range(len(COSINES)):
        yield "cosine", alike[row]
    best, neighbours = (array.numpy() for array in similarities.topk(min(max(_VOTERS), len(children))))
    for row, count in product(range(SIMILARITIES), _VOTERS):
        for weights in (best[row], best[row].clip(0) ** 8):
            yield "vote", votes(weights[:, :count], neighbours[row, :, :count], len(children)) @ up


def _hits1(index: Index, part: HeldOut, vectors: Tensor) -> dict[str, np.ndarray]:
    """Of each variant of each baseline."""
    edges, count, choices = index.taxonomy.edges, len(index.taxonomy), []
    up = as_matrix(edges, count, count)
    for _, alike in index.similarities(Queries(part.terms, vectors, edges)):
        firsts = [(name, scores.argmax(1)) for name, scores in _variants(alike, up, index.name_lengths)]
        choices.append(np.stack([nodes for _, nodes in firsts], 1))
    names, hits = np.array([name for name, _ in firsts]), part.are_parents(np.concatenate(choices)).mean(0)
    return {name: hits[names == name] for name, _ in firsts}


def baselines(index: Index, valid: tuple[HeldOut, Tensor], test: tuple[HeldOut, Tensor]) -> dict[str, float]:
    """The test terms' hits1 under each, in the variant that validation chooses. The terms come with their vectors."""
    tuning, tested = _hits1(index, *valid), _hits1(index, *test)
    return {name: float(tested[name][hits.argmax()]) for name, hits in tuning.items()}
