"""The rank of each ancestor among its child's rivals, which are all the nodes but the child and its ancestors.

A rank is one, plus the rivals that score higher, plus half of those that tie. A rival whose fast score is too near an
ancestor's to tell is scored again in float64, so the kernel's rounding changes no rank.
"""

from typing import NamedTuple

import numpy as np

from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.scoring import listing_scores, row_scorer, score_pairs
from boxexp.errors import Diverged
from boxexp.hierarchy.edges import Adjacency, Edges

_SCORES_AT_ONCE = 1 << 22
MOST_RIVALS_KEPT = 100  # for a child
_TIE = 1e-12  # scores this near differ only by rounding


class Ranks(NamedTuple):
    pairs: Edges  # (child, ancestor), child by child
    ranks: np.ndarray
    listed: np.ndarray  # the score by which `ancestors` would list each
    false: np.ndarray  # (children, thresholds): how many rivals it would list too
    rivals: Edges  # (child, rival) of those, for one threshold and the children that have few enough


def _require_numbers(scores: np.ndarray) -> None:
    if np.isnan(scores).any():
        raise Diverged(
            "The model scores some pairs as NaN, so it has degenerated and they cannot be ranked. Look for a "
            "temperature or curvature that is far too large or too small."
        )


def rank(model: GraphModel, ancestors: Adjacency, children: np.ndarray, thresholds: np.ndarray) -> Ranks:
    """Memory grows with the ancestors, not with the pairs. `false` is exact for one threshold, and close for more."""
    pairs = ancestors.leaving(children).astype(np.int32)
    scores, (score_rows, error) = score_pairs(model, pairs), row_scorer(model)
    _require_numbers(scores)
    ends = np.cumsum(np.diff(ancestors.starts)[children])
    of_child = [slice(*bounds) for bounds in zip([0, *ends], ends, strict=False)]
    ranks, false = np.empty(len(pairs)), np.zeros((len(children), len(thresholds)), np.int64)
    depths, exact = model.depths if model.symmetric else None, thresholds[: len(thresholds) == 1]

    kept = [pairs[:0]]
    at_once = max(1, _SCORES_AT_ONCE // len(model.names))
    for first in range(0, len(children), at_once):
        some, rivals_of = range(len(children))[first : first + at_once], []
        for i, row in zip(some, score_rows(children[some]), strict=True):
            cuts = np.append(scores[of_child[i]], exact)
            rivals_of.append(_rivals(row, [children[i], *pairs[of_child[i], 1]], cuts, thresholds[0], error))
        doubted = [
            np.stack([np.full(len(near), children[i]), rivals[near]], 1)
            for i, (rivals, _, near) in zip(some, rivals_of, strict=True)
        ]
        again = np.split(score_pairs(model, np.concatenate(doubted)), np.cumsum([*map(len, doubted)])[:-1])
        for i, (rivals, values, near), precise in zip(some, rivals_of, again, strict=True):
            values[near] = precise
            ordered = np.sort(values)
            _require_numbers(ordered[-1:])
            true_scores, noise = scores[of_child[i]], _TIE * (1 + np.abs(np.nan_to_num(scores[of_child[i]])))
            below = np.searchsorted(ordered, true_scores - noise) + np.searchsorted(
                ordered, true_scores + noise, "right"
            )
            ranks[of_child[i]] = 1 + len(ordered) - below / 2
            listable = ordered if depths is None else np.sort(values[depths[rivals] < depths[children[i]]])
            false[i] = len(listable) - np.searchsorted(listable, thresholds)
            if len(exact) and depths is None and false[i, 0] <= MOST_RIVALS_KEPT:
                kept.append(np.stack([np.full(false[i, 0], children[i]), rivals[values >= exact[0]]], 1))
    return Ranks(pairs, ranks, listing_scores(model, pairs, scores), false, np.concatenate(kept))


def _rivals(
    row: np.ndarray, related: list[int], cuts: np.ndarray, least: float, error: float
) -> tuple[np.ndarray, ...]:
    """Those that can reach a cut or `least`, their scores, and the places of the ones too near a cut to tell."""
    cuts = np.unique(cuts)
    slack = error * (1 + np.abs(np.nan_to_num(cuts)))
    reaches = ~(row < min(least, *(cuts - slack)[:1], np.inf))
    reaches[related] = False
    rivals = np.flatnonzero(reaches)
    values = row[rivals].astype(np.float64)
    ordered = np.sort(values)
    crowded = np.searchsorted(ordered, cuts + slack, "right") > np.searchsorted(ordered, cuts - slack)
    near = np.zeros(len(values), bool)
    for low, high in zip((cuts - slack)[crowded], (cuts + slack)[crowded], strict=True):
        near |= (low <= values) & (values <= high)
    return rivals, values, np.flatnonzero(near)
