"""A term: the text by which a node, or something that is to become one, is known."""

import re
from typing import NamedTuple

from boxexp.io.table import clean_text

MAX_CHARACTERS = 2000  # of a name, and of a definition; the rest is not read

_SENSE = re.compile(r"(\|\|.*|\.[nvars]\.\d\d)$")  # as in "dog.n.01" and "dog||dog.n.01"


class Term(NamedTuple):
    name: str
    definition: str = ""

    @property
    def text(self) -> str:
        return f"{self.name}: {self.definition}" if self.definition else self.name

    def plain(self) -> "Term":
        """What a model reads: spaces for underscores, no sense number, and no "NAME is" before the definition."""
        name, definition = (" ".join(clean_text(text[:MAX_CHARACTERS]).replace("_", " ").split()) for text in self)
        name = _SENSE.sub("", name) or name
        subject, _, rest = definition.partition(" is ")
        return Term(name, rest if rest and sorted(words(subject)) == sorted(words(name)) else definition)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
