"""The likeliest parents of each term, and the features by which a ranker then orders them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from boxexp.hierarchy.ancestry import as_matrix
from boxexp.hierarchy.edges import Adjacency, spans
from boxexp.tasks.placement.index import BLEND, IN_DEFINITION, IN_NAME, SIMILARITIES, Index, Queries
from boxexp.tasks.placement.taxonomy import Numbers

CANDIDATES = 64
FEATURES = 7 * SIMILARITIES + 14  # the first is the log of the score by which a node was shortlisted

_NEIGHBOURS = 16  # that vote, for each similarity


class Shortlist(NamedTuple):
    nodes: Tensor  # (terms, candidates), with -1 where a small taxonomy has no more
    features: Tensor  # (terms, candidates, FEATURES)
    vectors: Tensor  # of the terms

    @classmethod
    def join(cls, parts: Iterable["Shortlist"]) -> "Shortlist":
        return cls(*map(torch.cat, zip(*parts, strict=True)))


def votes(weights: np.ndarray, neighbours: Numbers, nodes: int) -> csr_array:
    """(terms, nodes), from (..., terms, neighbours). The weights that a node gets are added up."""
    terms = np.broadcast_to(np.arange(weights.shape[-2])[:, None], weights.shape)
    return csr_array((weights.ravel(), (terms.ravel(), neighbours.ravel())), (weights.shape[-2], nodes), np.float32)


class _Relatives:
    """A term's similarities to the children, or the parents, of each of its candidates."""

    def __init__(self, alike: np.ndarray, adjacency: Adjacency, terms: Numbers, nodes: Numbers) -> None:
        self.counts = np.diff(adjacency.starts)[nodes]
        relatives = adjacency.targets[spans(adjacency.starts[nodes], self.counts)]
        self.alike = alike.reshape(len(alike), -1).take(np.repeat(terms * alike.shape[2], self.counts) + relatives, 1)

    def reduce(self, how: np.ufunc, values: np.ndarray) -> np.ndarray:
        """From (rows, relatives) to (rows, candidates), with 0 for a candidate that has none."""
        reduced, some = np.zeros((len(values), len(self.counts)), np.float32), self.counts > 0
        reduced[:, some] = how.reduceat(values, (np.cumsum(self.counts) - self.counts)[some], 1)
        return reduced


class _Shortlister:
    def __init__(self, index: Index, queries: Queries) -> None:
        self.index, self.queries, self.count = index, queries, len(index.taxonomy)
        self.up = as_matrix(queries.edges, self.count, self.count)
        self.parents, self.children = (Adjacency.of(queries.edges[:, ::way], self.count) for way in (1, -1))
        parents, children = np.diff(self.parents.starts), np.diff(self.children.starts)
        self.prior = np.where(children > 0, 1, 0.35).astype(np.float32)  # a leaf is seldom a parent
        sizes = np.log1p([children, self.up.T @ children, self.up @ children, self.up @ parents, index.name_lengths])
        self.shape = np.array([*sizes, children == 0, parents == 0, parents > 1], np.float32)

    def __call__(self, part: slice, similarities: Tensor) -> Shortlist:
        best, neighbours = (array.numpy() for array in similarities.topk(min(_NEIGHBOURS, self.count)))
        weights, alike = (best > 0) / (2 + np.arange(best.shape[-1])), similarities.numpy()
        weights[BLEND] *= 3
        near = votes(weights, neighbours, self.count)
        above = [near, as_parent := near @ self.up, as_parent @ self.up]
        mentions = (alike[IN_NAME] + alike[IN_DEFINITION]) * self.prior
        scores = (near * self.prior + above[1] + above[2] / 4).toarray() + mentions + alike[BLEND] / 10
        chosen = self._choose(part, scores.copy())

        terms, nodes = np.arange(len(chosen)).repeat(chosen.shape[1]), chosen.ravel().clip(0)
        term_shapes = np.array([[len(term.name.split()), bool(term.definition)] for term in self.queries.terms[part]])
        columns = [
            np.log(scores[None, terms, nodes].clip(1e-3)),
            np.sqrt([matrix.toarray()[terms, nodes] for matrix in above]),
            self.shape[:, nodes],
            np.log1p(term_shapes.T)[:, terms],
            *self._compare(alike, best[..., 0][:, terms], best.mean(-1)[:, terms], terms, nodes),
        ]
        features = torch.from_numpy(np.concatenate(columns, dtype=np.float32)).half().T.reshape(*chosen.shape, FEATURES)
        return Shortlist(torch.from_numpy(chosen), features.contiguous(), self.queries.vectors[part])

    def _choose(self, part: slice, scores: np.ndarray) -> Numbers:
        scores[self.queries.required_in(part)] = np.inf
        if self.queries.absent is not None:
            scores[:, self.queries.absent] = -np.inf
        highest, nodes = torch.from_numpy(scores).topk(min(CANDIDATES, self.count))
        return nodes.where(highest > -np.inf, -1).numpy()

    def _compare(
        self, alike: np.ndarray, highest: np.ndarray, high: np.ndarray, terms: Numbers, nodes: Numbers
    ) -> list[np.ndarray]:
        """Seven features for each similarity. `highest` and `high` are those of the term's neighbours."""
        children, parents = (_Relatives(alike, side, terms, nodes) for side in (self.children, self.parents))
        direct, attention = alike[:, terms, nodes], np.exp(30 * children.alike[[BLEND]])
        soft_maximum = np.log1p(children.reduce(np.add, np.exp(15 * children.alike))) / 15  # grows with their number
        return [
            direct,
            direct - high,
            children.reduce(np.maximum, children.alike),
            np.where(children.counts > 0, soft_maximum - highest, -1),
            children.reduce(np.add, children.alike) / children.counts.clip(1),
            children.reduce(np.add, children.alike * attention) / (children.reduce(np.add, attention) + 1e-9),
            parents.reduce(np.maximum, parents.alike),
        ]


def shortlist(index: Index, queries: Queries) -> Shortlist:
    """A term's neighbours by each similarity vote for themselves, their parents and their grandparents."""
    shortlister = _Shortlister(index, queries)
    return Shortlist.join(shortlister(part, alike) for part, alike in index.similarities(queries))
