"""JSON and JSON lines: which of its usual shapes a file has."""

import gc
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.json_records import links_key, read_mapping, read_node_link, records_table
from boxexp.hierarchy.readers.json_trees import children_key, is_record, read_nested_names, read_tree
from boxexp.hierarchy.readers.ontologies.obographs import read_obographs
from boxexp.hierarchy.readers.ontologies.rdf import read_json_ld
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.hierarchy.readers.tabular import read_table
from boxexp.hierarchy.readers.words import meaning
from boxexp.io.table import Row, Table, as_text
from boxexp.io.text import Text

_SPACE = re.compile(r"\s*")


def read_json(text: Text, options: ReaderOptions) -> Draft:
    with _without_collection():
        return _read_document(text, _load(text), options)


@contextmanager
def _without_collection() -> Iterator[None]:
    """JSON holds no cycles, and looking for them among its many objects takes more than linear time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_document(text: Text, document: Any, options: ReaderOptions) -> Draft:
    require(document and isinstance(document, list | dict), f"{text.path} is JSON with no list or object to read.")
    first = document[0] if isinstance(document, list) else document
    if isinstance(first, dict) and first.keys() & {"@context", "@graph", "@id"}:
        return read_json_ld(text, document, options)
    if isinstance(document, dict) and isinstance(document.get("graphs"), list):
        return read_obographs(text, document["graphs"], options)
    if isinstance(document, dict):
        for graph in document, document.get("elements"), document.get("graph"):
            if isinstance(graph, dict) and links_key(graph):
                return read_node_link(text, document | graph, options)
        if (records := _records(text, document, options)) is None:
            return _read_names(text, document, options)
        document = records
    if all(isinstance(item, dict) for item in document):
        if options.parent is None and (key := children_key(document, options.child)):
            return read_tree(text, document, key, options)
        return read_table(records_table(text.path, f"JSON, {text.encoding}", document, text.warnings), options)
    require(
        not any(isinstance(item, dict) for item in document), f"{text.path}: its JSON list mixes objects with values."
    )
    rows = [Row(at, [*map(as_text, item if isinstance(item, list) else [item])]) for at, item in enumerate(document, 1)]
    return read_table(Table(text.path, f"JSON, {text.encoding}", lambda: iter(rows), text.warnings), options)


def _load(text: Text) -> Any:
    """Several values, one after another, make a list."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise UserError(f"{text.path}: a JSON object has the key {shown(key)} twice. Merge or rename them.")
        return record

    decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_int=str)
    values, position = [], 0
    try:
        while (space := _SPACE.match(text.content, position)) and space.end() < len(text.content):
            value, position = decoder.raw_decode(text.content, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise UserError(f"{text.path}, line {error.lineno}: not valid JSON ({error.msg}). Correct it there.") from error
    except RecursionError as error:
        raise UserError(f"{text.path} nests its JSON too deeply. List each node with its parent's id.") from error
    return values[0] if len(values) == 1 else values


def _records(text: Text, document: dict[str, Any], options: ReaderOptions) -> list[Any] | None:
    """The objects that stand for nodes: the document itself, the one list that it wraps, or its values."""
    lists = [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if is_record(document) and children_key([document], None):
        return [document]
    require(len(lists) < 2, f"{text.path} holds several JSON lists ({some(lists)}). Save one of them alone.")
    if lists:
        return document[lists[0]]
    inner = [value for value in document.values() if isinstance(value, dict)]
    if len(inner) == 1 and is_record(inner[0]) and children_key(inner, options.child):  # as in {"root": {...}}
        return inner
    if len(inner) == len(document) and any(map(is_record, inner)):
        roles = {title.role for title in map(meaning, {key for record in inner for key in record}) if title}
        nests = any(isinstance(value, dict) for record in inner for value in record.values())
        if not nests or options.parent or roles & {"parent", "path"} or children_key(inner, options.child):
            return [{"id": key} | record for key, record in document.items()]
    return None


def _read_names(text: Text, mapping: dict[str, Any], options: ReaderOptions) -> Draft:
    """Names as keys: nested, or else each with its list of children or its one parent."""
    is_nested = any(
        isinstance(item, list | dict)
        for value in mapping.values()
        for item in (value if isinstance(value, list) else [value])
    )
    return read_nested_names(text, mapping, options) if is_nested else read_mapping(text, mapping, options)
