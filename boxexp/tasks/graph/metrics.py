"""How well a model of a graph does on a split, in memory that does not grow with the number of pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from boxexp.embeddings.kernel_search import likely_listed
from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.ranking import METRICS, QUICK_PAIRS, GroundTruth, Ranking, View
from boxexp.embeddings.scoring import listing_scores, score_pairs
from boxexp.hierarchy.closure import transitive_closure
from boxexp.hierarchy.edges import Edges, among, both_ways, distinct, from_keys, to_keys
from boxexp.hierarchy.graph import Graph
from boxexp.metrics import AUC, F1, Metric, Predictions
from boxexp.metrics.classification import Share, f1_of_counts
from boxexp.tasks.graph.splits import Examples, Split

ALL_PAIRS_BUDGET = 2_000_000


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


def score_examples(model: GraphModel, split: Split, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Without directions in the split, a pair scores the larger of its two."""
    positives, negatives = (score_pairs(model, pairs) for pairs in examples)
    if split.directed or model.symmetric:
        return positives, negatives
    reversed_positives, reversed_negatives = (score_pairs(model, pairs[:, ::-1]) for pairs in examples)
    return np.maximum(positives, reversed_positives), np.maximum(negatives, reversed_negatives)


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
    likely = likely_listed(model, from_keys(np.sort(to_keys(others))))
    held = likely[listing_scores(model, likely, score_pairs(model, likely)) >= model.threshold]
    false = ((held[:, 0] != held[:, 1]) & ~among(held, closure)).sum() * nodes**2 / len(others)
    hits = (listing_scores(model, true, score_pairs(model, true)) >= model.threshold).mean() * len(closure)
    return float(f1_of_counts(hits, false, len(closure)))


def own_metrics(split: Split) -> dict[str, Metric]:
    """Those that every run on such a split reports."""
    if split.directed:
        return {"f1": F1(), **METRICS}
    knows_directions = split.graph.directed and split.test
    return {"f1": F1(), "auc": AUC()} | ({"direction_accuracy": DirectionAccuracy()} if knows_directions else {})


def ground_truth(split: Split) -> GroundTruth:
    graph, nodes = split.graph, len(split.graph)
    if not split.test:
        return GroundTruth.whole(graph)
    test, edges, closure = split.test.positives, graph.edges, graph.closure
    hidden = among(edges, test)
    if split.directed and hidden.any():
        edges = distinct(np.concatenate([split.train, split.valid.positives, edges[~hidden]]))
        closure = transitive_closure(edges, nodes)
    validation = View(closure[~among(closure, test)], edges, split.valid.positives)
    return GroundTruth(nodes, {"val": validation, "test": View(graph.closure, graph.edges, test)}, implied=closure)


def ground_truth_of_links(split: Split, depths: np.ndarray) -> GroundTruth:
    """For a split whose directions are hidden. A link points to its shallower end, so no true direction is used."""
    graph = split.graph
    links = graph.closure if graph.directed else graph.edges
    points_up = depths[links[:, 0]] > depths[links[:, 1]]
    links = distinct(np.where(points_up[:, None], links, links[:, ::-1]))
    known = links[~among(links, both_ways(split.test.positives))] if split.test else links
    views = {"val": View(known, known, links[:0]), "test": View(links, links, links[:0])}
    return GroundTruth(len(graph), views, quick=True)


class Rankings:
    """Ranks models on a split. Validation, the test and saving all ask for the same one, so the latest is kept."""

    def __init__(self, split: Split, inferred: Edges | None = None) -> None:
        """Training edges whose directions were `inferred` stand in for the truth, so that no true one is used."""
        self._split, self._inferred = split, inferred
        self._latest: Ranking | None = None

    @cached_property
    def truth(self) -> GroundTruth:
        if self._inferred is None:
            return ground_truth(self._split)
        return replace(GroundTruth.whole(Graph(self._split.graph.names, self._inferred)), quick=True)

    def of(self, model: GraphModel, quick: bool = False) -> Ranking:
        """A `quick` one is enough to choose a threshold, but not to report on."""
        if self._latest and _have_same_numbers(self._latest.model, model):
            return self._latest
        if quick and self._split.directed:
            return Ranking(model, self.truth, sample_size=self.truth.children_for(QUICK_PAIRS))
        has_directions = self._split.directed or self._inferred is not None
        truth = self.truth if has_directions else ground_truth_of_links(self._split, model.depths)
        self._latest = Ranking(model, truth)
        return self._latest


def _have_same_numbers(first: GraphModel, second: GraphModel) -> bool:
    numbers = first.arrays | first.learned
    return all(np.array_equal(numbers[name], array) for name, array in (second.arrays | second.learned).items())
