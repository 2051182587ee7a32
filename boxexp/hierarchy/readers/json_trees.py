"""JSON that nests: nodes that hold their children, or keys that are names, as in {"Tools": {"Saws": ["Jigsaws"]}}."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.options import ReaderOptions, flags, relations_in
from boxexp.hierarchy.readers.words import DEFINITIONS, KEYS, LABELS, is_synonyms, joined_words
from boxexp.io.table import LIST, as_cell, as_text
from boxexp.io.text import Text

Record = dict[str, Any]

_words = lru_cache(1000)(joined_words)
_is_synonyms = lru_cache(1000)(is_synonyms)
_LABELS = LABELS | {"text", "lbl"}
_CHILDREN = ("child", "sub", "narrower", "hyponym")

_FIELD = re.compile(r"[_$@#]*[a-z][\w-]*")  # as programmers name a field, and people seldom name a category
_MARKED = ("_", "$", "@", "#")
_HOLDERS = ("children", "subcategories")


def is_record(value: Record) -> bool:
    """Whether the keys are fields, such as 'name', and not the names of nodes."""
    return any(isinstance(value[key], str) and _words(key) in {*KEYS, *_LABELS, "parent", "parentid"} for key in value)


def children_key(records: list[Record], flag: str | int | None) -> str | None:
    """The key that the flag names, or whose word means children, or else the one that nests more such records."""
    lists = {key: record for record in records for key, value in record.items() if value and isinstance(value, list)}
    if flag is not None:
        return next((key for key in relations_in(str(flag)) if key in lists), None)
    named = (
        key for key in lists if _words(key).startswith(_CHILDREN) and not _words(key).startswith(("subj", "subset"))
    )
    nesting = (key for key, record in lists.items() if not _words(key).startswith("parent") and _nests(record, key))
    return next(named, None) or next(nesting, None)


def _nests(record: Record, key: str) -> bool:
    shared = record.keys() - {key}
    return any(isinstance(item, dict) and shared and item.keys() >= shared for item in record[key])


def _holds_nodes(key: str, value: Any, name_key: str | None) -> bool:
    """Each depth may have a key of its own."""
    is_objects = isinstance(value, list) and value and isinstance(value[0], dict) and name_key in value[0]
    return bool(is_objects) and not _words(key).startswith(("parent", "ancestor"))


def read_tree(text: Text, records: list[Record], children: str, options: ReaderOptions) -> Draft:
    """A node is its id. Where records have none, it is its whole path, unless they refer to each other by name."""
    options.refuse_unused(f"{text.path} is a JSON tree, which", "child", "label", "definition", "synonyms")
    first = next(record for record in records if record.get(children))
    sample = [*records[:1000], *(child for child in first[children] if isinstance(child, dict))]
    keys = dict.fromkeys(key for record in sample for key in record if not isinstance(record[key], list | dict))
    label, definition = (
        key_for(text, keys, options.label, _LABELS),
        key_for(text, keys, options.definition, DEFINITIONS),
    )
    ids = key_for(text, keys, None, {"id"}) or key_for(text, keys, None, KEYS)
    if not ids and len(records) > 1 and not isinstance(first[children][0], dict):
        ids, label = label, None
    require(ids or label, f"{text.path}: no JSON key of {some(keys, 8)} is an id or a name. Pass {flags(label='KEY')}.")
    draft = Draft.of(text, "JSON", f"each node holds its {children!r}")
    draft.columns = {
        role: repr(key) for role, key in [("id", ids), ("label", label), ("definition", definition)] if key
    }

    followed = relations_in(str(options.child or children))
    codes = [key for key in keys if key != ids and _words(key) in KEYS]
    listed = set()
    waiting: list[tuple[str, Any]] = [("", record) for record in reversed(records)]
    while waiting:
        parent, item = waiting.pop()
        record = item if isinstance(item, dict) else {ids or label: item}
        value = record.get(ids or label)
        if isinstance(value, list | dict) or not (name := as_text(value)):
            raise _malformed(text, parent, ids or label, children)
        if not ids:
            name = draft.add_step(parent, name)
        elif parent:
            draft.add_edge(name, parent)
        else:
            draft.add_node(name)
        if record is not item:  # only its name is here
            continue
        listed.add(name)
        if (title := as_text(record.get(label))) and draft.labels.setdefault(name, title) != title:
            both = f"{shown(draft.labels[name])} and {shown(title)}"
            raise UserError(f"{text.path}: the id {shown(name)} is both {both}. Give each node an id of its own.")
        if definition and (meaning := as_text(record.get(definition))):
            draft.definitions[name] = meaning
        for key in codes:
            if code := as_text(record.get(key)):
                draft.add_code(code, name)
        for key, inner in reversed(record.items()):
            if key in followed:
                if inner and not isinstance(inner, list):
                    raise _malformed(text, parent, ids or label, key)
                waiting += [(name, child) for child in reversed(inner or ())]
            elif key == options.synonyms or (options.synonyms is None and _is_synonyms(key)):
                draft.add_synonyms(name, as_cell(inner).split(LIST))
            elif options.child is None and _holds_nodes(key, inner, ids or label):
                raise UserError(
                    f"{text.path}: {shown(name)} has objects under {key!r}. If they are children, pass "
                    f"{flags(child=f'{children}+{key}')}. If not, pass {flags(child=children)}."
                )
    if ids:
        draft.warn_of("Children with no object of their own", [name for name in draft.numbers if name not in listed])
    return draft


def _malformed(text: Text, parent: str, name_key: str | None, children: str) -> UserError:
    where = f"under {parent!r}" if parent else "at the top"
    return UserError(f"{text.path}: a JSON node {where} needs text as {name_key!r} and a list as {children!r}.")


def key_for(text: Text, keys: Iterable[str], flag: str | int | None, words: set[str]) -> str | None:
    """The key that a flag names, or else the first that is one of `words`."""
    match = next((key for key in keys if (key == flag if flag else _words(key) in words)), None)
    require(match or not flag, f"{text.path} has no JSON key {flag!r}. Its keys are {some(list(keys), 10)}.")
    return match


def read_nested_names(text: Text, mapping: dict[str, Any], options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is JSON of nested names, which")
    draft = Draft.of(text, "JSON", "each key holds its value")
    attributes = _attributes(text, mapping)
    waiting: list[tuple[str, Any]] = [("", _tree_in(mapping, attributes))]
    while waiting:
        parent, value = waiting.pop()
        if isinstance(value, dict):
            below = []
            for key, inner in value.items():
                if attributes and key in _HOLDERS:
                    below.append((parent, inner))
                elif key in attributes:
                    _describe(draft, parent, key, inner)
                else:
                    require(key.strip(), f"{text.path}: a key under {parent!r} is empty. Give that node a name.")
                    below.append((draft.add_step(parent, as_text(key)), inner))
            waiting += [(name, inner) for name, inner in reversed(below) if isinstance(inner, list | dict)]
        elif isinstance(value, list):
            waiting += [(parent, inner) for inner in reversed(value)]
        elif step := as_text(value):
            draft.add_step(parent, step)
    draft.warn_of("Keys read as attributes, and not as nodes", attributes)
    return draft


def _tree_in(mapping: dict[str, Any], attributes: dict[str, None]) -> Any:
    """The tree may be one field of the document, beside others such as its title."""
    inner = [key for key in mapping if key not in attributes]
    is_wrapped = len(inner) == 1 < len(mapping) and _FIELD.fullmatch(inner[0]) and isinstance(mapping[inner[0]], dict)
    return mapping[inner[0]] if is_wrapped else mapping


def _attributes(text: Text, mapping: dict[str, Any]) -> dict[str, None]:
    """A key with a plain value is a leaf with its size or note, or else an attribute of the node that holds it."""
    plain, holding, has_bare_leaves = Counter[str](), Counter[str](), False
    waiting: list[Any] = [mapping]
    while waiting:
        value = waiting.pop()
        for key, inner in value.items() if isinstance(value, dict) else ():
            if isinstance(inner, list | dict):
                holding[key] += 1
                has_bare_leaves |= not inner
            elif inner is not None:
                plain[key] += 1
        inside = value.values() if isinstance(value, dict) else value
        waiting += [inner for inner in inside if isinstance(inner, list | dict)]

    if all(key.startswith(_MARKED) or _is_description(key) for key in plain):
        return dict.fromkeys(plain)
    fields = list(filter(_FIELD.fullmatch, plain))
    names_stand_out = sum(not _FIELD.fullmatch(key) for key in holding) >= len(holding) / 2
    recur = plain.total() >= 1.5 * len(plain)
    if len(fields) == len(plain) and names_stand_out and (recur or has_bare_leaves):
        # A field that recurs is then an attribute whatever it holds, as a list of tags is.
        lists = [key for key, count in holding.items() if _FIELD.fullmatch(key) and (count > 1 or _is_description(key))]
        return dict.fromkeys(key for key in [*plain, *lists] if key not in _HOLDERS)
    if recur and has_bare_leaves and min(plain.values()) > 1:
        return dict.fromkeys(plain)
    is_mixed = 2 * len(fields) >= len(plain) and (names_stand_out or has_bare_leaves or recur)
    require(
        not is_mixed and not (recur and has_bare_leaves),
        f"{text.path}: the keys {some(plain, 6)} may be nodes or attributes. "
        "Give each key that is a node the value {}, and start each attribute's key with _.",
    )
    return {}


def _is_description(key: str) -> bool:
    return joined_words(key) in {*KEYS, *LABELS, *DEFINITIONS} or is_synonyms(key)


def _describe(draft: Draft, name: str, key: str, value: Any) -> None:
    word, text = joined_words(key), as_cell(value)
    if not name or not text:
        return
    if word in DEFINITIONS:
        draft.definitions[name] = text
    elif word in LABELS or is_synonyms(key):
        draft.add_synonyms(name, text.split(LIST))
    elif word in KEYS:
        draft.add_code(text, name)
