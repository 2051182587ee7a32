"""Hierarchies that are already in Python: a networkx graph, a dict of parents, or (child, parent) pairs."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Doubt, Draft, shown, some
from boxexp.hierarchy.readers.json_files import read_json
from boxexp.hierarchy.readers.options import ReaderOptions, flags, relations_in
from boxexp.hierarchy.readers.words import RELATIONS, joined_words, link_role
from boxexp.io.table import tidy
from boxexp.io.text import Text


def read_object(source: Any, options: ReaderOptions) -> Draft:
    if isinstance(source, Mapping):
        return _read_dict(source, options)
    if hasattr(source, "is_directed"):
        draft = Draft("The graph", "networkx graph", "")
        add_networkx(draft, source, options)
        if draft.doubt:
            draft.doubt = Doubt('pass child="source"', 'pass child="target"', is_convention=True)
        return draft
    require(
        isinstance(source, Iterable) and not isinstance(source, bytes),
        f"A hierarchy is a path, a networkx graph, a dict or (child, parent) pairs, not {type(source).__name__}.",
    )
    return _read_pairs(source, options)


def _read_dict(source: Mapping, options: ReaderOptions) -> Draft:
    """As the same would be read from a JSON file."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): plain(inner) for key, inner in value.items()}
        if isinstance(value, Iterable) and not isinstance(value, str | bytes):
            return list(map(plain, _in_order(value)))
        return value

    try:
        content = json.dumps(plain(source), default=str)
    except RecursionError as error:
        raise UserError("The dict nests too deeply, or holds itself. List each parent with its children.") from error
    return read_json(Text(Path("The dict"), content, "from Python"), options)


def _in_order(items: Iterable[Any]) -> Iterable[Any]:
    """A set's order changes with the hash seed."""
    return sorted(items, key=str) if isinstance(items, set | frozenset) else items


def _is_reversed(subject: str, options: ReaderOptions, first: str, second: str) -> bool:
    ends = tuple(None if end is None else str(end) for end in (options.child, options.parent))
    forwards, backwards = ({(a, b), (a, None), (None, b)} for a, b in ((first, second), (second, first)))
    require(
        ends == (None, None) or ends in forwards | backwards,
        f"{subject} has edges whose ends are {first} and {second}. "
        f"Pass {flags(child=second, parent=first)}, or the reverse.",
    )
    return ends in backwards


def _read_pairs(source: Iterable[Any], options: ReaderOptions) -> Draft:
    options.refuse_unused("A list of pairs", "child", "parent")
    step = -1 if _is_reversed("A list of pairs", options, "1", "2") else 1
    draft = Draft("The list of pairs", "list of pairs", "each pair is " + ", then ".join(["child", "parent"][::step]))
    if options.child is options.parent is None:
        draft.doubt = Doubt("pass child=1", "pass child=2", is_convention=True)
    for number, pair in enumerate(_in_order(source)):
        ends = list(pair)[::step] if isinstance(pair, Iterable) and not isinstance(pair, str | Mapping) else []
        if len(ends) != 2 or ends[0] is None:
            raise UserError(f"Item {number} is not a (child, parent) pair: {shown(str(pair))}.")
        if ends[1] is None:
            draft.add_node(str(ends[0]))
        else:
            draft.add_edge(str(ends[0]), str(ends[1]))
    return draft


def add_networkx(draft: Draft, graph: Any, options: ReaderOptions) -> None:
    """An edge's source is the child, unless `options` say that its target is."""
    options.refuse_unused(f"{draft.source} is a graph, which", "child", "parent", "relation")
    is_reversed = _is_reversed(draft.source, options, "source", "target")
    draft.directed = graph.is_directed()
    draft.direction = f"each edge's {'target' if is_reversed else 'source'} is the child"
    if options.child is options.parent is None:
        draft.doubt = Doubt(f"pass {flags(child='source')}", f"pass {flags(child='target', parent='source')}")
    for node, attributes in graph.nodes(data=True):
        name = str(node)
        if name in draft.numbers:
            raise UserError(f"{draft.source} has two nodes that are both {shown(name)} as text. Rename one.")
        draft.add_node(name)
        labels = (attributes.get(key) for key in ("label", "name", "Label", "Name"))
        if label := next((str(label) for label in labels if label is not None), None):
            draft.labels[name] = tidy(label)
    for source, target in _chosen_edges(draft, graph, options.relation):
        draft.add_edge(*(str(target), str(source)) if is_reversed else (str(source), str(target)))


def _chosen_edges(draft: Draft, graph: Any, relation: str | None) -> list[tuple[Any, Any]]:
    """Edges may say what relation they are. Then only one kind makes the hierarchy."""
    edges = list(graph.edges(data=True))
    kinds = {(key, value) for *_, fields in edges for key, value in fields.items() if isinstance(value, str)}
    keys = sorted({key for key, value in kinds if link_role(value) or joined_words(str(key)) in RELATIONS - {"type"}})
    present = sorted({value for key, value in kinds if keys and key == keys[0]})
    wanted = relations_in(relation) if relation else present
    require(
        set(wanted) <= set(present) and (relation or len(present) < 2),
        f"{draft.source} has edges of the relations {some(present, 8) or 'none'}. Name the one that makes the "
        f"hierarchy with {flags(relation='TEXT')}, or join several with +.",
    )
    return [(source, target) for source, target, fields in edges if not relation or fields.get(keys[0]) in wanted]
