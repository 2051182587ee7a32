"""JSON whose nodes hold their children, as objects or as ids."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, some
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, IDS, LABELS, joined_words
from boxexp.io.table import as_text
from boxexp.io.text import Text

Record = dict[str, Any]

_words = lru_cache(1000)(joined_words)
_IDS, _LABELS = IDS - {"url", "no", "number"}, LABELS | {"text", "lbl"}
_CHILDREN = ("child", "sub", "narrower", "hyponym")


def is_record(value: Record) -> bool:
    """Whether the keys are fields, such as 'name', and not the names of nodes."""
    return any(isinstance(value[key], str) and _words(key) in {*_IDS, *_LABELS, "parent", "parentid"} for key in value)


def children_key(records: list[Record], flag: str | int | None) -> str | None:
    """The key that the flag names, or whose word means children, or else the one that nests more such records."""
    lists = {key: record for record in records for key, value in record.items() if value and isinstance(value, list)}
    if flag is not None:
        return str(flag) if flag in lists else None
    named = (
        key for key in lists if _words(key).startswith(_CHILDREN) and not _words(key).startswith(("subj", "subset"))
    )
    nesting = (key for key, record in lists.items() if not _words(key).startswith("parent") and _nests(record, key))
    return next(named, None) or next(nesting, None)


def _nests(record: Record, key: str) -> bool:
    shared = record.keys() - {key}
    return any(isinstance(item, dict) and shared and item.keys() >= shared for item in record[key])


def _holds_nodes(value: Any, name_key: str | None) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and name_key in item for item in value[:1])


def read_tree(text: Text, records: list[Record], children: str, options: ReaderOptions) -> Draft:
    """A node is its id. Where records have none, it is its whole path, unless they refer to each other by name."""
    options.refuse_unused(f"{text.path} is a JSON tree, which", "child", "label", "definition")
    first = next(record for record in records if record.get(children))
    sample = [*records[:1000], *(child for child in first[children] if isinstance(child, dict))]
    keys = dict.fromkeys(key for record in sample for key in record if not isinstance(record[key], list | dict))
    label, definition = _key(text, keys, options.label, _LABELS), _key(text, keys, options.definition, DEFINITIONS)
    ids = _key(text, keys, None, {"id"}) or _key(text, keys, None, _IDS)
    if not ids and len(records) > 1 and not isinstance(first[children][0], dict):
        ids, label = label, None
    require(ids or label, f"{text.path}: no JSON key of {some(keys, 8)} is an id or a name. Pass {flags(label='KEY')}.")
    draft = Draft(str(text.path), f"JSON, {text.encoding}", f"each node holds its {children!r}", [*text.warnings])
    draft.columns = {
        role: repr(key) for role, key in [("id", ids), ("label", label), ("definition", definition)] if key
    }

    listed, reused, unfollowed = set(), [], set()
    waiting: list[tuple[str, Any]] = [("", record) for record in reversed(records)]
    while waiting:
        parent, item = waiting.pop()
        record = item if isinstance(item, dict) else {ids or label: item}
        value, below = record.get(ids or label), record.get(children) or []
        if isinstance(value, list | dict) or not (name := as_text(value)) or not isinstance(below, list):
            where = f"under {parent!r}" if parent else "at the top"
            raise UserError(
                f"{text.path}: a JSON node {where} needs text as {ids or label!r} and a list as {children!r}."
            )
        if not ids:
            name = draft.add_step(parent, name)
        elif parent:
            draft.add_edge(name, parent)
        draft.add_node(name)
        if record is item or not ids:
            listed.add(name)
        if (title := as_text(record.get(label))) and draft.labels.setdefault(name, title) != title:
            reused.append(name)
        if meaning := as_text(record.get(definition)):
            draft.definitions[name] = meaning
        waiting += [(name, child) for child in reversed(below)]
        for key, inner in record.items():  # as where each depth has a key of its own
            if key != children and _holds_nodes(inner, ids or label):
                unfollowed.add(str(key))
    draft.warn_of(
        "Lists of objects not followed", sorted(unfollowed), f"If they hold children, rename them {children!r}."
    )
    draft.warn_of("Ids with several labels, each read as one node", reused)
    draft.warn_of("Children with no object of their own", [name for name in draft.numbers if name not in listed])
    return draft


def read_nested_names(text: Text, mapping: Record, options: ReaderOptions) -> Draft:
    """As in {"Tools": {"Saws": ["Jigsaws"], "Hammers": {}}}."""
    options.refuse_unused(f"{text.path} is JSON of nested names, which")
    draft = Draft(str(text.path), f"JSON, {text.encoding}", "each key holds its value", [*text.warnings])
    waiting: list[tuple[str, Any]] = [("", mapping)]
    valued = []
    while waiting:
        parent, value = waiting.pop()
        if isinstance(value, dict):
            below = [(draft.add_step(parent, as_text(key)), inner) for key, inner in value.items()]
            valued += [name for name, inner in below if inner and not isinstance(inner, list | dict)]
            waiting += [(name, inner) for name, inner in reversed(below) if isinstance(inner, list | dict)]
        elif isinstance(value, list):
            waiting += [(parent, inner) for inner in reversed(value)]
        elif step := as_text(value):
            draft.add_step(parent, step)
    draft.warn_of("Keys whose text or number is not read", valued, "If it is a child, put it in a list.")
    return draft


def _key(text: Text, keys: Iterable[str], flag: str | int | None, words: set[str]) -> str | None:
    found = next((key for key in keys if (key == flag if flag else _words(key) in words)), None)
    require(found or not flag, f"{text.path} has no JSON key {flag!r}. Its keys are {some(list(keys), 10)}.")
    return found
