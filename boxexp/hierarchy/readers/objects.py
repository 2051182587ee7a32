"""Hierarchies that are already in Python: a networkx graph, or (child, parent) pairs."""

from collections.abc import Iterable, Mapping
from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.io.table import tidy


def read_object(source: Any) -> Draft:
    if hasattr(source, "is_directed"):
        draft = Draft("The graph", "networkx graph", "each edge runs from child to parent")
        draft.to_reverse = "pass graph.reverse()"
        add_networkx(draft, source)
        return draft
    require(
        isinstance(source, Iterable) and not isinstance(source, Mapping | bytes),
        f"A hierarchy is a path, a networkx graph or (child, parent) pairs, not {type(source).__name__}.",
    )
    draft = Draft("The list of pairs", "list of pairs", "each pair is child, then parent")
    draft.to_reverse = "swap each pair"
    # A set's order changes with the hash seed.
    for number, pair in enumerate(sorted(source, key=str) if isinstance(source, set | frozenset) else source):
        ends = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str | Mapping) else []
        if len(ends) != 2 or ends[0] is None:
            raise UserError(f"Item {number} is not a (child, parent) pair: {shown(str(pair))}.")
        if ends[1] is None:
            draft.add_node(str(ends[0]))
        else:
            draft.add_edge(str(ends[0]), str(ends[1]))
    return draft


def add_networkx(draft: Draft, graph: Any) -> None:
    draft.directed = graph.is_directed()
    for node, attributes in graph.nodes(data=True):
        name = str(node)
        if name in draft.numbers:
            raise UserError(f"{draft.source} has two nodes that are both {shown(name)} as text. Rename one.")
        draft.add_node(name)
        labels = (attributes.get(key) for key in ("label", "name", "Label", "Name"))
        if label := next((str(label) for label in labels if label is not None), None):
            draft.labels[name] = tidy(label)
    for child, parent in graph.edges():
        draft.add_edge(str(child), str(parent))
