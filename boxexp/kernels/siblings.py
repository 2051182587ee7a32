"""Drawing a child's siblings as its false parents. The draws are those of NumPy's `choice` and `permutation`."""

import numpy as np
from numba.np.random.random_methods import buffered_bounded_lemire_uint32, random_interval

from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.tiles import Nodes
from boxexp.kernels.walks import Rows


@inline
def _choose(bits: np.random.BitGenerator, among: int, chosen: Nodes, is_taken: np.ndarray) -> None:
    """Fills `chosen` with distinct numbers below `among`, in random order, by Floyd's algorithm."""
    for place, most in enumerate(range(among - len(chosen), among)):
        number = np.int64(buffered_bounded_lemire_uint32(bits, np.uint32(most)) if most else 0)
        chosen[place] = most if is_taken[number] else number
        is_taken[chosen[place]] = True
    for place in range(len(chosen) - 1, 0, -1):
        other = np.int64(buffered_bounded_lemire_uint32(bits, np.uint32(place)))
        chosen[place], chosen[other] = chosen[other], chosen[place]
    for number in chosen:
        is_taken[number] = False


@kernel
def draw_siblings(
    rng: np.random.Generator, asked: Nodes, parents: Rows, children: Rows, ancestors: Rows, drawn: Nodes
) -> None:
    """Fills a row of `drawn` for each child that is `asked`: siblings first, then other nodes, while any are left.

    None is the child, an ancestor of it, or there twice.
    """
    nodes, bits = len(parents[0]) - 1, rng.bit_generator
    barred_in, is_taken = np.full(nodes, -1), np.zeros(nodes, np.bool_)
    candidates = np.empty(len(children[1]) + nodes, np.int32)
    for row, child in enumerate(asked):
        barred_in[child] = row
        for place in range(ancestors[0][child], ancestors[0][child + 1]):
            barred_in[ancestors[1][place]] = row
        enough, count = drawn.shape[1] + 1 + ancestors[0][child + 1] - ancestors[0][child], 0
        for place in range(parents[0][child], parents[0][child + 1]):
            first, stop = children[0][parents[1][place]], children[0][parents[1][place] + 1]
            some = candidates[count : count + min(enough, stop - first)]
            if len(some) < stop - first:
                _choose(bits, stop - first, some, is_taken)
            for i in range(len(some)):
                some[i] = children[1][first + (some[i] if len(some) < stop - first else i)]
            count += len(some)
        for place in range(count - 1, 0, -1):
            other = np.int64(random_interval(bits, place))
            candidates[place], candidates[other] = candidates[other], candidates[place]
        others, found = min(enough, nodes), 0
        _choose(bits, nodes, candidates[count : count + others], is_taken)
        for node in candidates[: count + others]:
            if found < drawn.shape[1] and barred_in[node] != row:
                drawn[row, found], barred_in[node] = node, row
                found += 1
