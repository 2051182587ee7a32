"""Walks through an acyclic graph. None recurses, and none needs the transitive closure.

A set of pairs comes as compressed rows `(starts, targets)`. Results are written into the last arguments.
"""

from heapq import heappop, heappush
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxexp.kernels.jit import kernel

Rows = tuple[NDArray[np.int64], NDArray[np.int32]]


@kernel(inline="always")
def _row(rows: Rows, node: int) -> NDArray[np.int32]:
    return rows[1][rows[0][node] : rows[0][node + 1]]


@kernel
def walk(children: Rows, wrong: Rows, ties: NDArray, waiting: NDArray, cost: NDArray, steps: NDArray) -> None:
    """Visits parents before their children, always taking the cheapest node whose parents are all done.

    A visit lowers by one the `cost` of each node in its row of `wrong`. Among equals the node freed last
    goes first, and then the lowest in `ties`, a permutation; so without costs the walk is depth-first.
    `waiting` starts as the number of each node's parents, and `steps`, the time of each visit, as -1.
    """
    nodes = len(steps)
    ready: list[Any] = [(0, 0, 0) for _ in range(0)]  # empty, but of a type that Numba can tell
    for node in range(nodes):
        if not waiting[node]:
            heappush(ready, (cost[node], ties[node], node))
    turn, step = ties.copy(), 0
    while ready:
        node = heappop(ready)[2]
        if steps[node] >= 0:  # an entry from before its cost fell
            continue
        steps[node] = step
        step += 1
        for child in _row(children, node):
            waiting[child] -= 1
            if not waiting[child]:
                turn[child] -= step * nodes
                heappush(ready, (cost[child], turn[child], np.int64(child)))
        for parent in _row(wrong, node):
            cost[parent] -= 1
            if not waiting[parent] and steps[parent] < 0:
                heappush(ready, (cost[parent], turn[parent], np.int64(parent)))


@kernel
def mark_ancestors(parents: Rows, order: NDArray, marked: NDArray) -> None:
    """Marks every ancestor of a marked node. `order` has parents before their children."""
    for child in order[::-1]:
        if marked[child]:
            for parent in _row(parents, child):
                marked[parent] = True


@kernel
def ancestry(parents: Rows, order: NDArray, pairs: Rows, counts: NDArray, true: NDArray) -> None:
    """Counts each node's ancestors, itself included, and tells which (child, parent) `pairs` are true.

    In `order`, a depth-first walk, the ancestors of a node's latest parent are still at the bottom of the
    stack when the node is reached, so only those that its other parents add are searched for.
    """
    stack, stacked, steps = np.zeros_like(order), np.zeros_like(order), np.zeros_like(order)
    size = 0
    for step in range(len(order)):
        child, latest = order[step], -1
        steps[child] = step
        for parent in _row(parents, child):
            latest = max(latest, steps[parent])
        done = counts[order[latest]] if latest >= 0 else 0
        for at in range(done, size):
            stacked[stack[at]] = False
        stack[done], stacked[child], size = child, True, done + 1
        while done < size:
            for parent in _row(parents, stack[done]):
                if not stacked[parent]:
                    stack[size], stacked[parent], size = parent, True, size + 1
            done += 1
        counts[child] = size
        for at in range(pairs[0][child], pairs[0][child + 1]):
            true[at] = stacked[pairs[1][at]]
