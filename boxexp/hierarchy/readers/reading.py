"""From a draft to a sound graph. What shows that the draft is wrong is refused here, whatever its format."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.edges import Edges, distinct
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.cycles import without_cycles
from boxexp.hierarchy.readers.draft import Draft, Origin, shown
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.hierarchy.readers.words import nearest_tag
from boxexp.io.table import folded

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060]")

_UNTAGGED = "und"  # BCP 47's tag for a language that is not known


@dataclass(frozen=True)
class Reading:
    graph: Graph
    warnings: list[str]
    format: str
    columns: dict[str, str]  # "child", "parent", "path" or "label" -> which column, in words
    direction: str  # why the child is the child, in words
    origin: Origin


def finish(draft: Draft, options: ReaderOptions) -> Reading:
    names, directed = list(draft.numbers), draft.directed and not options.undirected
    edges = _distinct_edges(draft, names, directed)
    require(len(edges), f"{draft.source} has no edge between two different nodes. Read as: {draft.format}.")
    _choose_labels(draft, options.language)
    codes = {code: name for code, name in draft.codes.items() if code not in draft.numbers}
    graph = Graph(
        names,
        edges,
        directed,
        draft.labels,
        draft.aliases,
        {code: name for code, name in codes.items() if code not in draft.shared_codes} if draft.shared_codes else codes,
        draft.definitions,
        draft.obsolete,
        _new_synonyms(draft),
        draft.translations,
    )
    _check_shape(draft, graph)
    _check_spellings(draft, names)
    if directed:
        graph = without_cycles(graph, draft, merge=options.cycles == "merge")
    direction = draft.direction if directed else "none"
    return Reading(graph, draft.warnings, draft.format, draft.columns, direction, draft.origin)


def _distinct_edges(draft: Draft, names: list[str], directed: bool) -> Edges:
    edges = draft.edges
    loops = edges[:, 0] == edges[:, 1]
    draft.warn_of("Self-loops dropped", [names[node] for node in edges[loops, 0]])
    kept = distinct(edges[~loops])
    if repeats := len(edges) - loops.sum() - len(kept):
        draft.warnings.append(f"Repeated edges dropped: {repeats:,}.")
    return kept if directed else distinct(np.sort(kept, axis=1))


def _new_synonyms(draft: Draft) -> dict[str, list[str]]:
    """Each once, and none that is already a name or a label of its node."""
    synonyms = {}
    for name, texts in draft.synonyms.items():
        known = {name, draft.labels.get(name), *draft.translations.get(name, {}).values()}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            synonyms[name] = new
    return synonyms


def _check_shape(draft: Draft, graph: Graph) -> None:
    has_parent, has_child = (np.bincount(ends, minlength=len(graph)) > 0 for ends in graph.edges.T)
    lone = np.flatnonzero(~has_parent & ~has_child)
    draft.warn_of("Nodes with no edge, which are kept", [graph.names[node] for node in lone])
    if not (graph.directed and draft.doubt):
        return
    roots, leaves = (has_child & ~has_parent).sum(), (has_parent & ~has_child).sum()
    if roots > (max(2 * leaves, 3) if draft.doubt.is_convention else leaves):
        child, parent = (shown(graph.names[node]) for node in graph.edges[0])
        raise UserError(
            f"{draft.source} seems to be upside down: with {child} under {parent}, it has more roots ({roots:,}) than "
            f"leaves ({leaves:,}). To turn it round, {draft.doubt.to_reverse}. "
            f"If it is right, {draft.doubt.to_confirm}."
        )


def _loosely(name: str) -> str:
    plain = name if name.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", name))
    return folded(plain).removesuffix(".")


def _check_spellings(draft: Draft, names: list[str]) -> None:
    """Names are exact, so a slip of the keyboard in the name of a parent makes a second node."""
    if len(set(map(hash, map(_loosely, names)))) == len(names):
        return
    first: dict[str, str] = {}
    pairs = ((first.setdefault(_loosely(name), name), name) for name in names)
    twins = [(earlier, name) for earlier, name in pairs if earlier is not name]
    unlisted = set(draft.unlisted() if draft.listed else ())
    slips = [pair for pair in twins if not unlisted.isdisjoint(pair)]
    # Where most such names have rows of their own, as ids may, the difference is meant.
    if slips and 2 * len(slips) >= len(twins):
        known, slip = sorted(slips[0], key=unlisted.__contains__)
        raise UserError(
            f"{draft.where(slip)}: {shown(slip)} is spelled almost like {shown(known)}. "
            "If they are one node, spell them alike. If they are two, give each a row of its own."
        )
    if twins:
        example = " and ".join(map(shown, twins[0]))
        draft.warnings.append(f"Names spelled almost alike, which stay apart: {len(twins):,} ({example}).")


def _choose_labels(draft: Draft, language: str | None) -> None:
    """A node that has no label in `language` keeps the one that it has."""
    if language and (draft.labels or draft.translations):
        tags = sorted({tag for labels in draft.translations.values() for tag in labels})
        fix = f"Give it one of {', '.join(tags)}." if tags else "Its labels name no language, so leave it out."
        require(
            nearest_tag(tags, language), f"{draft.source} has no label in --language {language} (data.language). {fix}"
        )
        for name, labels in draft.translations.items():
            if tag := nearest_tag(labels, language):
                if name in draft.labels and draft.labels[name] not in labels.values():
                    labels[_UNTAGGED] = draft.labels[name]
                draft.labels[name] = labels[tag]
    draft.translations = {
        name: labels for name, labels in draft.translations.items() if set(labels.values()) != {draft.labels.get(name)}
    }
