"""Terms, a hierarchy whose nodes are terms, and what is left of it when some are taken out."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxexp.hierarchy.ancestry import Ancestry
from boxexp.hierarchy.edges import Adjacency, Edges, distinct
from boxexp.io.table import clean_text

MAX_CHARACTERS = 2000  # of a name, and of a definition; the rest is not read

_SENSE = re.compile(r"(\|\|.*|\.[nvars]\.\d\d)$")  # as in "dog.n.01" and "dog||dog.n.01"

Numbers = NDArray[np.integer]


class Term(NamedTuple):
    """The text by which a node, or something that is to become one, is known."""

    name: str
    definition: str = ""

    @property
    def text(self) -> str:
        return f"{self.name}: {self.definition}" if self.definition else self.name

    def plain(self) -> "Term":
        """What a model reads: spaces for underscores, no sense number, and no "NAME is" before the definition."""
        name, definition = (" ".join(clean_text(text[:MAX_CHARACTERS]).replace("_", " ").split()) for text in self)
        name = _SENSE.sub("", name) or name
        subject, _, rest = definition.partition(" is ")
        return Term(name, rest if rest and sorted(words(subject)) == sorted(words(name)) else definition)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def leave_out(edges: Edges, count: int, nodes: Numbers) -> tuple[Edges, Edges]:
    """Takes `nodes` out of a graph of `count`, and joins their children to their parents. Nothing is renumbered.

    Gives the edges that remain, and a row of (place in `nodes`, nearest ancestor that remains) for each true parent.
    """
    place, parents, settled = np.full(count, -1, np.int32), Adjacency.of(edges, count), [edges[:0]]
    place[nodes] = np.arange(len(nodes))
    while len(edges):
        gone = place[edges[:, 1]] >= 0
        settled.append(edges[~gone])
        child, parent = edges[gone].T
        edges = parents.leaving(parent)
        edges[:, 0] = np.repeat(child, np.diff(parents.starts)[parent])
        edges = distinct(edges)
    joined = distinct(np.concatenate(settled))
    is_removed = place[joined[:, 0]] >= 0
    return joined[~is_removed], np.stack([place[joined[is_removed, 0]], joined[is_removed, 1]], 1)


def _folded(name: str) -> str:
    return Term(name).plain().name.casefold()


class Taxonomy(Ancestry):
    max_nodes = 200_000

    @cached_property
    def terms(self) -> list[Term]:
        definitions = (self.graph.definitions.get(name, "") for name in self.graph.names)
        return [Term(self.label(node), definition).plain() for node, definition in enumerate(definitions)]

    def find(self, text: str) -> list[int]:
        """The node with this id, or else those with this label, this label in another language, or this synonym."""
        return [self._rows[text]] if text in self._rows else self._by_name.get(_folded(text), [])

    def describe(self, text: str) -> str:
        """The text, with the labels of the nodes that it finds if they are called otherwise."""
        labels = [self.label(node) for node in self.find(text)]
        is_own = text in self._rows or _folded(text) in map(_folded, labels)
        return text if is_own else f"{text} = {' or '.join(labels)}"

    @cached_property
    def _rows(self) -> dict[str, int]:
        rows = {name: node for node, name in enumerate(self.graph.names)}
        return rows | {alias: rows[name] for alias, name in self.graph.aliases.items()}

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        translations = {name: [*labels.values()] for name, labels in self.graph.translations.items()}
        labels = {name: [self.graph.labels.get(name) or name] for name in self._rows}
        nodes_of: dict[str, list[int]] = {}
        for texts_of in self.graph.synonyms, translations, labels:  # the later win
            nodes = defaultdict[str, set[int]](set)
            for name, texts in texts_of.items():
                for text in texts:
                    nodes[_folded(text)].add(self._rows[name])
            nodes_of |= {text: sorted(same) for text, same in nodes.items()}
        return nodes_of

    @cached_property
    def has_definitions(self) -> bool:
        return any(term.definition for term in self.terms)

    def is_below(self, children: Numbers, parents: Numbers) -> NDArray[np.bool_]:
        """For each pair of two arrays that broadcast together."""
        children, parents = np.broadcast_arrays(children, parents)
        return self.ancestors[children.ravel(), parents.ravel()].reshape(children.shape)

    def branch_sums(self, vectors: np.ndarray) -> np.ndarray:
        """For each node, the sum of its own vector and those of all below it."""
        return self.ancestors.T @ vectors.astype(np.float32) + vectors
