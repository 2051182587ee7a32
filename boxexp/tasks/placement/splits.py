"""A taxonomy to train on, and terms that were held out of it."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, among
from boxexp.hierarchy.graph import Graph
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy, Term, leave_out

_FEWEST, _MOST_HELD_OUT = 3, 1000


class HeldOut(NamedTuple):
    terms: list[Term]
    parents: Edges  # a row of (the term's number, a node of the training taxonomy) for each true parent

    def are_parents(self, nodes: Numbers) -> np.ndarray:
        """For (terms, choices) of nodes, where -1 is no node."""
        terms = np.broadcast_to(np.arange(len(nodes))[:, None], nodes.shape)
        pairs = np.stack([terms, nodes.clip(0)], -1).reshape(-1, 2)
        return among(pairs, self.parents).reshape(nodes.shape) & (nodes >= 0)

    def hits1(self, nodes: Numbers) -> float:
        """The share of these first choices, one for each term, that are true parents."""
        return float(self.are_parents(nodes[:, None]).mean())

    def names_alone(self) -> "HeldOut":
        return HeldOut([Term(term.name) for term in self.terms], self.parents)


@dataclass(frozen=True)
class Split:
    train: Taxonomy
    valid: HeldOut
    test: HeldOut
    saved: Taxonomy  # the one that the saved model knows
    published: dict[str, Numbers] = field(default_factory=dict)  # other systems' first choices for the test terms

    def fingerprint(self, *parts: HeldOut) -> str:
        texts = [self.train.terms, self.train.graph.fingerprint(self.train.graph.edges, *(p.parents for p in parts))]
        return hashlib.sha256(ascii([texts, [part.terms for part in parts]]).encode()).hexdigest()[:16]


def without(graph: Graph, valid: Numbers, test: Numbers) -> tuple[Taxonomy, list[HeldOut], Numbers]:
    """What remains, the two sets of terms, and the test nodes that are scored: those with an ancestor that remains."""
    removed, terms = np.concatenate([valid, test]), Taxonomy(graph).terms
    edges, parents = leave_out(graph.edges, len(graph), removed)
    kept, parts = np.setdiff1d(np.arange(len(graph)), removed), []
    for name, rows in {"validation": parents[:, 0] < len(valid), "test": parents[:, 0] >= len(valid)}.items():
        require(rows.any(), f"No {name} term has a parent among the training terms.")
        places, numbers = np.unique(parents[rows, 0], return_inverse=True)
        pairs = np.stack([numbers, np.searchsorted(kept, parents[rows, 1])], 1).astype(np.int32)
        parts.append(HeldOut([terms[node] for node in removed[places]], pairs))
    names = [graph.names[node] for node in kept]
    labels, definitions = ({n: texts[n] for n in names if n in texts} for texts in (graph.labels, graph.definitions))
    rest = Graph(names, np.searchsorted(kept, edges).astype(np.int32), labels=labels, definitions=definitions)
    require(len(edges), "The training terms have no edges between them.")
    return Taxonomy(rest), parts, removed[places]


def hold_out(graph: Graph, seed: int) -> Split:
    """A tenth of the nodes that have a parent go to validation and a tenth to the test, up to a thousand each."""
    require(graph.directed, "Placement needs to know which end of an edge is the parent. Leave out data.undirected.")
    whole, children = Taxonomy(graph), np.unique(graph.edges[:, 0])
    few = f"Placement needs {_FEWEST} or more nodes that have a parent, and this has {len(children)}."
    require(len(children) >= _FEWEST, few)
    count = int(np.clip(len(children) // 10, 1, _MOST_HELD_OUT))
    valid, test = np.sort(np.random.default_rng([seed, 0]).permutation(children)[: 2 * count].reshape(2, -1))
    basic = Graph(graph.names, whole.edges, labels=graph.labels, definitions=graph.definitions)
    train, parts, _ = without(basic, valid, test)
    return Split(train, parts[0], parts[1], whole)
