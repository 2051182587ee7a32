"""How well a model of a graph does on a split, in memory that does not grow with the number of pairs."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import torch

from boxexp.hierarchy.edges import Edges, among
from boxexp.metrics import AUC, Predictions
from boxexp.metrics.classification import Share, f1_of_counts
from boxexp.tasks.graph.model import GraphModel
from boxexp.tasks.graph.splits import Examples, Split

ALL_PAIRS_BUDGET = 2_000_000
NUMBERS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class GraphPredictions(Predictions):
    embeddings: GraphModel  # with no threshold of its own yet
    pairs: Examples  # the rows of (child, parent) that were scored, as positives and negatives
    split: Split
    ranking: Callable[[], Any]  # gives the `PartRanking`, which is worked out only if a metric needs it
    calibrate: Callable[[], GraphModel]

    @property
    def model(self) -> GraphModel:
        """As it would be saved now. `threshold` is not its own, but the one for these pairs' F1."""
        return self.calibrate()

    def group(self, number: int, groups: int) -> "GraphPredictions":
        some, ranking = slice(number, None, groups), cache(lambda: self.ranking().group(number, groups))
        scores, pairs = (self.positives[some], self.negatives[some]), Examples(*(side[some] for side in self.pairs))
        return replace(self, positives=scores[0], negatives=scores[1], pairs=pairs, ranking=ranking)


@contextmanager
def one_thread() -> Iterator[None]:
    """So that torch's rounding cannot depend on the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def score_pairs(model: GraphModel, pairs: Edges) -> np.ndarray:
    """In float64, as a loaded model scores, but in torch, which is faster. Each thread takes whole chunks."""
    size, threads = NUMBERS_AT_ONCE // model.geometry.dim, torch.get_num_threads()

    def take(rows: np.ndarray) -> object:
        arrays = {name: torch.from_numpy(array.take(rows, 0)).double() for name, array in model.arrays.items()}
        return model.geometry.from_arrays(arrays)

    @torch.no_grad()
    def score(first: int) -> np.ndarray:
        return model.scorer(*map(take, pairs[first : first + size].T)).numpy()

    with one_thread(), ThreadPoolExecutor(threads) as pool:
        return np.concatenate([np.empty(0), *pool.map(score, range(0, len(pairs), size))])


def listing_scores(model: GraphModel, pairs: Edges, scores: np.ndarray) -> np.ndarray:
    """With a symmetric score, only a shallower node is listed."""
    if not model.symmetric:
        return scores
    child, parent = model.depths[pairs.T]
    return np.where(child > parent, scores, -np.inf)


def direction_accuracy(child_depths: np.ndarray, parent_depths: np.ndarray) -> float:
    """The share of edges whose parent is the shallower end, with ties counting half."""
    return float((np.sign(child_depths - parent_depths).mean() + 1) / 2)


class DirectionAccuracy(Share):
    def __call__(self, predictions: GraphPredictions) -> float:
        return direction_accuracy(*predictions.embeddings.depths[predictions.pairs.positives.T])


def degree_baseline(split: Split, examples: Examples) -> dict[str, float]:
    """No model at all: the product of training degrees scores a link, and the larger marks the parent."""
    positives, negatives = (split.degrees[pairs] for pairs in examples)
    measured = {"degree_auc": AUC()(Predictions(positives.prod(1), negatives.prod(1), 0))}
    return measured | ({"degree_direction_accuracy": direction_accuracy(*-positives.T)} if split.graph.directed else {})


def samples_all_pairs(split: Split) -> bool:
    return len(split.graph) ** 2 > ALL_PAIRS_BUDGET


def all_pairs_f1(model: GraphModel, split: Split) -> float:
    """F1 over every ordered pair of distinct nodes, training pairs included. A large graph is sampled."""
    nodes, closure = len(split.graph), split.graph.closure
    if samples_all_pairs(split):
        rng = np.random.default_rng(0)
        true = closure[rng.integers(len(closure), size=ALL_PAIRS_BUDGET // 10)]
        others = rng.integers(nodes, size=(ALL_PAIRS_BUDGET, 2), dtype=np.int32)
    else:
        true, others = closure, np.indices((nodes, nodes), np.int32).reshape(2, -1).T
    held = others[listing_scores(model, others, score_pairs(model, others)) >= model.threshold]
    false = ((held[:, 0] != held[:, 1]) & ~among(held, closure)).sum() * nodes**2 / len(others)
    found = (listing_scores(model, true, score_pairs(model, true)) >= model.threshold).mean() * len(closure)
    return float(f1_of_counts(found, false, len(closure)))
