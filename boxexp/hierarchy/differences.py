"""What changed between two versions of a hierarchy, whatever formats they were read from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from boxexp.hierarchy.edges import Adjacency, among
from boxexp.hierarchy.graph import Graph

Entry = dict[str, Any]


class Differences(NamedTuple):
    """An entry for each node. A node that was both renamed and moved is in both lists."""

    added: list[Entry]
    removed: list[Entry]
    renamed: list[Entry]
    moved: list[Entry]


class Version:
    """A graph, with what identifies its nodes from one version to the next."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.is_paths = all(self._is_step(child, parent) for child, parent in graph.edges[:1000].tolist())
        # A path changes when its node moves, and the id beside it does not.
        codes = {name: code for code, name in reversed(graph.codes.items())} if self.is_paths else {}
        self.has_ids = len(codes) == len(graph) if self.is_paths else bool(graph.labels)
        self.ids = [codes[name] for name in graph.names] if self.is_paths and self.has_ids else graph.names

    def _is_step(self, child: int, parent: int) -> bool:
        name, above = self.graph.names[child], self.graph.names[parent]
        label = self.graph.labels.get(name, name)
        return len(name) > len(above) + len(label) and name.startswith(above) and name.endswith(label)

    @cached_property
    def labels(self) -> list[str]:
        return list(map(self.graph.labels.get, self.graph.names, self.graph.names))

    @cached_property
    def _up(self) -> Adjacency:
        return Adjacency.of(self.graph.edges, len(self.graph))

    @cached_property
    def _down(self) -> Adjacency:
        return Adjacency.of(self.graph.edges[:, ::-1], len(self.graph))

    def parents(self, node: int) -> list[int]:
        return self._up.targets[self._up.starts[node] : self._up.starts[node + 1]].tolist()

    def children(self, node: int) -> list[int]:
        return self._down.targets[self._down.starts[node] : self._down.starts[node + 1]].tolist()

    def entry(self, node: int) -> Entry:
        return {"id": self.ids[node], "label": self.labels[node]}

    def parent_entries(self, node: int) -> list[Entry]:
        return list(map(self.entry, self.parents(node)))


class _Matching:
    """`partner` has the new node of each old one, and `origin` the old node of each new one, or -1."""

    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        numbers = dict(zip(new.ids, range(len(new.ids)), strict=True))
        self.partner = np.array([numbers.get(one, -1) for one in old.ids])
        self.origin = np.full(len(new.ids), -1)
        self.origin[self.partner[self.partner >= 0]] = np.flatnonzero(self.partner >= 0)
        shared = int((self.partner >= 0).sum())
        if not (old.has_ids and new.has_ids and 2 * shared >= min(len(old.ids), len(new.ids))):
            self._by_labels()

    def _join(self, old: int, new: int) -> None:
        self.partner[old], self.origin[new] = new, old

    def _by_labels(self) -> None:
        """Where ids cannot tell: by the place of a label, then by a label alone, then by a node's children."""
        roots = (np.setdiff1d(np.arange(len(side.ids)), side.graph.edges[:, 0]) for side in (self.old, self.new))
        self._pair_up(*(nodes.tolist() for nodes in roots))
        while True:
            unmatched = np.flatnonzero(self.partner < 0)
            edges = self.old.graph.edges
            above = np.unique(edges[self.partner[edges[:, 0]] < 0, 1])
            self._descend(above[self.partner[above] >= 0].tolist())
            rest = (np.flatnonzero(side < 0).tolist() for side in (self.partner, self.origin))
            self._descend(self._pair_up(*rest))
            for node in np.flatnonzero(self.partner < 0).tolist():
                self._by_children(node)
            if (self.partner < 0).sum() in (0, len(unmatched)):
                return

    def _descend(self, waiting: list[int]) -> None:
        while waiting:
            node = waiting.pop()
            if children := self.old.children(node):
                waiting += self._pair_up(children, self.new.children(self.partner[node]))

    def _pair_up(self, old: Iterable[int], new: Iterable[int]) -> list[int]:
        """Joins those that are still free, and whose label occurs once on each side. Gives the old ones."""
        before = _by_unique_label(self.old, (node for node in old if self.partner[node] < 0))
        after = _by_unique_label(self.new, (node for node in new if self.origin[node] < 0))
        labels = [label for label in before if label in after]
        for label in labels:
            self._join(before[label], after[label])
        return [before[label] for label in labels]

    def _by_children(self, node: int) -> None:
        """A node that is gone was renamed if a new one has most of its children, and few others."""
        children = self.old.children(node)
        kept = (self.partner[child] for child in children if self.partner[child] >= 0)
        heirs = Counter(parent for child in kept for parent in self.new.parents(child) if self.origin[parent] < 0)
        for heir, count in heirs.most_common(1):
            if 2 * count > max(len(children), len(self.new.children(heir))):
                self._join(node, heir)


def _by_unique_label(version: Version, nodes: Iterable[int]) -> dict[str, int]:
    groups = defaultdict(list)
    for node in nodes:
        groups[version.labels[node]].append(node)
    return {label: same[0] for label, same in groups.items() if len(same) == 1}


def differences(before: Graph, after: Graph) -> Differences:
    """A node is moved if its own parents changed, so a branch that moves is one entry."""
    old, new = Version(before), Version(after)
    matching = _Matching(old, new)
    partner, origin = matching.partner, matching.origin

    edges = partner[before.edges]
    edges = edges[edges[:, 0] >= 0]
    is_kept = (edges[:, 1] >= 0) & among(edges.clip(0), after.edges)
    gained = after.edges[~among(after.edges, edges[is_kept]), 0]
    moved = np.union1d(edges[~is_kept, 0], gained[origin[gained] >= 0])

    pairs = enumerate(origin.tolist())
    renamed = [(was, now) for now, was in pairs if was >= 0 and old.labels[was] != new.labels[now]]
    if not (before.labels and after.labels):  # a file of bare ids says nothing of labels
        renamed = [(was, now) for was, now in renamed if old.ids[was] != new.ids[now]]
    return Differences(
        [new.entry(node) | {"parents": new.parent_entries(node)} for node in np.flatnonzero(origin < 0).tolist()],
        [old.entry(node) | {"parents": old.parent_entries(node)} for node in np.flatnonzero(partner < 0).tolist()],
        [new.entry(now) | {"old_label": old.labels[was]} for was, now in renamed],
        [
            new.entry(node) | {"parents": new.parent_entries(node), "old_parents": old.parent_entries(origin[node])}
            for node in moved.tolist()
        ],
    )
