"""Finding a node by its name, its code, its label, or the name of any member of its merged cycle."""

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


@dataclass(frozen=True)
class Names:
    ids: list[str]
    labels: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph) -> "Names":
        return cls(graph.names, graph.labels, graph.aliases, graph.codes)

    def as_json(self) -> dict[str, Any]:
        """Its keys in `model.json`."""
        return {"names": self.ids, "labels": self.labels, "aliases": self.aliases, "codes": self.codes}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Names":
        return cls(*(stored[key] for key in ("names", "labels", "aliases", "codes")))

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

    def shown(self, row: int) -> str:
        """The label if there is one, or else the name."""
        return self.labels.get(self.ids[row], self.ids[row])

    def has(self, text: str) -> bool:
        return text in self.rows or any(tidy(text) in known for known in (self.rows, self.codes, self._labelled))

    def find(self, text: str) -> int:
        """A name comes before a code, and a code before a label, with the same text."""
        if not isinstance(text, str):
            raise UserError(f"Names are text, and {text!r} is not.")
        for key in (text, tidy(text), self.codes.get(tidy(text))):
            if key in self.rows:
                return self.rows[key]
        names = self._labelled.get(tidy(text))
        if not names:
            raise UserError(f"The model has no node {text!r}.{self._nearest(text)}")
        if len({self.rows[name] for name in names}) > 1:
            raise UserError(f"{len(names)} nodes are labelled {text!r}. Use a name: {', '.join(map(repr, names[:5]))}.")
        return self.rows[names[0]]

    def find_all(self, texts: str | Iterable[str]) -> NDArray[np.int64]:
        """One name gives a scalar array."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            return np.array(self.find(texts), np.int64)
        return np.array([self.find(text) for text in texts], np.int64)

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
