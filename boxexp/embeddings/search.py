"""Finding the nodes under which a child scores at least some floor. Ranks, lists and the threshold all start here."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

HITS_AT_ONCE = 1 << 17
_SCORES_AT_ONCE = 1 << 20


class Hits(NamedTuple):
    """What a run of the children found. The hits of its `i`th are those from `starts[i]` to `starts[i + 1]`."""

    children: slice
    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray

    def for_each(self, values: np.ndarray) -> np.ndarray:
        """From a value for each of the children that were asked, to one for each hit."""
        return values[self.children].repeat(np.diff(self.starts))


class Search(NamedTuple):
    """`find(children, floors)` gives the nodes that reach each child's floor, and those that score NaN.

    Its score of a pair is within `slack` of the model's, so a floor must allow for that.
    """

    find: Callable[[np.ndarray, np.ndarray], Iterator[Hits]]
    error: float
    skips: bool = False  # is it quicker at a higher floor?

    def slack(self, scores: np.ndarray | float) -> np.ndarray:
        return self.error * (1 + np.abs(np.nan_to_num(scores)))


def full_scan(score_rows: Callable[[np.ndarray], np.ndarray], nodes: int) -> Search:
    """For any score. `score_rows` gives that of some children under every node, in float64."""

    def find(children: np.ndarray, floors: np.ndarray) -> Iterator[Hits]:
        size = max(1, _SCORES_AT_ONCE // nodes)
        for first in range(0, len(children), size):
            some = slice(first, min(first + size, len(children)))
            scores = score_rows(children[some])
            rows, parents = np.nonzero(~(scores < floors[some, None]))
            yield Hits(some, np.searchsorted(rows, np.arange(len(scores) + 1)), parents, scores[rows, parents])

    return Search(find, 1e-9)
