"""JSON that is a table at heart: a list of records, a mapping of names, or nodes with a list of links."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from boxexp.errors import require
from boxexp.hierarchy.readers.columns import EdgeColumns
from boxexp.hierarchy.readers.draft import Doubt, Draft
from boxexp.hierarchy.readers.header import find_frame
from boxexp.hierarchy.readers.json_trees import Record, key_for
from boxexp.hierarchy.readers.layouts.edge_table import read_edge_table
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.tabular import read_table
from boxexp.hierarchy.readers.words import DEFINITIONS, LABELS, is_synonyms
from boxexp.io.table import LIST, Row, Table, as_cell, as_text
from boxexp.io.text import Text


def records_table(path: Path, kind: str, records: list[Record], warnings: list[str]) -> Table:
    keys = list(dict.fromkeys(key for record in records for key in record))
    listed = {key for record in records for key, value in record.items() if isinstance(value, list)}

    def rows() -> Iterator[Row]:
        yield Row(0, list(map(as_text, keys)))
        for number, record in enumerate(records, 1):
            if any(cells := [as_cell(record.get(key)) for key in keys]):
                yield Row(number, cells)

    lists = [column for column, key in enumerate(keys) if key in listed]
    return Table(path, kind, rows, warnings, has_header=True, lists=lists)


def read_mapping(text: Text, mapping: Record, options: ReaderOptions) -> Draft:
    """Each name with the list of its children, or else with its one parent."""
    has_lists = any(isinstance(value, list) for value in mapping.values())
    titles = ["value", "key"] if has_lists else ["key", "value"]

    def rows() -> Iterator[Row]:
        yield Row(0, titles)
        for number, (key, values) in enumerate(mapping.items(), 1):
            for value in as_cell(values).split(LIST):
                yield Row(number, [value, as_text(key)] if has_lists else [as_text(key), value])

    table = Table(text.path, f"JSON, {text.encoding}", rows, text.warnings, has_header=True)
    options.refuse_unused(
        f"{text.path} is a mapping of names, which", "child", "parent", "no_parent", "parent_separator"
    )
    frame = find_frame(table, options)
    is_reversed = any(
        flag is not None and frame.find(flag) == at for flag, at in ((options.child, 1), (options.parent, 0))
    )
    child, parent = (1, 0) if is_reversed else (0, 1)
    draft = read_edge_table(frame, EdgeColumns(child, parent, "the flags"), options)
    draft.columns = {}
    draft.direction = f"each key is the {'child' if titles[child] == 'key' else 'parent'} of what it holds"
    if options.child is options.parent is None:
        draft.doubt = Doubt(f"pass {flags(child=titles[0])}", f"pass {flags(child=titles[1])}")
    return draft


def links_key(document: Record) -> str | None:
    """Where the links are, if this is a graph as networkx, D3 or Cytoscape writes one."""
    has_nodes = isinstance(document.get("nodes"), list)
    return next((key for key in ("links", "edges") if has_nodes and isinstance(document.get(key), list)), None)


def read_node_link(text: Text, document: Record, options: ReaderOptions) -> Draft:
    nodes, links = (_unwrapped(text, document[key]) for key in ("nodes", str(links_key(document))))
    require(links, f"{text.path} has no edge: its list of links is empty.")
    keys = list(dict.fromkeys(key for node in nodes for key in node))
    label, definition = key_for(text, keys, options.label, LABELS), key_for(text, keys, options.definition, DEFINITIONS)
    synonyms = [key_for(text, keys, options.synonyms, set())] if options.synonyms else list(filter(is_synonyms, keys))
    ids = key_for(text, keys, None, {"id", "key"})
    ends = [key for key in ("source", "target", "from", "to", "child", "parent") if key in links[0]]
    if ids is None and all(as_text(link.get(end)).isdecimal() for link in links for end in ends):
        names = [str(number) for number in range(len(nodes))]  # D3 once linked nodes by their places in the list
    else:
        names = [as_text(node.get(ids or label or "id")) for node in nodes]
    require(all(names), f"{text.path}: a node has no id. Give each the key 'id'.")

    # The id of a link is no name of a node.
    links = [{key: value for key, value in link.items() if key not in ("id", "key", "name")} for link in links]
    table = records_table(text.path, f"node-link JSON, {text.encoding}", links, text.warnings)
    of_links = replace(options, label=None, definition=None, synonyms=None)
    is_undirected = document.get("directed") is False
    draft = read_table(table, replace(of_links, undirected=options.undirected or is_undirected))
    draft.directed, draft.labels, draft.synonyms, draft.definitions = not is_undirected, {}, {}, {}
    listed = set(names)
    draft.warn_of("Ends of links with no node of their own", [name for name in draft.numbers if name not in listed])
    for name, node in zip(names, nodes, strict=True):
        draft.listed.append(draft.add_node(name))
        for key, texts in (label, draft.labels), (definition, draft.definitions):
            if key and as_text(node.get(key)):
                texts[name] = as_text(node[key])
        for key in filter(None, synonyms):
            draft.add_synonyms(name, as_cell(node.get(key)).split(LIST))
    return draft


def _unwrapped(text: Text, items: list[Any]) -> list[Record]:
    """Cytoscape puts the fields of each under 'data'."""
    require(all(isinstance(item, dict) for item in items), f"{text.path}: each node and link must be a JSON object.")
    return [item["data"] | item if isinstance(item.get("data"), dict) else item for item in items]
