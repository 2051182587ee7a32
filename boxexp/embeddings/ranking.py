"""Judging a model by its ranks and its lists. docs/evaluation.md defines each metric."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from boxexp.embeddings.model import Calibration, GraphModel
from boxexp.embeddings.relatives import Relatives, best_of_each
from boxexp.embeddings.rivals import MOST_RIVALS_KEPT, Ranks, rank
from boxexp.embeddings.scoring import listing_scores, score_pairs, search_of
from boxexp.hierarchy.closure import transitive_closure, transitive_reduction
from boxexp.hierarchy.edges import Adjacency, Edges, among, to_keys
from boxexp.hierarchy.graph import Graph
from boxexp.kernels.siblings import draw_siblings
from boxexp.metrics import F1, Metric, Predictions
from boxexp.metrics.classification import best_threshold, f1_of_counts
from boxexp.metrics.metric import FRACTION

SAMPLED_PAIRS, FEWEST_SAMPLED = 165_000_000, 200  # children times nodes; and children
QUICK_PAIRS = 16_000_000  # enough to choose a threshold, but not to report on
_SIBLINGS, _FEWEST_A_HALF = 10, 20
_LEVELS = np.linspace(0.03, 1, 300) ** 2  # the shares of the ancestors that the thresholds on trial leave out
_SCORE_WEIGHTS = (0, 0.1, 0.3, 1, 3, 10, 30, 100, 1000)
_CHOOSING_PARENTS = 1000  # children


class View(NamedTuple):
    """What validation, or the test, knows of the hierarchy."""

    closure: Edges
    edges: Edges  # a set with that closure, give or take the test's
    held_out: Edges


@dataclass(frozen=True)
class GroundTruth:
    """Validation knows neither the test's edges nor what follows only from them. They are not its rivals either."""

    nodes: int
    views: dict[str, View]
    quick: bool = False
    implied: Edges | None = None  # the closure of validation's edges, where that is at hand

    @classmethod
    def whole(cls, graph: Graph) -> "GroundTruth":
        """With nothing held out, every pair stands in for a held-out edge."""
        return cls(len(graph), dict.fromkeys(["val", "test"], View(graph.closure, graph.edges, graph.closure)))

    @cached_property
    def ancestors(self) -> Adjacency:
        return Adjacency.of(self.views["test"].closure, self.nodes)

    @cached_property
    def direct_edges(self) -> Edges:
        """Those that validation knows."""
        validation = self.views["val"]
        whole = np.array_equal(validation.edges, self.views["test"].edges)
        closure = self.views["test"].closure if whole else self.implied
        if closure is None:
            closure = transitive_closure(validation.edges, self.nodes)
        return transitive_reduction(validation.edges, closure, self.nodes)

    @cached_property
    def order(self) -> np.ndarray:
        """Samples are the first so many of this, whatever the seed or the model."""
        return np.random.default_rng(0).permutation(self.nodes)

    @cached_property
    def places(self) -> np.ndarray:
        """Of each node in that order."""
        return np.argsort(self.order)

    @property
    def sample_size(self) -> int:
        return self.children_for(QUICK_PAIRS if self.quick else SAMPLED_PAIRS)

    def children_for(self, pairs: int) -> int:
        return min(self.nodes, max(FEWEST_SAMPLED, pairs // self.nodes))


class Ranking:
    """The ranks of a fixed sample of children, or of `every` one.

    If `calibrate`, half of the sample chooses the threshold, and is left out of the F1 of the lists.
    With `threshold` that has been done before. `sample_size` replaces the truth's own.
    """

    def __init__(
        self,
        model: GraphModel,
        truth: GroundTruth,
        every: bool = False,
        calibrate: bool = True,
        threshold: float | None = None,
        sample_size: int | None = None,
    ) -> None:
        self.model, self.truth, self._search = model, truth, search_of(model)
        self._size = sample_size or truth.sample_size
        self.sample = truth.order if every else truth.order[: self._size]
        choosing = truth.order[: self._size if calibrate else 0 : 2]
        self.reporting = self.sample[~np.isin(self.sample, choosing)]
        counts = np.bincount(truth.views["val"].closure[:, 0], minlength=truth.nodes)
        halved = min(counts[choosing].sum(), counts[self.reporting].sum()) >= _FEWEST_A_HALF
        if calibrate and not halved:
            choosing = self.reporting = self.sample
        self.judged = {part: self._with_held_out(view) for part, view in truth.views.items()}

        ranked, rest = list[Ranks](), np.unique(np.concatenate([self.sample, *self.judged.values()]))
        if threshold is None:
            threshold, first = self._choose_threshold(choosing)
            if halved:  # those children need no second look
                ranked, rest = [first], np.setdiff1d(rest, choosing)
        ranked.append(last := rank(model, self._search, truth.ancestors, rest, np.array([threshold])))
        self.threshold, self.false = threshold, np.zeros(truth.nodes, np.int64)
        self.false[rest], self._rivals = last.false, last.rivals
        pairs, ranks, listed = (np.concatenate(field) for field in [*zip(*ranked, strict=True)][:3])
        order = np.argsort(to_keys(pairs))
        self.pairs, self.ranks, self.listed = pairs[order], ranks[order], listed[order]
        self._parts: dict[str, PartRanking] = {}

    def _with_held_out(self, view: View) -> np.ndarray:
        """The sampled children that have a held-out edge, and further ones if those are few."""
        order, has = self.truth.order, np.isin(self.truth.order, view.held_out[:, 0])
        return order[has][: max(has[: len(self.sample)].sum(), self._size // 8)]

    def _choose_threshold(self, children: np.ndarray) -> tuple[float, Ranks]:
        """Tries cuts between the scores of the ancestors that validation knows, and close under those that tie."""
        closure = self.truth.views["val"].closure
        pairs = closure[np.isin(closure[:, 0], children)]
        scores = np.sort(listing_scores(self.model, pairs, score_pairs(self.model, pairs)))
        scores = scores if len(scores) else np.zeros(1)  # a small sample may have only roots
        finite = scores[np.isfinite(scores)]
        steps, counts = np.unique(finite if len(finite) else np.zeros(1), return_counts=True)
        below = np.append(steps[0] - 1e-3 * (1 + abs(steps[0])), (steps[:-1] + steps[1:]) / 2)
        tried = np.searchsorted(steps, scores[(_LEVELS * (len(scores) - 1)).astype(int)]).clip(max=len(steps) - 1)
        tied = steps[tried][counts[tried] > 1]  # as at log P = 0, where rivals crowd in just below
        cuts = np.unique(np.append(below[tried], tied - 1e-7 * (1 + np.abs(tied))))
        if self._search.skips and len(children) * self.truth.nodes > QUICK_PAIRS:
            # The lowest cuts list most of the rivals. They cannot win if those of a higher one are already too many.
            upper = cuts[len(cuts) // 3 :]
            f1, ranks = self._try_cuts(children, scores, upper)
            if f1_of_counts(len(scores), ranks.totals[0], len(scores)) < f1.max():
                return float(upper[f1.argmax()]), ranks
        f1, ranks = self._try_cuts(children, scores, cuts)
        return float(cuts[f1.argmax()]), ranks

    def _try_cuts(self, children: np.ndarray, true_scores: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, Ranks]:
        ranks = rank(self.model, self._search, self.truth.ancestors, children, cuts)
        hits = len(true_scores) - np.searchsorted(true_scores, cuts)
        return f1_of_counts(hits, ranks.totals, len(true_scores)), ranks

    def part(self, name: str) -> "PartRanking":
        if self.truth.views[name] is self.truth.views["val"]:  # as when nothing is held out
            name = "val"
        if name not in self._parts:
            view, (child, _) = self.truth.views[name], self.pairs.T
            held = among(self.pairs, view.held_out) & np.isin(child, self.judged[name])
            siblings = _sibling_pairs(self.pairs[held], view, self.truth)
            scores = score_pairs(self.model, self.pairs[held]), _score_each_once(self.model, siblings)
            threshold = best_threshold(*scores) if name == "val" else self.part("val").siblings.threshold
            everyone = np.ones(self.truth.nodes, bool)
            self._parts[name] = PartRanking(
                self, self._known(name), held, Predictions(*scores, threshold), siblings[:, 0], everyone
            )
        return self._parts[name]

    def _known(self, part: str) -> np.ndarray:
        closure = self.truth.views[part].closure
        return among(self.pairs, closure[np.isin(closure[:, 0], self.pairs[:, 0])])

    def count_listed(self, known: np.ndarray, children: np.ndarray) -> "Listed":
        scores = self.listed[known & np.isin(self.pairs[:, 0], children)]
        return Listed(int((scores >= self.threshold).sum()), int(self.false[children].sum()), len(scores))

    @cached_property
    def calibrated(self) -> GraphModel:
        """The model with the threshold, and the rule for parents, that validation prefers."""
        model = replace(self.model, threshold=self.threshold)
        listed = self.count_listed(self._known("val"), self.reporting)
        score_weight = None if model.symmetric else self._choose_score_weight(model)
        return replace(model, calibration=Calibration(listed.precision, listed.recall, score_weight))

    def _choose_score_weight(self, model: GraphModel) -> float | None:
        """By the F1 of the parents. None keeps every candidate, and wins a tie."""
        children = self.reporting[self.false[self.reporting] <= MOST_RIVALS_KEPT][:_CHOOSING_PARENTS]
        listed = np.concatenate([self.pairs[self.listed >= self.threshold], self._rivals])
        edges = Relatives(model, self.threshold).candidates(listed[np.isin(listed[:, 0], children)]).astype(np.int32)
        validation, test = self.truth.views["val"], self.truth.views["test"]
        true = self.truth.direct_edges[np.isin(self.truth.direct_edges[:, 0], children)]
        right = among(edges, true)
        wrong = ~right & ~(among(edges, test.held_out) & ~among(edges, validation.closure))
        depths, scores = model.depths[edges[:, 1]], model.score_rows(*edges.T)
        rules: dict[float | None, Any] = {None: slice(None)}
        rules |= {weight: best_of_each(edges[:, 0], depths + weight * scores) for weight in _SCORE_WEIGHTS}
        f1 = {rule: f1_of_counts(right[kept].sum(), wrong[kept].sum(), len(true) or 1) for rule, kept in rules.items()}
        return max(f1, key=f1.__getitem__)


class Listed(NamedTuple):
    """How many ancestors some lists have, how many other nodes, and how many ancestors there are."""

    found: int
    false: int
    true: int

    @property
    def precision(self) -> float:
        return self.found / max(self.found + self.false, 1)

    @property
    def recall(self) -> float:
        return self.found / max(self.true, 1)


def _sibling_pairs(edges: Edges, view: View, truth: GroundTruth) -> Edges:
    """Ten false parents for each edge's child: its siblings, and then random nodes, as far as there are any."""
    direct = transitive_reduction(view.edges, truth.views["test"].closure, truth.nodes)
    parents, children = Adjacency.of(direct, truth.nodes), Adjacency.of(direct[:, ::-1], truth.nodes)
    asked, drawn = np.ascontiguousarray(edges[:, 0]), np.full((len(edges), _SIBLINGS), -1, np.int32)
    draw_siblings(np.random.default_rng(0), asked, parents, children, truth.ancestors, drawn)
    return np.stack([asked.repeat((drawn >= 0).sum(1)), drawn[drawn >= 0]], 1)


def _score_each_once(model: GraphModel, pairs: Edges) -> np.ndarray:
    """A child has much the same siblings for each of its edges. `pairs` are child by child."""
    keys = to_keys(pairs)
    order = np.argsort(keys, kind="stable")  # which is quick on keys that are nearly sorted
    is_first = np.diff(keys[order], prepend=-1) != 0
    scores = np.empty(len(pairs))
    scores[order] = score_pairs(model, pairs[order[is_first]])[np.cumsum(is_first) - 1]
    return scores


@dataclass(frozen=True)
class PartRanking:
    """The metrics of validation or of the test. Its masks are over the pairs of the whole ranking."""

    whole: Ranking
    known: np.ndarray
    held_out: np.ndarray
    siblings: Predictions
    sibling_children: np.ndarray
    counted: np.ndarray  # over the nodes: which children count

    def group(self, number: int, groups: int) -> "PartRanking":
        return replace(self, counted=self.whole.truth.places // 2 % groups == number)

    def _rows(self, children: np.ndarray) -> np.ndarray:
        return self.known & np.isin(self.whole.pairs[:, 0], children[self.counted[children]])

    def _held_out_ranks(self) -> np.ndarray:
        return self.whole.ranks[self.held_out & self.counted[self.whole.pairs[:, 0]]]

    def mean_rank(self) -> float:
        return _mean(self.whole.ranks[self._rows(self.whole.sample)])

    def map(self) -> float:
        rows = self._rows(self.whole.sample)
        order = np.lexsort((self.whole.ranks[rows], self.whole.pairs[rows, 0]))
        children, ranks = self.whole.pairs[rows, 0][order], self.whole.ranks[rows][order]
        _, firsts, which, counts = np.unique(children, return_index=True, return_inverse=True, return_counts=True)
        k = 1 + np.arange(len(ranks)) - firsts[which]
        return _mean(np.bincount(which, k / (k + ranks - 1)) / counts)

    def mrr(self) -> float:
        return _mean(1 / self._held_out_ranks())

    def hits1(self) -> float:
        return _mean(self._held_out_ranks() <= 1)

    def hits10(self) -> float:
        return _mean(self._held_out_ranks() <= 10)

    def sibling_f1(self) -> float:
        edges, negatives = self.counted[self.whole.pairs[self.held_out, 0]], self.counted[self.sibling_children]
        scores = self.siblings.positives[edges], self.siblings.negatives[negatives]
        return F1()(Predictions(*scores, self.siblings.threshold)) if edges.any() else np.nan

    def ancestors_f1(self) -> float:
        listed = self.listed()
        return f1_of_counts(*listed) if listed.true else np.nan

    def listed(self) -> Listed:
        children = self.whole.reporting
        return self.whole.count_listed(self.known, children[self.counted[children]])


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


@dataclass(frozen=True)
class RankingMetric(Metric):
    name: str  # of the method of `PartRanking`
    unit: str = FRACTION
    higher_is_better: bool = True
    costly = True

    def __call__(self, predictions: Any) -> float:
        return getattr(predictions.ranking(), self.name)()

    def note(self, predictions: Any) -> str:
        whole = predictions.ranking().whole
        return "sampled" if len(whole.sample) < whole.truth.nodes else ""


METRICS = {
    name: RankingMetric(name, "ranks", False) if name == "mean_rank" else RankingMetric(name)
    for name in ("map", "mean_rank", "mrr", "hits1", "hits10", "sibling_f1", "ancestors_f1")
}
