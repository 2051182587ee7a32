"""The rank of each ancestor among its child's rivals, which are all the nodes but the child and its ancestors.

A rank is one, plus the rivals that score higher, plus half of those that tie. Only the rivals that reach a child's
lowest ancestor are found. One whose fast score is too near an ancestor's to tell is scored again in float64, so the
kernel's rounding changes no rank.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.scoring import in_threads, listing_scores, score_pairs
from boxexp.embeddings.search import Hits, Search
from boxexp.errors import Diverged
from boxexp.hierarchy.edges import Adjacency, Edges, among
from boxexp.kernels.tree_search import locate

MOST_RIVALS_KEPT = 100  # for a child
_TIE = 1e-12  # scores this near differ only by rounding
_CHILDREN_A_PART, _FEWEST_PARTS = 512, 4  # whatever the number of threads


class Ranks(NamedTuple):
    pairs: Edges  # (child, ancestor), child by child
    ranks: np.ndarray
    listed: np.ndarray  # the score by which `ancestors` would list each
    false: np.ndarray  # for each child, how many rivals the lowest threshold would list too
    rivals: Edges  # (child, rival) of those, for the children that have few enough
    totals: np.ndarray  # for each threshold, how many rivals it would list


class _Cuts(NamedTuple):
    """The scores of each child's ancestors in rising order, and then infinity, so that every rival has a cut above."""

    starts: np.ndarray
    scores: np.ndarray

    def places(self, hits: Hits, bounds: np.ndarray, after_ties: bool = False) -> np.ndarray:
        """For each hit, the first cut of its child whose bound it does not pass."""
        return locate(self.starts[hits.children.start :], bounds, hits.starts, hits.scores, after_ties)

    def passed(self, counts: np.ndarray) -> np.ndarray:
        """From the number of rivals at each place, the number that passed each cut."""
        totals = np.cumsum(counts)
        return totals[self.starts[1:] - 1].repeat(np.diff(self.starts)) - totals


def _require_numbers(scores: np.ndarray) -> None:
    if np.isnan(scores).any():
        raise Diverged(
            "The model scores some pairs as NaN, so it has degenerated and they cannot be ranked. Look for a "
            "temperature or curvature that is far too large or too small."
        )


def rank(
    model: GraphModel, search: Search, ancestors: Adjacency, children: np.ndarray, thresholds: np.ndarray
) -> Ranks:
    """Memory grows with the ancestors, not with the pairs. Counts are exact for one threshold, and close for more."""
    parts = np.array_split(children, max(_FEWEST_PARTS, len(children) // _CHILDREN_A_PART))
    ranked = in_threads(partial(_rank_part, model, search, ancestors, thresholds), parts)
    *joined, totals = zip(*ranked, strict=True)
    return Ranks._make([*map(np.concatenate, joined), sum(totals)])


def _rank_part(
    model: GraphModel, search: Search, ancestors: Adjacency, thresholds: np.ndarray, children: np.ndarray
) -> Ranks:
    pairs = ancestors.leaving(children).astype(np.int32)
    scores = score_pairs(model, pairs, map)
    _require_numbers(scores)
    everyone, counts = np.arange(len(children)), ancestors.starts[children + 1] - ancestors.starts[children]
    unsorted = np.append(scores, np.full(len(children), np.inf))
    order = np.lexsort((unsorted, np.append(everyone.repeat(counts), everyone)))
    cuts = _Cuts(np.append(0, np.cumsum(counts + 1)), unsorted[order])
    slack, noise = search.slack(cuts.scores), _TIE * (1 + np.abs(np.nan_to_num(cuts.scores)))
    lows, highs, tied = cuts.scores - slack, cuts.scores + slack, (cuts.scores - noise, cuts.scores + noise)
    least, doubt = thresholds[0], search.slack(thresholds[0])

    twice = np.zeros(len(order), np.int64)  # the rivals at each place, where one that ties is at two
    false, totals, kept = np.zeros(len(children), np.int64), np.zeros(len(thresholds), np.int64), [pairs[:0]]
    for hits in search.find(children, np.minimum(lows[cuts.starts[:-1]], least - doubt)):
        owners, places = hits.for_each(children), cuts.places(hits, highs)
        is_near = ~(hits.scores < lows[places]) | (np.abs(hits.scores - least) <= doubt) | (owners == hits.parents)
        near = np.flatnonzero(is_near)
        doubted = np.stack([owners[near], hits.parents[near]], 1).astype(np.int32)
        is_related = (doubted[:, 0] == doubted[:, 1]) | among(doubted, ancestors.leaving(children[hits.children]))
        hits.scores[near[is_related]], again = np.nan, near[~is_related]  # NaN passes no cut and no threshold
        hits.scores[again] = score_pairs(model, doubted[~is_related], map)
        _require_numbers(hits.scores[again])

        exact = Hits(hits.children, np.searchsorted(near, hits.starts), hits.parents[near], hits.scores[near])
        twice += 2 * np.bincount(places[~is_near], minlength=len(twice))
        twice += np.bincount(cuts.places(exact, tied[0], after_ties=True), minlength=len(twice))
        twice += np.bincount(cuts.places(exact, tied[1]), minlength=len(twice))

        is_listed = hits.scores >= least
        if model.symmetric:
            is_listed &= model.depths[hits.parents] < model.depths[owners]
        listed = np.flatnonzero(is_listed)
        false[hits.children] = each = np.diff(np.searchsorted(listed, hits.starts))
        if len(thresholds) > 1:
            totals += len(listed) - np.searchsorted(np.sort(hits.scores[listed]), thresholds)
        elif not model.symmetric:
            few = listed[(each <= MOST_RIVALS_KEPT).repeat(each)]
            kept.append(np.stack([owners[few], hits.parents[few]], 1))

    totals[0] = false.sum()
    ranks = 1 + cuts.passed(twice)[np.argsort(order)[: len(pairs)]] / 2
    return Ranks(pairs, ranks, listing_scores(model, pairs, scores), false, np.concatenate(kept), totals)
