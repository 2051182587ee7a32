"""Drawing negatives. Each draw is a hash of its place in the epoch, so threads cannot change it."""

import numpy as np
from numba import prange
from numpy.typing import NDArray

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.tiles import Floats, Nodes

POSITIVE, NEGATIVE, VOID = 1.0, -1.0, 0.0  # a void pair takes no part in the loss
_TRIES = 16


@inline
def _random_node(key: int, counter: int, nodes: int) -> int:
    """SplitMix64 (Steele et al. 2014), scaled to range(nodes)."""
    x = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((x >> np.uint64(32)) * np.uint64(nodes)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def _sieve_bit(sieve: NDArray[np.uint8], child: int, parent: int) -> tuple[int, int]:
    """The byte and the bit that stand for an edge."""
    place = _random_node(0, (np.int64(child) << 32) | parent, 8 * len(sieve))
    return place >> 3, 1 << (place & 7)


@kernel
def make_sieve(edges: Nodes) -> NDArray[np.uint8]:
    """A Bloom filter with one hash. It spares nearly every draw the search among a node's edges."""
    sieve = np.zeros(min(4 * len(edges) + 1, 1 << 28), np.uint8)
    for i in range(len(edges)):
        byte, bit = _sieve_bit(sieve, edges[i, 0], edges[i, 1])
        sieve[byte] |= bit
    return sieve


@inline
def _is_edge(
    sieve: NDArray[np.uint8], starts: NDArray[np.int64], targets: Nodes, child: int, parent: int
) -> bool:
    byte, bit = _sieve_bit(sieve, child, parent)
    if not sieve[byte] & bit:
        return False
    low, high = starts[child], starts[child + 1]
    while low < high:
        middle = (low + high) >> 1
        if targets[middle] == parent:
            return True
        low, high = (middle + 1, high) if targets[middle] < parent else (low, middle)
    return False


@kernel(parallel=True)
def corrupt(
    positives: Nodes,
    first: int,
    negatives: int,
    key: int,
    sieve: NDArray[np.uint8],
    starts: NDArray[np.int64],
    targets: Nodes,
    ends: Nodes,
    labels: Floats,
) -> None:
    """Writes each positive, then its negatives, to `ends` (2, pairs) and `labels` (1, pairs).

    Negatives replace the parent and the child in turn. A draw that is a self-loop, or an edge of the
    adjacency (starts, targets) and its sieve, is made again; after 16 tries the pair is void. `first` is the place of
    these positives in their epoch.
    """
    nodes = len(starts) - 1
    for i in prange(len(positives)):
        place = np.int64(i) * (1 + negatives)
        ends[0, place], ends[1, place], labels[0, place] = positives[i, 0], positives[i, 1], POSITIVE
        for j in range(1, 1 + negatives):
            counter = ((first + np.int64(i)) * (1 + negatives) + j) * _TRIES
            child, parent, label = np.int64(positives[i, 0]), np.int64(positives[i, 1]), VOID
            for attempt in range(_TRIES):
                node = _random_node(key, counter + attempt, nodes)
                child, parent = (child, node) if (np.int64(i) * negatives + j) & 1 else (node, parent)
                if child != parent and not _is_edge(sieve, starts, targets, child, parent):
                    label = NEGATIVE
                    break
            ends[0, place + j], ends[1, place + j], labels[0, place + j] = child, parent, label
