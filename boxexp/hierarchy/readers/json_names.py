"""JSON whose keys are the names of nodes, as in {"Tools": {"Saws": ["Jigsaws"], "Hammers": {}}}."""

import re
from collections import Counter
from typing import Any

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft, some
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.hierarchy.readers.words import DEFINITIONS, KEYS, LABELS, is_synonyms, joined_words
from boxexp.io.table import LIST, as_cell, as_text
from boxexp.io.text import Text

_FIELD = re.compile(r"[_$@#]*[a-z][\w-]*")  # as programmers name a field, and people seldom name a category
_MARKED = ("_", "$", "@", "#")
_HOLDERS = ("children", "subcategories")


def read_nested_names(text: Text, mapping: dict[str, Any], options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is JSON of nested names, which")
    draft = Draft(str(text.path), f"JSON, {text.encoding}", "each key holds its value", [*text.warnings])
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
