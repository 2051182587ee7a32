"""The labelled pairs of each training step. They depend on (seed, epoch, batch) alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, to_keys
from boxexp.kernels.sampling import NEGATIVE, Draws, corrupt, known_edges
from boxexp.kernels.tiles import TILE, Floats, Nodes, padded

MAX_PAIRS_A_BATCH = 20_000_000


class Batch(NamedTuple):
    """Each edge is followed by its negatives."""

    ends: Nodes  # (2, pairs): children, then parents
    labels: Floats  # (1, pairs): 1 for an edge, -1 for a negative, 0 for a void pair, as padding is


class PairSampler:
    """Shuffles the given edges into batches of nearly equal size, and corrupts each `negatives` times.

    A small graph gets smaller batches, so that an epoch still has `min_batches` steps.
    With `filter_negatives` no negative is a given edge. Nothing else of the graph is consulted.
    A negative replaces the edge's parent and its child in turn, or only its parent.
    """

    def __init__(
        self,
        edges: Edges,
        nodes: int,
        batch_size: int,
        negatives: int,
        filter_negatives: bool,
        seed: int,
        min_batches: int = 1,
        replace: str = "both",
    ) -> None:
        require(batch_size > 0, f"data.batch_size must be positive, not {batch_size}.")
        require(negatives >= 0, f"data.negatives cannot be negative, as {negatives} is.")
        self.edges, self.nodes, self.negatives, self.seed = np.ascontiguousarray(edges), nodes, negatives, seed
        self._known = known_edges(to_keys(edges if filter_negatives else edges[:0]))
        self.batches = max(-(-len(edges) // batch_size), min(min_batches, len(edges)))
        self.most_pairs = self._pairs(-(-len(edges) // self.batches))
        too_many = f"A batch may hold {MAX_PAIRS_A_BATCH:,} pairs. Lower data.batch_size or data.negatives."
        require(self.most_pairs <= MAX_PAIRS_A_BATCH, too_many)
        require(replace in ("both", "parent"), f"data.replace is both or parent, not {replace!r}.")
        self._parents_only = int(replace == "parent")
        self.use_mined(edges[:0], 0)

    def use_mined(self, pairs: Edges, repeats: float) -> None:
        """Each of these sorted pairs now stands in for a negative of its child about `repeats` times an epoch."""
        self.mined, self.repeats, self._epoch = pairs, repeats, -1

    def _draw_mined(self, rng: np.random.Generator) -> None:
        """Chooses the edges of this epoch whose first negative is a mined one, and its parent."""
        mined, edges = (np.bincount(pairs[:, 0], minlength=self.nodes) for pairs in (self.mined, self.edges))
        chances = (self.repeats * mined / np.maximum(edges, 1)).astype(np.float32)
        self._mined_at = np.flatnonzero(rng.random(len(self.edges), np.float32) < chances[self._shuffled[:, 0]])
        children = self._shuffled[self._mined_at, 0]
        self._mined_pairs = self.mined[(np.cumsum(mined) - mined)[children] + rng.integers(mined[children])]

    def _pairs(self, positives: int) -> int:
        return padded(positives * (1 + self.negatives), TILE)

    def batch(self, epoch: int, index: int) -> Batch:
        if epoch != self._epoch:
            rng = np.random.default_rng([self.seed, 1, epoch])
            rows = rng.permutation(self.edges.view(np.int64).ravel())  # far faster than shuffling pairs
            self._epoch, self._shuffled, self._key = epoch, rows.view(np.int32).reshape(-1, 2), rng.integers(2**63)
            if len(self.mined):
                self._draw_mined(rng)
        first, stop = (len(self.edges) * i // self.batches for i in (index, index + 1))
        pairs = self._pairs(stop - first)
        batch = Batch(np.empty((2, pairs), np.int32), np.empty((1, pairs), np.float32))
        batch.ends[:, -TILE:] = batch.labels[:, -TILE:] = 0  # the padding
        draws = Draws(first, self.negatives, self._parents_only, int(self._key), self.nodes)
        corrupt(self._shuffled[first:stop], draws, self._known, *batch)
        if len(self.mined) and self.negatives:
            some = slice(*np.searchsorted(self._mined_at, [first, stop]))
            places = (self._mined_at[some] - first) * (1 + self.negatives) + 1
            batch.ends[:, places], batch.labels[0, places] = self._mined_pairs[some].T, NEGATIVE
        return batch


class Batches:
    """Several batches of an epoch. Each draws its negatives only when its turn comes, so they stay in the cache."""

    def __init__(self, sampler: PairSampler, epoch: int, numbers: range) -> None:
        self.sampler, self.epoch, self.numbers = sampler, epoch, numbers

    def __iter__(self) -> Iterator[Batch]:
        return (self.sampler.batch(self.epoch, number) for number in self.numbers)
