"""Drawing negatives. Each draw is a hash of its place in the epoch, so threads cannot change it."""

from typing import NamedTuple

import numpy as np
from numba import prange
from numpy.typing import NDArray

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import prefetch
from boxexp.kernels.tiles import Floats, Nodes

POSITIVE, NEGATIVE, VOID = 1.0, -1.0, 0.0  # a void pair takes no part in the loss
_TRIES = 16
_CHUNK = 256  # positives for a thread at a time

Keys = NDArray[np.int64]


class Known(NamedTuple):
    """The edges that no negative may be."""

    table: Keys  # (1, places): a hash table of their keys; 0, which would be a self-loop, marks a free place
    sieve: Keys  # (1, words): a bit for each, among about twenty; it stays in the cache, and clears most draws


class Draws(NamedTuple):
    first: int  # the place of the batch's positives in their epoch
    negatives: int
    parents_only: int  # if 1, no child is replaced
    key: int
    nodes: int


@inline
def _random_node(key: int, counter: int, nodes: int) -> int:
    """SplitMix64 (Steele et al. 2014), scaled to range(nodes)."""
    x = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((x >> np.uint64(32)) * np.uint64(nodes)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def _key(ends: Nodes, place: int) -> int:
    return np.int64(ends[0, place]) << 32 | ends[1, place]


@inline
def _home(table: Keys, pair: int) -> int:
    return _random_node(0, pair, table.shape[1])


@inline
def _place(table: Keys, pair: int) -> int:
    """Where the pair is in the hash table, or else the free place where it would go."""
    place = _home(table, pair)
    while table[0, place] != pair and table[0, place] != 0:
        place = place + 1 if place + 1 < table.shape[1] else 0
    return place


@inline
def _bit(sieve: Keys, pair: int) -> int:
    return _random_node(1, pair, 64 * sieve.shape[1])


@kernel
def _insert(known: Known, pairs: Keys) -> None:
    known.sieve[0, 0] = 1  # the bit of every self-loop
    for pair in pairs:
        bit = _bit(known.sieve, pair)
        known.table[0, _place(known.table, pair)] = pair
        known.sieve[0, bit >> 6] |= 1 << (bit & 63)


def known_edges(pairs: Keys) -> Known:
    sizes = 3 * len(pairs) + 1, min(len(pairs) // 3 + 1, 1 << 26)
    known = Known(*(np.zeros((1, size), np.int64) for size in sizes))  # NumPy asks for huge pages, and Numba does not
    _insert(known, pairs)
    return known


@inline
def _draw(positives: Nodes, i: int, j: int, attempt: int, s: Draws) -> tuple[int, int]:
    """A positive's `j`th negative, which replaces its parent or its child, in turn."""
    node = _random_node(s.key, ((s.first + i) * (1 + s.negatives) + j) * _TRIES + attempt, s.nodes)
    keeps_child = (i * s.negatives + j | s.parents_only) & 1
    child, parent = positives[np.uint64(i), 0], positives[np.uint64(i), 1]
    return (child if keeps_child else node), (node if keeps_child else parent)


@kernel
def _corrupt(positives: Nodes, s: Draws, known: Known, ends: Nodes, labels: Floats, start: int) -> None:
    """It draws in rounds, and asks for memory a pass before it reads it, so that the waits overlap."""
    (table, sieve), width = known, 1 + s.negatives
    waiting, count = np.empty((min(_CHUNK, len(positives)) * width, 2), np.int32), 0  # (positive, its negative)
    for i in range(start, min(start + _CHUNK, len(positives))):
        ends[0, i * width], ends[1, i * width], labels[0, i * width] = positives[i, 0], positives[i, 1], POSITIVE
        for j in range(1, width):
            waiting[count, 0], waiting[count, 1] = i, j
            count += 1
    bits = np.empty(len(waiting), np.uint32)
    for attempt in range(_TRIES):
        drawn, doubted, count = count, 0, 0
        for row in range(drawn):
            i, j = waiting[row, 0], waiting[row, 1]
            place, (child, parent) = np.uint64(i * width + j), _draw(positives, i, j, attempt, s)
            ends[0, place], ends[1, place], labels[0, place] = child, parent, NEGATIVE
            bits[row] = bit = _bit(sieve, child << 32 | parent) if child != parent else 0
            prefetch(sieve, 0, bit >> 6)
        for row in range(drawn):
            if sieve[0, bits[row] >> 6] >> (bits[row] & 63) & 1:
                waiting[doubted, 0], waiting[doubted, 1] = waiting[row, 0], waiting[row, 1]
                doubted += 1
        for row in range(doubted):
            prefetch(table, 0, _home(table, _key(ends, waiting[row, 0] * width + waiting[row, 1])))
        for row in range(doubted):
            i, j = waiting[row, 0], waiting[row, 1]
            place = i * width + j
            if ends[0, place] == ends[1, place] or table[0, _place(table, _key(ends, place))] != 0:
                labels[0, place], waiting[count, 0], waiting[count, 1] = VOID, i, j
                count += 1


@kernel(parallel=True)
def corrupt(positives: Nodes, draws: Draws, known: Known, ends: Nodes, labels: Floats) -> None:
    """Writes each positive, then its negatives, to `ends` (2, pairs) and `labels` (1, pairs).

    A draw that is a self-loop, or is `known`, is made again; after 16 tries the pair is void.
    """
    table, sieve = known  # Numba cannot carry a tuple of arrays into a parallel loop
    for chunk in prange((len(positives) + _CHUNK - 1) // _CHUNK):
        _corrupt(positives, draws, Known(table, sieve), ends, labels, np.int64(chunk) * _CHUNK)
