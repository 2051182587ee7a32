"""The accepted rows of a review, and what the reviewer meant by them."""

import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import shown
from boxexp.hierarchy.readers.words import is_synonyms, language_of, meaning
from boxexp.io.table import folded

DEFINITION_TITLES = (
    *("definition", "description", "gloss", "meaning", "definitions", "descriptions", "skosdefinition"),
    *("beschreibung", "definicion", "descripcion", "definizione", "descrizione", "definicao", "descricao", "definitie"),
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d{1,2})?")


def as_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _digest(text: str) -> str:
    """It survives a spreadsheet, which saves 007 as 7."""
    return f"{zlib.crc32(repr(as_number(text) or folded(text)).encode()):08x}"


def checksum(parent: str, path: str, definition: str) -> str:
    """Of a row as `place` wrote it, so that `apply` can tell which of these cells were edited."""
    return "_".join(map(_digest, (parent, path, definition)))


@dataclass(frozen=True)
class Accepted:
    """A row of a review."""

    where: str  # its file and line
    term: str
    definition: str
    parent: str  # an id, a label, a path of labels, or another accepted term
    path: str = ""  # of the parent, unless only one of the two was edited
    cells: dict[str, str] = field(default_factory=dict)  # the user's columns, by title
    duplicate_of: str = ""  # if its status is duplicate
    digests: Sequence[str] = ()  # the parts of its checksum; a row that was written by hand has none

    @property
    def has_first_parent(self) -> bool:
        return _digest(self.parent) in self.digests[:1]

    @property
    def has_first_path(self) -> bool:
        return _digest(self.path) in self.digests[1:2]


def senses(rows: list[Accepted], id_of: Callable[[Accepted], str]) -> list[list[Accepted]]:
    """The rows of one name, in a list for each thing that it names.

    Homonyms have different ids, or were given to `place` with different definitions.
    """
    has_ids = len({*map(id_of, rows)} - {""}) > 1
    groups: dict[str, list[Accepted]] = defaultdict(list)
    for row in rows:
        groups[id_of(row) if has_ids else folded(row.definition)].append(row)
    if len(groups.keys() - {""}) < 2:
        return [rows]
    name = shown(rows[0].term)
    if "" in groups:
        lacking = "id" if has_ids else "definition"
        raise UserError(f"{groups[''][0].where}: {name} has several {lacking}s in other rows. Fill in this row's.")
    if has_ids:
        return [sense for group in groups.values() for sense in senses(group, id_of)]
    given = [{row.digests[2] for row in group if row.digests} for group in groups.values()]
    first, second, *_ = (group[0] for group in groups.values())
    require(
        all(given) and sum(map(len, given)) == len(set().union(*given)),
        f"{second.where}: {name} has another definition in {first.where}. If it is one term, make them the same or "
        "empty one. If they are two terms of one name, accept one now, and apply the other to the next version.",
    )
    return [*groups.values()]


def _is_prose(text: str) -> bool:
    words = text.split()
    return len(words) > 2 and sum(word[0].islower() for word in words) > 1 and ">" not in words


def warn_of_untitled_definitions(where: str, columns: Mapping[str, Sequence[str]]) -> None:
    """For the other columns of a table that has none of definitions. Prose may be those, or be remarks."""
    for title, cells in columns.items():
        texts = [*filter(None, cells)]
        if 2 * sum(map(_is_prose, texts)) <= len(texts) or meaning(title) or is_synonyms(title) or language_of(title):
            continue
        fact = f"the column {shown(title)} is taken for remarks"
        logging.getLogger(__name__).warning(f"{where}: {fact}. If it holds definitions, title it 'definition'.")
