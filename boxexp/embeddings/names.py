"""Finding a node by its name, its code, a label, a synonym, the end of its IRI, or a node merged with it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import UserError, suggestion
from boxexp.hierarchy.graph import Graph
from boxexp.io.table import clean_text, folded

_MOST_COMPARED = 20_000  # spellings, so that a mistake is answered quickly among millions of names
_MOST_LISTED = 10  # of the nodes that share a label or a synonym
_ALWAYS_STORED = "labels", "aliases", "codes"
_STORED_IF_ANY = "definitions", "obsolete", "synonyms", "translations"
_OBO = "http://purl.obolibrary.org/obo/"
_IRI = re.compile(r"(?:\w+://|urn:|#)\S+")
_PREFIXED = re.compile(r"[\w.-]+:[^\s:/]+")


def _short_forms(name: str) -> list[str]:
    """The end of an IRI, and a prefixed id in each of its spellings: GO:2, GO_2 and the OBO Foundry's IRI."""
    if _IRI.fullmatch(name):
        end = re.split("[#/]" if "/" in name else "[#:]", name.rstrip("/#"))[-1]
        return [end, ":".join(end.rsplit("_", 1))]
    if _PREFIXED.fullmatch(name):
        return [name.replace(":", "_"), _OBO + name.replace(":", "_")]
    return []


def loose(text: str) -> str:
    """Equal for names, and for paths, that differ only in case or spacing."""
    return folded(clean_text(text).replace(">", " > "))


def _by_text(texts_of: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, texts in texts_of:
        for text in dict.fromkeys(texts):
            names[text].append(name)
    return dict(names)


@dataclass(frozen=True)
class Names:
    ids: list[str]
    labels: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    obsolete: dict[str, list[str]] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    translations: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph) -> "Names":
        return cls(graph.names, **{key: getattr(graph, key) for key in (*_ALWAYS_STORED, *_STORED_IF_ANY)})

    def as_json(self) -> dict[str, Any]:
        """Its keys in `model.json`."""
        keys = [*_ALWAYS_STORED, *(key for key in _STORED_IF_ANY if getattr(self, key))]
        return {"names": self.ids} | {key: getattr(self, key) for key in keys}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Names":
        keys = [*_ALWAYS_STORED, *(key for key in _STORED_IF_ANY if key in stored)]
        return cls(stored["names"], **{key: stored[key] for key in keys})

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of every name, aliases last."""
        rows = {name: row for row, name in enumerate(self.ids)}
        return rows | {alias: rows[name] for alias, name in self.aliases.items()}

    @cached_property
    def _labelled(self) -> dict[str, list[str]]:
        return _by_text((name, [label]) for name, label in self.labels.items())

    @cached_property
    def _shortened(self) -> dict[str, list[str]]:
        written = chain(((name, name) for name in self.rows), self.codes.items())
        return _by_text((name, _short_forms(text)) for text, name in written if name in self.rows)

    @cached_property
    def _translated(self) -> dict[str, list[str]]:
        return _by_text((name, labels.values()) for name, labels in self.translations.items())

    @cached_property
    def _synonymous(self) -> dict[str, list[str]]:
        return _by_text(self.synonyms.items())

    @cached_property
    def _loosely(self) -> dict[str, list[str]]:
        labelled = ((label, name) for name, label in self.labels.items())
        own = chain(((name, name) for name in self.rows), self.codes.items(), labelled)
        return (  # the later win
            _by_text((name, map(loose, texts)) for name, texts in self.synonyms.items())
            | _by_text((name, map(loose, labels.values())) for name, labels in self.translations.items())
            | _by_text((name, [loose(text)]) for text, name in own if name in self.rows)
        )

    def _called(self, text: str) -> tuple[str, list[str]]:
        """The names that `text` leads to in the first way that has any, and that way in words."""
        if names := self._labelled.get(text):
            return "are labelled", names
        if names := self._shortened.get(text):
            return "end in", names
        if names := self._translated.get(text):
            return "are labelled", names
        return "have the synonym", self._synonymous.get(text, [])

    def shown(self, row: int) -> str:
        """The label if there is one, or else the name."""
        return self.labels.get(self.ids[row], self.ids[row])

    def alphabetical(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The place of each row when they are sorted as they are shown, whatever their case."""
        keys = [(self.shown(row).casefold(), self.ids[row]) for row in rows.tolist()]
        return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))

    def has(self, text: str) -> bool:
        """As it is written, since the nodes of another file may differ from these only in case."""
        return (
            text in self.rows
            or clean_text(text) in self.rows
            or clean_text(text) in self.codes
            or bool(self._called(clean_text(text))[1])
        )

    def find(self, text: str) -> int:
        """A name comes first, then a code, a label, the end of an IRI, a label in another language and a synonym.

        If nothing is written just so, case and spacing do not count.
        """
        if not isinstance(text, str):
            raise UserError(f"Names are text, and {text!r} is not.")
        for key in (text, clean_text(text), self.codes.get(clean_text(text))):
            if key in self.rows:
                return self.rows[key]
        how, names = self._called(clean_text(text))
        if not names:
            self._refuse_obsolete(clean_text(text))
            how, names = "differ only in case or spacing from", [*dict.fromkeys(self._loosely.get(loose(text), []))]
        if not names:
            raise UserError(f"The model has no node {text!r}.{self._nearest(text)}")
        if len({self.rows[name] for name in names}) > 1:
            listed = [self._in_full(name, text) for name in names[:_MOST_LISTED]]
            more = ", ..." if len(names) > _MOST_LISTED else "."
            raise UserError(f"{len(names)} nodes {how} {text!r}. Use a name: {', '.join(listed)}{more}")
        return self.rows[names[0]]

    def _in_full(self, name: str, known: str = "") -> str:
        label = self.labels.get(name, known)
        return repr(name) if label == known else f"{name!r} ({label})"

    def find_all(self, texts: str | Iterable[str]) -> NDArray[np.int64]:
        """One name gives a scalar array."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            return np.array(self.find(texts), np.int64)
        return np.array([self.find(text) for text in texts], np.int64)

    def _refuse_obsolete(self, text: str) -> None:
        for term, successors in self.obsolete.items():
            if text == term or text in _short_forms(term):
                named = list(map(self._in_full, successors))
                instead = f"It is replaced by {' and '.join(named)}." if named else "Its file names no replacement."
                raise UserError(f"{text!r} is obsolete, so the model has no node for it. {instead}")

    def _nearest(self, text: str) -> str:
        wanted = text.casefold()
        known = {name.casefold(): name for name in chain(self._synonymous, self._translated, self._labelled, self.rows)}
        first_words = (name for key, name in known.items() if key.startswith(f"{wanted}."))
        if senses := sorted(first_words)[:3]:  # dog, for dog.n.01
            return f" Did you mean {' or '.join(map(repr, senses))}?"
        alike = (name for key, name in known.items() if key[:2] == wanted[:2] or key[2:5] == wanted[2:5])
        return suggestion(text, islice(alike, _MOST_COMPARED) if len(known) > _MOST_COMPARED else known.values(), 3)
