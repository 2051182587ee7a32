"""Hierarchies that are already in Python: a networkx graph, a dict of parents, or (child, parent) pairs."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Doubt, Draft, shown
from boxexp.hierarchy.readers.json_files import read_json
from boxexp.hierarchy.readers.networkx_graphs import add_networkx
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.text import Text


def read_object(source: Any, options: ReaderOptions) -> Draft:
    if isinstance(source, Mapping):
        return _read_dict(source, options)
    if hasattr(source, "is_directed"):
        options.refuse_unused("A networkx graph", "child", "parent", "relation")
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


def _read_pairs(source: Iterable[Any], options: ReaderOptions) -> Draft:
    options.refuse_unused("A list of pairs", "child", "parent")
    step = -1 if options.reverses("A list of pairs", "1", "2") else 1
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
