"""Auditing a taxonomy: each node is placed as if it were new, and the result is held against its edges."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp
from tqdm import tqdm

from boxexp.hierarchy.edges import Edges, among
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.scorer import IMPOSSIBLE, Ranking
from boxexp.tasks.placement.splits import HeldOut
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy

KINDS = ("suspect", "missing", "redundant")

_FOLDS = 100  # so a node is placed with one in a hundred of the others missing too


class Finding(NamedTuple):
    finding: str
    child: str
    parent: str
    score: float
    alternative: str = ""  # for a suspect edge, the likeliest node that is not yet the child's parent


Row = tuple[str, int, int, float, int]  # a finding by node numbers
Rank = Callable[[Queries], tuple[Ranking, np.ndarray]]  # gives calibrated probabilities too


def _folds(edges: Edges, count: int) -> list[Numbers]:
    """Sets of nodes, none of which holds both ends of an edge."""
    rng = np.random.default_rng(0)
    folds = rng.integers(_FOLDS, size=count)
    while len(clashing := edges[folds[edges[:, 0]] == folds[edges[:, 1]], 0]):
        folds[clashing] = folds.max() + 1 + rng.integers(1 + len(clashing) * _FOLDS // count, size=len(clashing))
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def _placed_again(index: Index, rank: Rank, nodes: Numbers) -> Iterator[Row]:
    """A node's children are not joined to its parent, as they would then vouch for the edge that is in question."""
    taxonomy, links = index.taxonomy, index.taxonomy.parents.leaving(nodes)
    links[:, 0] = np.searchsorted(nodes, links[:, 0])
    terms, edges = [taxonomy.terms[node] for node in nodes], taxonomy.edges[~np.isin(taxonomy.edges, nodes).any(1)]
    (candidates, log_p), chances = rank(Queries(terms, index.vectors[nodes], edges, nodes, links))

    known = candidates.clip(0)
    is_parent = HeldOut(terms, links).are_parents(candidates)
    rivals = (candidates >= 0) & ~is_parent & ~taxonomy.is_below(known, nodes[:, None])
    against = logsumexp(np.where(rivals, log_p, IMPOSSIBLE), 1).clip(-100)
    best = np.where(rivals.any(1), candidates[np.arange(len(nodes)), rivals.argmax(1)], -1)
    for row, column in np.argwhere(is_parent):
        yield "suspect", nodes[row], candidates[row, column], against[row] - log_p[row, column], best[row]
    new = rivals & ~taxonomy.is_below(nodes[:, None], known)
    for row in np.flatnonzero(new.any(1)):
        yield "missing", nodes[row], candidates[row, column := new[row].argmax()], chances[row, column], -1


def _implied(taxonomy: Taxonomy) -> list[Row]:
    edges = taxonomy.graph.edges
    return [("redundant", child, parent, 1.0, -1) for child, parent in edges[~among(edges, taxonomy.edges)]]


def find(index: Index, rank: Rank) -> list[Finding]:
    """By kind, and the likeliest of each kind first."""
    taxonomy, names = index.taxonomy, [*index.taxonomy.graph.names, ""]
    folds = tqdm(_folds(taxonomy.edges, len(taxonomy)), "Auditing", unit=" folds", leave=False, disable=None, delay=1)
    rows = [row for nodes in folds for row in _placed_again(index, rank, nodes)] + _implied(taxonomy)
    rows.sort(key=lambda row: (KINDS.index(row[0]), -row[3], row[1], row[2]))
    return [Finding(kind, names[c], names[p], float(score), names[other]) for kind, c, p, score, other in rows]
