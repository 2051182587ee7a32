"""A graph of named nodes."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from boxexp.hierarchy.closure import transitive_closure
from boxexp.hierarchy.edges import Edges


@dataclass(frozen=True)
class Graph:
    """Node `i` is `names[i]`. Edges are distinct, have no self-loop and, if directed, form no cycle."""

    names: list[str]
    edges: Edges
    directed: bool = True
    labels: dict[str, str] = field(default_factory=dict)  # readable text for names that are ids
    aliases: dict[str, str] = field(default_factory=dict)  # a merged or equivalent node -> the name kept
    codes: dict[str, str] = field(default_factory=dict)  # a second name, such as an id beside a path -> the name
    definitions: dict[str, str] = field(default_factory=dict)
    obsolete: dict[str, list[str]] = field(default_factory=dict)  # a left-out term's id or label -> its replacements
    synonyms: dict[str, list[str]] = field(default_factory=dict)  # by name
    translations: dict[str, dict[str, str]] = field(default_factory=dict)  # a name's labels, by language tag

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def closure(self) -> Edges:
        """Every (descendant, ancestor) pair, sorted."""
        return transitive_closure(self.edges, len(self))

    def fingerprint(self, *pairs: Edges) -> str:
        """A short digest of the names and of these sets of pairs."""
        digest = hashlib.sha256("\0".join(self.names).encode(errors="surrogatepass"))
        for edges in pairs:
            digest.update(b"|" + np.ascontiguousarray(edges, "<i4").tobytes())
        return digest.hexdigest()[:16]

    def subgraph(self, nodes: NDArray[np.integer]) -> "Graph":
        """The given nodes, in that order, with the edges among them."""
        position = np.full(len(self), -1, np.int32)
        position[nodes] = np.arange(len(nodes))
        edges = position[self.edges]
        return replace(self, names=[self.names[node] for node in nodes.tolist()], edges=edges[(edges >= 0).all(axis=1)])
