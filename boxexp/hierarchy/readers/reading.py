"""From a draft to a sound graph, with a warning for all that was changed or looks amiss."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, distinct
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.cycles import cycle_groups, merge_cycles, show_cycle
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.options import ReaderOptions, flags


@dataclass(frozen=True)
class Reading:
    graph: Graph
    warnings: list[str]
    format: str
    columns: dict[str, str]  # "child", "parent", "path" or "label" -> which column, in words
    direction: str  # why the child is the child, in words


def finish(draft: Draft, options: ReaderOptions) -> Reading:
    names, directed = list(draft.numbers), draft.directed and not options.undirected
    edges = _distinct_edges(draft, names, directed)
    require(len(edges), f"{draft.source} has no edge between two different nodes. Read as: {draft.format}.")
    codes = {code: name for code, name in draft.codes.items() if code not in draft.numbers}
    graph = Graph(names, edges, directed, draft.labels, {}, codes, draft.definitions, draft.obsolete)
    _check_shape(draft, graph)
    _check_spellings(draft, names)
    if directed and (groups := cycle_groups(graph)) is not None:
        cycle = show_cycle(graph, groups)
        require(
            options.cycles == "merge",
            f"{draft.source} has a cycle: {cycle}. Remove one of its edges, or pass {flags(cycles='merge')}.",
        )
        sizes = np.bincount(groups)
        graph = merge_cycles(graph, groups)
        require(
            len(graph.edges),
            f"{draft.source} has no edge left once cycles such as {cycle} are merged. "
            "If its edges have no direction, pass --undirected (or data.undirected=true).",
        )
        draft.warnings.append(
            f"Cycles are merged: {sizes[sizes > 1].sum():,} nodes became {(sizes > 1).sum():,}, and each "
            f"name still works. One cycle is {cycle}. To refuse cycles, pass {flags(cycles='error')}."
        )
    return Reading(graph, draft.warnings, draft.format, draft.columns, draft.direction if directed else "none")


def _distinct_edges(draft: Draft, names: list[str], directed: bool) -> Edges:
    edges = np.frombuffer(draft.ends, np.int32).reshape(-1, 2)
    loops = edges[:, 0] == edges[:, 1]
    draft.warn_of("Self-loops dropped", [names[node] for node in edges[loops, 0]])
    kept = distinct(edges[~loops])
    if repeats := len(edges) - loops.sum() - len(kept):
        draft.warnings.append(f"Repeated edges dropped: {repeats:,}.")
    return kept if directed else distinct(np.sort(kept, axis=1))


def _check_shape(draft: Draft, graph: Graph) -> None:
    has_parent, has_child = (np.bincount(ends, minlength=len(graph)) > 0 for ends in graph.edges.T)
    lone = np.flatnonzero(~has_parent & ~has_child)
    draft.warn_of("Nodes with no edge, which are kept", [graph.names[node] for node in lone])
    roots, leaves = (has_child & ~has_parent).sum(), (has_parent & ~has_child).sum()
    if graph.directed and draft.to_reverse and roots > leaves:
        draft.warnings.append(
            f"The direction may be reversed, as there are more roots ({roots:,}) than leaves ({leaves:,}). "
            f"If so, {draft.to_reverse}."
        )


def _check_spellings(draft: Draft, names: list[str]) -> None:
    """Names are exact, so a slip of the keyboard, or an id saved as a float, makes a second node."""
    first: dict[str, str] = {}
    alike = []
    has_codes = "path" in draft.columns or "code" in draft.columns  # where 1.0 is a child of 1
    for name in names:
        key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        is_float = key.endswith(".0") and not has_codes and key[:-2].lstrip("-").isdecimal()
        key = key[:-2] if is_float else key.removesuffix(".")
        key = key if key.isascii() else re.sub("[\u00ad\u200b\u200e\u200f\u2060]", "", key)  # invisible
        if (other := first.setdefault(key, name)) is not name:
            alike.append((other, name))
    if alike:
        example = " and ".join(map(shown, alike[0]))
        draft.warnings.append(f"Names spelled almost alike, which stay apart: {len(alike):,} ({example}).")
