"""Which nodes a plot shows, and what the model says lies above each."""

from dataclasses import dataclass, replace
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import require
from boxexp.kernels.nesting import BoxTree
from boxexp.tasks.graph.model import GraphModel, Rows
from boxexp.tasks.graph.names import Names

MOST_EXACT, MOST_LEARNED = 6_000, 2_000  # nodes shown
_NUMBERS = 100_000_000  # pairs scored times dim, which takes some seconds
_PAIRS = 1 << 22  # the most listed at once


@dataclass(frozen=True)
class Outline:
    """Nodes are numbered from the most general. The first `len(self)` are shown; the rest lie above those."""

    model: GraphModel
    rows: Rows  # each node's row in the model
    ancestors: list[NDArray[np.int32]]  # of each node shown, in the order of `GraphModel.ancestors`
    complete: bool  # if not, there were too many nodes to try them all as ancestors
    total: int  # how many were asked for
    under: str | None

    def __len__(self) -> int:
        return len(self.ancestors)

    @property
    def parents(self) -> list[int]:
        """A tree to lay out and colour by: each node's best ancestor of those before it, or else -1."""
        return [int(next(iter(above[above < node]), -1)) for node, above in enumerate(self.ancestors)]

    @property
    def holders(self) -> list[int]:
        """The nodes shown that are some other's ancestor."""
        return np.intersect1d(np.concatenate(self.ancestors), np.arange(len(self))).tolist()

    @property
    def sizes(self) -> list[int]:
        """Of each node's subtree, itself included."""
        sizes = [1] * len(self)
        for child, parent in reversed(list(enumerate(self.parents))):
            if parent >= 0:
                sizes[parent] += sizes[child]
        return sizes


def _most_general(model: GraphModel, rows: Rows) -> Rows:
    if not model.is_exact:
        return rows[np.argsort(model.depths[rows], kind="stable")[:MOST_LEARNED]]
    # An exact leaf can have a vast box, so count what each holds. With corners swapped, a holder lies inside.
    z, Z = model.embeddings[rows].zZ
    held, _ = BoxTree.of(Z, z).holders(np.ones(len(rows), bool))
    return rows[np.argsort(-held, kind="stable")[:MOST_EXACT]]


def _possible_ancestors(model: GraphModel, shown: Rows) -> tuple[Rows, bool]:
    """The rows to try as ancestors, and whether no other can be one."""
    nodes = len(model.names)
    if nodes * len(shown) * model.geometry.dim <= _NUMBERS and nodes <= 2 * MOST_LEARNED:
        return np.arange(nodes), True
    if model.is_exact:
        counts, pairs = BoxTree.of(*model.embeddings.zZ).holders(np.isin(np.arange(nodes), shown), _PAIRS)
        holders = np.union1d(shown, pairs[:, 1])
        if counts.sum() <= _PAIRS and len(holders) <= 2 * MOST_EXACT:
            return holders, True
    return np.sort(shown), len(shown) == nodes


def outline(model: GraphModel, under: str | None = None) -> Outline:
    """The most general nodes of the model, or of `under` and its descendants."""
    finite = all(np.isfinite(array).all() for array in model.arrays.values())
    require(finite, "The embeddings are not all finite, so training diverged. Try a lower optimizer.lr.")
    top = np.array([] if under is None else [model.index.find(under)], np.int64)
    asked = np.arange(len(model.names))
    if under is not None:
        asked = model.index.find_all(match.name for match in model.descendants(under))
    shown = np.concatenate([top, _most_general(model, asked) if len(asked) else asked])
    shown = shown[: isqrt(_NUMBERS // model.geometry.dim)]

    # A model of just those rows gives the same answers, sooner.
    tried, complete = _possible_ancestors(model, shown)
    names = Names([model.names[row] for row in tried])
    part = replace(model, index=names, arrays={name: array[tried] for name, array in model.arrays.items()})
    above = {row: names.find_all(name for name, _ in part.ancestors(model.names[row])) for row in shown}

    places = np.searchsorted(tried, shown)
    held = np.bincount(np.concatenate(list(above.values())), minlength=len(tried))
    order = np.lexsort((-held[places], ~np.isin(shown, top)))
    nodes = np.concatenate([places[order], np.setdiff1d(np.flatnonzero(held), places)])
    numbers = np.zeros(len(tried), np.int32)
    numbers[nodes] = np.arange(len(nodes))
    ancestors = [numbers[above[row]] for row in shown[order]]
    return Outline(model, tried[nodes], ancestors, complete, len(top) + len(asked), under)
