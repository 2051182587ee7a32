"""Auditing a taxonomy: each node is placed as if it were new, and the result is held against its edges."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp
from tqdm import tqdm

from boxexp.hierarchy.edges import Edges, among
from boxexp.hierarchy.variants import Variants
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.mixture import chances_in_mixture
from boxexp.tasks.placement.scorer import IMPOSSIBLE, Ranking
from boxexp.tasks.placement.splits import HeldOut
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy
from boxexp.tasks.placement.term_encoder import WHOLE

KINDS = ("suspect", "missing", "redundant", "duplicate")

_FOLDS = 100  # so a node is placed with one in a hundred of the others missing too
_DECOYS, _ENOUGH_DECOYS, _MOST_DECOYS = 2, 200, 8  # wrong parents to try: for a node, in all, and at most for a node
_FEWEST_SECONDS = 10  # nodes with two parents, from which to learn what a second parent looks like
_MOST_SURPRISE, _POWER = 30, 0.7  # for minus a log-probability, whose long tail would make rare right edges look wrong

# A candidate is a parent, or a decoy that is surely none. Next to the likeliest parent, it is no parent or a second.
_ROLES = ("parent", "decoy", "other", "second")


class Finding(NamedTuple):
    finding: str
    child: str
    parent: str
    score: float  # the probability that the finding is right
    alternative: str = ""  # for a suspect edge, a likelier parent; for a duplicate, the node with the same label


class _Trial(NamedTuple):
    """A node against one of its candidates."""

    role: str
    child: int
    candidate: int
    log_p: float  # among the candidates that are not the child's other parents
    rival: int = -1  # the likeliest that is no parent


Row = tuple[str, int, int, float, int]  # a finding by node numbers
Rank = Callable[[Queries], Ranking]


def _folds(edges: Edges, count: int) -> list[Numbers]:
    """Sets of nodes, none of which holds both ends of an edge."""
    rng = np.random.default_rng(0)
    folds = rng.integers(_FOLDS, size=count)
    while len(clashing := edges[folds[edges[:, 0]] == folds[edges[:, 1]], 0]):
        folds[clashing] = folds.max() + 1 + rng.integers(1 + len(clashing) * _FOLDS // count, size=len(clashing))
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def _decoys(taxonomy: Taxonomy, nodes: Numbers) -> Edges:
    """Rows of (place in `nodes`, a parent of others that is neither above nor below the node)."""
    each = int(np.clip(_ENOUGH_DECOYS // len(taxonomy), _DECOYS, _MOST_DECOYS))
    rows = np.arange(len(nodes)).repeat(each)
    decoys = np.random.default_rng(nodes[0]).choice(np.unique(taxonomy.edges[:, 1]), len(rows))
    related = taxonomy.is_below(nodes[rows], decoys) | taxonomy.is_below(decoys, nodes[rows]) | np.isin(decoys, nodes)
    return np.stack([rows, decoys], 1)[~related].astype(np.int32)


def _trials(index: Index, rank: Rank, nodes: Numbers) -> Iterator[_Trial]:
    """A node's children are not joined to its parent, as they would then vouch for the edge that is in question."""
    taxonomy, links, decoys = index.taxonomy, index.taxonomy.parents.leaving(nodes), _decoys(index.taxonomy, nodes)
    links[:, 0] = np.searchsorted(nodes, links[:, 0])
    terms, edges = [taxonomy.terms[node] for node in nodes], taxonomy.edges[~np.isin(taxonomy.edges, nodes).any(1)]
    candidates, log_p = rank(Queries(terms, index.vectors[nodes], edges, nodes, np.concatenate([links, decoys])))

    known = candidates.clip(0)
    is_parent, is_decoy = (HeldOut(terms, pairs).are_parents(candidates) for pairs in (links, decoys))
    rivals = (candidates >= 0) & ~is_parent & ~taxonomy.is_below(known, nodes[:, None])
    against, every = (logsumexp(np.where(some, log_p, IMPOSSIBLE), 1) for some in (rivals, rivals | is_parent))
    best = np.where(rivals.any(1), candidates[np.arange(len(nodes)), rivals.argmax(1)], -1)
    for row, column in np.argwhere(is_parent):
        share = log_p[row, column] - np.logaddexp(log_p[row, column], against[row])
        yield _Trial("parent", nodes[row], candidates[row, column], share, best[row])
    for row, column in np.argwhere(is_decoy & is_parent.any(1, keepdims=True)):
        yield _Trial("decoy", nodes[row], candidates[row, column], log_p[row, column] - every[row])

    # With its likeliest parent taken as known, a node's next candidate may be a parent too, or may be missing.
    unrelated = rivals & ~taxonomy.is_below(nodes[:, None], known)
    seconds = unrelated | (is_parent & (is_parent.cumsum(1) > 1))
    for row in np.flatnonzero(seconds.any(1) & is_parent.any(1)):
        column = seconds[row].argmax()
        share = log_p[row, column] - every[row]
        yield _Trial("second" if is_parent[row, column] else "other", nodes[row], candidates[row, column], share)


def _doubts(trials: list[_Trial], branches: np.ndarray) -> np.ndarray:
    """How surprising each is to the model, and how unlike the child's branch is to the rest of the candidate's."""
    rows = []
    for trial in trials:
        lower, upper = branches[trial.child], branches[trial.candidate]
        rest = upper - lower if trial.role in ("parent", "second") else upper
        cosine = lower @ rest / (np.linalg.norm(lower) * np.linalg.norm(rest) + 1e-9)
        rows.append((min(max(-trial.log_p, 0), _MOST_SURPRISE) ** _POWER, -cosine))
    return np.array(rows).reshape(-1, 2)


def _by_model(index: Index, rank: Rank) -> Iterator[Row]:
    """A wrong edge looks like a decoy, and a missing parent like the second parents that other nodes have."""
    taxonomy, trials = index.taxonomy, defaultdict[str, list[_Trial]](list)
    folds = tqdm(_folds(taxonomy.edges, len(taxonomy)), "Auditing", unit=" folds", leave=False, disable=None, delay=1)
    for nodes in folds:
        for trial in _trials(index, rank, nodes):
            trials[trial.role].append(trial)
    branches = taxonomy.branch_sums((index.vectors[:, WHOLE] if index.vectors.ndim == 3 else index.vectors).numpy())
    parents, decoys, others, seconds = (_doubts(trials[role], branches) for role in _ROLES)
    for trial, chance in zip(trials["parent"], chances_in_mixture(parents, decoys), strict=True):
        yield "suspect", trial.child, trial.candidate, chance, trial.rival
    if len(seconds) >= _FEWEST_SECONDS:
        for trial, chance in zip(trials["other"], chances_in_mixture(-others, -seconds), strict=True):
            yield "missing", trial.child, trial.candidate, chance, -1


def _by_rule(taxonomy: Taxonomy) -> Iterator[Row]:
    """Edges that others imply, and a label that a sibling or the parent has too."""
    edges = taxonomy.graph.edges
    for child, parent in edges[~among(edges, taxonomy.edges)].tolist():
        yield "redundant", child, parent, 1.0, -1
    labels = [taxonomy.label(node) for node in range(len(taxonomy))]
    variants = Variants(labels)
    keys = [variants.keys(label)[1] for label in labels]  # word order may matter, and a finding claims to be sure
    roots = np.setdiff1d(np.arange(len(labels)), edges[:, 0]).tolist()
    first = {(parent, keys[parent]): parent for parent in edges[:, 1].tolist()}
    for child, parent in [*taxonomy.edges.tolist(), *((root, -1) for root in roots)]:
        if (twin := first.setdefault((parent, keys[child]), child)) != child:
            yield "duplicate", child, parent, 1.0, twin


def find(index: Index, rank: Rank) -> list[Finding]:
    """By kind, and the likeliest of each kind first."""
    names = [*index.taxonomy.graph.names, ""]
    rows = [*_by_model(index, rank), *_by_rule(index.taxonomy)]
    rows.sort(key=lambda row: (KINDS.index(row[0]), -row[3], row[1], row[2]))
    return [Finding(kind, names[c], names[p], float(score), names[other]) for kind, c, p, score, other in rows]
