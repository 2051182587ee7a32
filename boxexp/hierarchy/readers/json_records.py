"""JSON that does not nest: a list of records, a mapping of names, or nodes with a list of links."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Doubt, Draft
from boxexp.hierarchy.readers.guesses import is_paired_off
from boxexp.hierarchy.readers.json_trees import Record, key_for
from boxexp.hierarchy.readers.layouts.parent_cells import settle_parents
from boxexp.hierarchy.readers.networkx_graphs import add_networkx
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, LABELS, is_synonyms
from boxexp.io.table import LIST, Row, Table, as_cell, as_text
from boxexp.io.text import Remark, Text

_ENDS = ("child", "parent"), ("source", "target"), ("from", "to"), ("subject", "object")


def records_table(path: Path, kind: str, records: list[Record], warnings: list[Remark]) -> Table:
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
    subject = f"{text.path} is a mapping of names, which"
    options.refuse_unused(subject, "child", "parent", "no_parent", "parent_separator")
    has_lists = any(isinstance(value, list) for value in mapping.values())
    usual, other = ("value", "key") if has_lists else ("key", "value")
    holds_parents = options.reverses(subject, usual, other) == has_lists
    direction = f"each key is the {'child' if holds_parents else 'parent'} of what it holds"
    draft = Draft.of(text, "JSON", direction)
    for key, values in mapping.items():
        name, held = as_text(key), as_cell(values).replace(options.parent_separator or LIST, LIST)
        others = [other for other in map(str.strip, held.split(LIST)) if other]
        for child, parent in ((name, other) if holds_parents else (other, name) for other in others):
            if child and parent and parent != options.no_parent:
                draft.add_edge(child, parent)
            elif child:
                draft.add_node(child)
        if name and name != options.no_parent:
            draft.listed.append(draft.add_node(name))
    if holds_parents:
        settle_parents(draft, options, lists_nodes=False)
    if options.child is options.parent is None:
        draft.doubt = Doubt(f"pass {flags(child=usual)}", f"pass {flags(child=other)}")
        require(
            not is_paired_off(draft),
            f"{text.path} does not read as a hierarchy: nearly every parent has one child and no parent of its own. "
            f"If that is right, pass {flags(child=usual)}.",
        )
    return draft


def links_key(document: Record) -> str | None:
    """Where the links are, if this is a graph as networkx, D3 or Cytoscape writes one."""
    has_nodes = isinstance(document.get("nodes"), list)
    return next((key for key in ("links", "edges") if has_nodes and isinstance(document.get(key), list)), None)


def read_node_link(text: Text, document: Record, options: ReaderOptions) -> Draft:
    import networkx

    details = "label", "definition", "synonyms"
    options.refuse_unused(f"{text.path} is node-link JSON, which", "child", "parent", "relation", *details)
    nodes = [_record(node, ["id"]) for node in document["nodes"]]
    links = [_record(link, ["source", "target"]) for link in document[str(links_key(document))]]
    ends = next((ends for ends in _ENDS if links and links[0].keys() >= set(ends)), _ENDS[1])
    pairs = [(as_cell(link.get(ends[0])), as_cell(link.get(ends[1]))) for link in links]
    require(all(map(all, pairs)), f"{text.path}: each link needs a {ends[0]!r} and a {ends[1]!r}.")

    keys = list(dict.fromkeys(key for node in nodes for key in node))
    label, definition = key_for(text, keys, options.label, LABELS), key_for(text, keys, options.definition, DEFINITIONS)
    synonyms = [key_for(text, keys, options.synonyms, set())] if options.synonyms else list(filter(is_synonyms, keys))
    ids = key_for(text, keys, None, {"id", "key"})
    if ids is None and all(end.isdecimal() for pair in pairs for end in pair):
        names = [str(number) for number in range(len(nodes))]  # D3 once linked nodes by their places in the list
    else:
        names = [as_text(node.get(ids or label or "id")) for node in nodes]
    require(all(names), f"{text.path}: a node has no id. Give each the key 'id'.")

    graph = networkx.MultiGraph() if document.get("directed") is False else networkx.MultiDiGraph()
    graph.add_nodes_from(names)
    for pair, link in zip(pairs, links, strict=True):
        graph.add_edges_from([(*pair, {key: value for key, value in link.items() if key not in ends})])
    draft = Draft.of(text, "node-link JSON")
    add_networkx(draft, graph, options, ends)
    draft.warn_of("Ends of links with no node of their own", list(draft.numbers)[len(set(names)) :])
    for name, node in zip(names, nodes, strict=True):
        for key, texts in (label, draft.labels), (definition, draft.definitions):
            if key and as_text(node.get(key)):
                texts[name] = as_text(node[key])
        for key in filter(None, synonyms):
            draft.add_synonyms(name, as_cell(node.get(key)).split(LIST))
    return draft


def _record(item: Any, keys: list[str]) -> Record:
    """A node may be its id alone, and a link its two ends. Cytoscape puts the fields of each under 'data'."""
    if not isinstance(item, dict):
        return dict(zip(keys, item if isinstance(item, list) else [item], strict=False))
    return item["data"] | item if isinstance(item.get("data"), dict) else item
