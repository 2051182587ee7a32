"""Finding a node by its name, its code, its label, the end of its IRI, or a member of its merged cycle."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import UserError, suggestion
from boxexp.hierarchy.graph import Graph
from boxexp.io.table import tidy

_MOST_COMPARED = 20_000  # spellings, so that a mistake is answered quickly among millions of names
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


@dataclass(frozen=True)
class Names:
    ids: list[str]
    labels: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    obsolete: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph) -> "Names":
        return cls(graph.names, graph.labels, graph.aliases, graph.codes, graph.definitions, graph.obsolete)

    def as_json(self) -> dict[str, Any]:
        """Its keys in `model.json`."""
        stored = {"names": self.ids, "labels": self.labels, "aliases": self.aliases, "codes": self.codes}
        return stored | {key: value for key in ("definitions", "obsolete") if (value := getattr(self, key))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Names":
        names, labels, aliases, codes = (stored[key] for key in ("names", "labels", "aliases", "codes"))
        return cls(names, labels, aliases, codes, stored.get("definitions", {}), stored.get("obsolete", {}))

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of every name, aliases last."""
        rows = {name: row for row, name in enumerate(self.ids)}
        return rows | {alias: rows[name] for alias, name in self.aliases.items()}

    @cached_property
    def _labelled(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name, label in self.labels.items():
            names[label].append(name)
        return dict(names)

    @cached_property
    def _shortened(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for written, name in (*((name, name) for name in self.rows), *self.codes.items()):
            for short in dict.fromkeys(_short_forms(written) if name in self.rows else ()):
                names[short].append(name)
        return dict(names)

    def shown(self, row: int) -> str:
        """The label if there is one, or else the name."""
        return self.labels.get(self.ids[row], self.ids[row])

    def alphabetical(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The place of each row when they are sorted as they are shown, whatever their case."""
        keys = [(self.shown(row).casefold(), self.ids[row]) for row in rows.tolist()]
        return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))

    def has(self, text: str) -> bool:
        if text in self.rows or any(tidy(text) in known for known in (self.rows, self.codes, self._labelled)):
            return True
        return tidy(text) in self._shortened

    def find(self, text: str) -> int:
        """A name comes before a code, a code before a label, and a label before the end of an IRI."""
        if not isinstance(text, str):
            raise UserError(f"Names are text, and {text!r} is not.")
        for key in (text, tidy(text), self.codes.get(tidy(text))):
            if key in self.rows:
                return self.rows[key]
        names = self._labelled.get(tidy(text)) or self._shortened.get(tidy(text))
        if not names:
            self._refuse_obsolete(tidy(text))
            raise UserError(f"The model has no node {text!r}.{self._nearest(text)}")
        if len({self.rows[name] for name in names}) > 1:
            how = "are labelled" if tidy(text) in self._labelled else "end in"
            raise UserError(f"{len(names)} nodes {how} {text!r}. Use a name: {', '.join(map(repr, names[:5]))}.")
        return self.rows[names[0]]

    def find_all(self, texts: str | Iterable[str]) -> NDArray[np.int64]:
        """One name gives a scalar array."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            return np.array(self.find(texts), np.int64)
        return np.array([self.find(text) for text in texts], np.int64)

    def _refuse_obsolete(self, text: str) -> None:
        for term, successors in self.obsolete.items():
            if text == term or text in _short_forms(term):
                named = [repr(name) + (f" ({self.labels[name]})" if name in self.labels else "") for name in successors]
                instead = f"It is replaced by {' and '.join(named)}." if named else "Its file names no replacement."
                raise UserError(f"{text!r} is obsolete, so the model has no node for it. {instead}")

    def _nearest(self, text: str) -> str:
        wanted = text.casefold()
        known = {name.casefold(): name for name in (*self._labelled, *self.rows)}
        if wanted in known:
            return f" Did you mean {known[wanted]!r}?"
        first_words = (name for key, name in known.items() if key.startswith(f"{wanted}."))
        if senses := sorted(first_words)[:3]:  # dog, for dog.n.01
            return f" Did you mean {' or '.join(map(repr, senses))}?"
        alike = (name for key, name in known.items() if key[:2] == wanted[:2] or key[2:5] == wanted[2:5])
        return suggestion(text, islice(alike, _MOST_COMPARED) if len(known) > _MOST_COMPARED else known.values(), 3)
