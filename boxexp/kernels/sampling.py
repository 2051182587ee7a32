"""Drawing negatives. Each draw is a hash of its place in the epoch, so threads cannot change it."""

import numpy as np
from numba import prange
from numpy.typing import NDArray

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import prefetch
from boxexp.kernels.tiles import Floats, Nodes

POSITIVE, NEGATIVE, VOID = 1.0, -1.0, 0.0  # a void pair takes no part in the loss
_TRIES = 16
_CHUNK, _AHEAD = 256, 8  # positives for a thread at a time, and how many early to ask the cache

Keys = NDArray[np.int64]


@inline
def _random_node(key: int, counter: int, nodes: int) -> int:
    """SplitMix64 (Steele et al. 2014), scaled to range(nodes)."""
    x = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((x >> np.uint64(32)) * np.uint64(nodes)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def _pair(positives: Nodes, i: int, j: int, node: int) -> int:
    """The key of a positive's `j`th negative, whose parent or child, in turn, is `node`."""
    child, parent = (positives[i, 0], node) if j & 1 else (node, positives[i, 1])
    return (np.int64(child) << 32) | parent  # type: ignore[return-value]


@inline
def _home(known: Keys, pair: int) -> int:
    return _random_node(0, pair, known.shape[1])


@inline
def _place(known: Keys, pair: int) -> int:
    """Where the pair is in the hash table, or else the free place where it would go."""
    place = _home(known, pair)
    while known[0, place] != pair and known[0, place] != 0:
        place = place + 1 if place + 1 < known.shape[1] else 0
    return place


@kernel
def _insert(known: Keys, pairs: Keys) -> None:
    for pair in pairs:
        known[0, _place(known, pair)] = pair


def hash_table(pairs: Keys) -> Keys:
    """The keys of some edges, in shape (1, places). 0, which would be a self-loop, marks a free place."""
    known = np.zeros((1, 3 * len(pairs) + 1), np.int64)  # NumPy asks for huge pages, and Numba does not
    _insert(known, pairs)
    return known


@kernel
def _corrupt(
    positives: Nodes,
    first: int,
    negatives: int,
    parents_only: int,
    key: int,
    nodes: int,
    known: Keys,
    ends: Nodes,
    labels: Floats,
    start: int,
) -> None:
    width = 1 + negatives
    for i in range(start, min(start + _CHUNK, len(positives))):
        ends[0, i * width], ends[1, i * width], labels[0, i * width] = positives[i, 0], positives[i, 1], POSITIVE
        soon = min(i + _AHEAD, len(positives) - 1)
        for j in range(1, width):
            node = _random_node(key, ((first + soon) * width + j) * _TRIES, nodes)
            prefetch(known, 0, _home(known, _pair(positives, soon, soon * negatives + j | parents_only, node)))
            pair, label = 0, VOID
            for attempt in range(_TRIES):
                node = _random_node(key, ((first + i) * width + j) * _TRIES + attempt, nodes)
                pair = _pair(positives, i, i * negatives + j | parents_only, node)
                if pair >> 32 != pair & 0xFFFFFFFF and known[0, _place(known, pair)] == 0:
                    label = NEGATIVE
                    break
            place = np.uint64(i * width + j)
            ends[0, place], ends[1, place], labels[0, place] = pair >> 32, pair & 0xFFFFFFFF, label


@kernel(parallel=True)
def corrupt(
    positives: Nodes, first: int, negatives: int, parents_only: int, key: int, nodes: int, known: Keys,
    ends: Nodes, labels: Floats,
) -> None:  # fmt: skip
    """Writes each positive, then its negatives, to `ends` (2, pairs) and `labels` (1, pairs).

    A draw that is a self-loop, or in the hash table `known`, is made again; after 16 tries the pair
    is void. `first` is the place of these positives in their epoch. If `parents_only` is 1, no child is replaced.
    """
    for chunk in prange((len(positives) + _CHUNK - 1) // _CHUNK):
        _corrupt(positives, first, negatives, parents_only, key, nodes, known, ends, labels, np.int64(chunk) * _CHUNK)
