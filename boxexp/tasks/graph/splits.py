"""Training, validation and test pairs, by the rules of Ganea et al. 2018 and Yang et al. 2024."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from boxexp.errors import require
from boxexp.hierarchy.closure import transitive_reduction
from boxexp.hierarchy.edges import Adjacency, Edges, among, both_ways, to_keys
from boxexp.hierarchy.graph import Graph

HELD_OUT = 0.05  # for validation, and again for test
FEWEST_HELD_OUT, MOST_HELD_OUT = 10, 200_000
MOST_SHOWN = 20_000  # training edges that validation scores, where none is held out
NEGATIVES_A_SIDE = 5
WHOLE, ALL_EDGES = "none, as training has the whole closure", "none, as training has every edge"
_LEAVES_HELD_OUT = 0.1  # for validation, and again for test


class Examples(NamedTuple):
    positives: Edges
    negatives: Edges


@dataclass(frozen=True)
class Split:
    """If nothing is held out, `test` is None and `valid` is the training data.

    If `directed` is false, `train` holds each edge both ways. Held-out edges keep their true direction.
    """

    graph: Graph
    train: Edges
    valid: Examples
    test: Examples | None
    origin: str
    directed: bool = True
    own_data: bool = False  # is it a user's, in the layout of the published split?
    caveat: str | None = None  # how it falls short of the published split
    unseen: int = 0  # how many of the nodes, which are the last, training must not meet

    @property
    def known_nodes(self) -> int:
        return len(self.graph) - self.unseen

    @cached_property
    def degrees(self) -> np.ndarray:
        """How many training edges leave each node."""
        return np.bincount(self.train[:, 0], minlength=len(self.graph))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What a result records about its data."""
        fingerprint = self.graph.fingerprint(self.train, *self.valid, *(self.test or ()))
        counts = {"nodes": len(self.graph), "train": len(self.train) // (1 if self.directed else 2)}
        for name, examples in {"val": self.valid, "test": self.test}.items() if self.test else ():
            counts |= {name: len(examples.positives), f"{name}_negatives": len(examples.negatives)}
        counts |= {"own_data": True} if self.own_data else {}
        return counts | {"split": self.origin, "caveat": self.caveat, "fingerprint": fingerprint}


class NegativeSampler:
    """Draws, for a node, another that it has no edge to: uniformly, and with no retries."""

    def __init__(self, edges: Edges, nodes: int) -> None:
        loops = np.arange(nodes, dtype=np.int32).repeat(2).reshape(-1, 2)
        self.starts, taken = Adjacency.of(np.concatenate([edges, loops]), nodes)
        counts = np.diff(self.starts)
        self.choices = nodes - counts
        # Sorted keys of (node, how many unrelated nodes precede each related one).
        offsets = (np.arange(nodes) << 32) + self.starts[:-1]
        self.skips = offsets.repeat(counts) + taken - np.arange(len(taken))

    def draw(self, nodes: np.ndarray, rng: np.random.Generator) -> Edges:
        nodes = nodes[self.choices[nodes] > 0].repeat(NEGATIVES_A_SIDE)
        pairs = np.stack([nodes, rng.integers(self.choices[nodes])], axis=1).astype(np.int32)
        pairs[:, 1] += np.searchsorted(self.skips, to_keys(pairs), side="right") - self.starts[nodes]
        return pairs


def with_negatives(parts: list[Edges], related: Edges, nodes: int, rng: np.random.Generator) -> list[Examples]:
    """Each edge gets five wrong parents and five wrong children, where its ends have any."""
    sampler = NegativeSampler(related, nodes)
    parents = [sampler.draw(part[:, 0], rng) for part in parts]
    sampler = NegativeSampler(related[:, ::-1], nodes)
    children = [sampler.draw(part[:, 1], rng)[:, ::-1] for part in parts]
    return [Examples(part, np.concatenate(wrong)) for part, *wrong in zip(parts, parents, children, strict=True)]


def held_out_count(edges: Edges) -> int:
    return min(int(HELD_OUT * len(edges)), MOST_HELD_OUT)


def _unsplit(graph: Graph, train: Edges, related: Edges, directed: bool, rng: np.random.Generator) -> Split:
    shown = rng.permutation(train)[:MOST_SHOWN]
    [(_, negatives)] = with_negatives([shown], related, len(graph), rng)
    if directed:
        negatives = np.concatenate([negatives, shown[:, ::-1]])
    require(len(negatives), "Every node is linked to every other, so there is nothing to learn.")
    return Split(graph, train, Examples(shown, negatives), None, "none, as the graph is too small", directed)


def closure_split(graph: Graph, closure_percent: float, seed: int) -> Split:
    """Training has the basic edges and that percentage of the indirect ones, of which 10% are held out."""
    fits = 0 <= closure_percent <= 90 or closure_percent == 100
    require(fits, f"data.closure_percent is from 0 to 90, or 100 to hold nothing out, not {closure_percent}.")
    rng = np.random.default_rng(seed)
    if closure_percent == 100:
        return replace(_unsplit(graph, graph.closure, graph.closure, True, rng), origin=WHOLE)
    basic = transitive_reduction(graph.edges, graph.closure, len(graph))
    indirect = graph.closure[~among(graph.closure, basic)]
    if (held := held_out_count(indirect)) < FEWEST_HELD_OUT:
        return _unsplit(graph, graph.closure, graph.closure, True, rng)
    indirect = indirect[rng.permutation(len(indirect))]
    valid, test = with_negatives([indirect[:held], indirect[held : 2 * held]], graph.closure, len(graph), rng)
    given = indirect[2 * held :][: int(closure_percent / 100 * len(indirect))]
    return Split(graph, np.concatenate([basic, given]), valid, test, f"drawn from seed {seed}")


def without_directions(split: Split) -> Split:
    """Training sees each of its edges both ways. What is held out stays as it is."""
    return replace(split, train=both_ways(split.train), directed=False)


def direct_edge_split(graph: Graph, seed: int) -> Split:
    """Training has the basic edges with their directions hidden, and is tested on indirect ones.

    Where there are too few of those, or no directions to tell them by, it has every edge and nothing is held out.
    """
    if graph.directed and (split := closure_split(graph, 0, seed)).test:
        return without_directions(split)
    basic = transitive_reduction(graph.edges, graph.closure, len(graph)) if graph.directed else graph.edges
    related = both_ways(graph.closure if graph.directed else basic)
    whole = _unsplit(graph, both_ways(basic), related, False, np.random.default_rng(seed))
    return whole if graph.directed else replace(whole, origin=ALL_EDGES)


def node_split(graph: Graph, closure_percent: float, seed: int) -> Split:
    """Some leaves are held out with all their ancestors, and are numbered last, where training never draws them.

    A wrong parent is a node of training, and a wrong child is another leaf of the same part.
    """
    require(graph.directed, "data.hold_out=nodes needs a hierarchy with directions.")
    require(0 <= closure_percent <= 100, f"data.closure_percent is from 0 to 100, not {closure_percent}.")
    rng = np.random.default_rng(seed)
    leaves = rng.permutation(np.setdiff1d(graph.edges[:, 0], graph.edges[:, 1]))
    count = min(int(_LEAVES_HELD_OUT * len(leaves)), MOST_SHOWN)
    fewest = f"{FEWEST_HELD_OUT / _LEAVES_HELD_OUT:.0f} leaves, and this hierarchy has {len(leaves)}"
    require(count >= FEWEST_HELD_OUT, f"data.hold_out=nodes needs at least {fewest}. Use data.hold_out=edges.")
    held, known = leaves[: 2 * count], len(graph) - 2 * count
    graph = graph.subgraph(np.concatenate([np.setdiff1d(np.arange(len(graph)), held), held]))
    closure = graph.closure

    basic = transitive_reduction(graph.edges, closure, len(graph))
    indirect = rng.permutation(closure[(closure[:, 0] < known) & ~among(closure, basic)])
    train = np.concatenate([basic[basic[:, 0] < known], indirect[: int(closure_percent / 100 * len(indirect))]])
    require(len(train), "No edge is left to train on without those leaves. Use data.hold_out=edges.")
    parts = []
    for first in (known, known + count):
        positives = closure[(first <= closure[:, 0]) & (closure[:, 0] < first + count)]
        children, parents = positives.repeat(NEGATIVES_A_SIDE, 0).T
        wrong_parents = np.stack([children, rng.integers(known, size=len(children))], 1)
        wrong_children = np.stack([rng.integers(first, first + count, len(parents)), parents], 1)
        negatives = np.concatenate([wrong_parents, wrong_children]).astype(np.int32)
        parts.append(Examples(positives, negatives[~among(negatives, closure)]))
    origin = f"by nodes, drawn from seed {seed}"
    return Split(graph, train, parts[0], parts[1], origin, unseen=2 * count)


def link_split(graph: Graph, train_percent: float, seed: int) -> Split:
    """Splits the closure, or an undirected graph's own edges, and hides the directions in training."""
    require(0 < train_percent <= 90, f"data.train_percent is above 0 and at most 90, not {train_percent}.")
    rng = np.random.default_rng(seed)
    edges = graph.closure if graph.directed else graph.edges
    related = both_ways(edges)
    if (held := held_out_count(edges)) < FEWEST_HELD_OUT:
        return _unsplit(graph, related, related, False, rng)
    edges = edges[rng.permutation(len(edges))]
    valid, test = with_negatives([edges[:held], edges[held : 2 * held]], related, len(graph), rng)
    require(len(valid.negatives), "Every node is linked to every other, so there is nothing to learn.")
    rest = edges[2 * held :]
    given = rest[: max(1, round(len(rest) * train_percent / 90))]
    return Split(graph, both_ways(given), valid, test, f"drawn from seed {seed}", directed=False)
