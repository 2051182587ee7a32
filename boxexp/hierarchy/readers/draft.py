"""What every reader fills in: nodes and edges as the file has them, and how it was read."""

import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice, product
from typing import TYPE_CHECKING, Any

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.edges import Edges
from boxexp.io.safe_xml import Xml
from boxexp.io.text import MAX_BYTES, Text

if TYPE_CHECKING:
    from boxexp.hierarchy.readers.frame import Frame

MAX_NODES = 20_000_000


@dataclass(frozen=True)
class Doubt:
    """For a direction that the source does not state: what would keep it, and what would turn the edges round."""

    to_confirm: str
    to_reverse: str
    is_convention: bool = False  # a convention gives way only to a shape that is plainly upside down


@dataclass
class Origin:
    """Where in its file a hierarchy stands, for a command that writes. A reader fills in what its layout has."""

    frame: "Frame | None" = None
    columns: dict[str, int] = field(default_factory=dict)  # by role, such as "child" or "definition"
    levels: Sequence[int] = ()
    other_columns: Collection[int] = ()  # of synonyms, translations, second ids and further parents
    separator: str = ""  # between the steps of a path
    pattern: re.Pattern[str] = field(default=re.compile(""))  # finds a path in its cell
    triples: Any = None  # an rdflib graph

    @property
    def read_columns(self) -> set[int]:
        return {*self.columns.values(), *self.levels, *self.other_columns}


@dataclass
class Draft:
    source: str
    format: str
    direction: str  # why the child is the child, in words
    warnings: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # "child", "parent", "path" or "label" -> which
    origin: Origin = field(default_factory=Origin)
    doubt: Doubt | None = None
    directed: bool = True
    numbers: dict[str, int] = field(default_factory=dict)  # names, in order of appearance
    ends: array = field(default_factory=lambda: array("i"))  # child, parent, child, parent, ...
    lines: array = field(default_factory=lambda: array("i"))  # of each edge, or 0
    listed: array = field(default_factory=lambda: array("i"))  # the nodes that have a row of their own in a table
    labels: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)
    shared_codes: set[str] = field(default_factory=set)  # those that several nodes have
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    translations: dict[str, dict[str, str]] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    obsolete: dict[str, list[str]] = field(default_factory=dict)
    characters: int = 0  # in the names that are whole paths

    @classmethod
    def of(cls, file: Text | Xml, kind: str, direction: str = "") -> "Draft":
        return cls(str(file.path), f"{kind}, {file.encoding}", direction, [*map(str, file.warnings)])

    @property
    def edges(self) -> Edges:
        return np.array(self.ends, np.int32).reshape(-1, 2)

    def add_node(self, name: str) -> int:
        number = self.numbers.setdefault(name, len(self.numbers))
        if number >= MAX_NODES:
            raise UserError(f"{self.source} has over {MAX_NODES:,} nodes, which is the limit.")
        return number

    def add_edge(self, child: str, parent: str, line: int = 0) -> None:
        self.link(self.add_node(child), self.add_node(parent), line)

    def link(self, child: int, parent: int, line: int = 0) -> None:
        self.ends.append(child)
        self.ends.append(parent)
        self.lines.append(line)

    def add_step(self, parent: str, step: str, line: int = 0) -> str:
        """Adds a node that is named by its whole path, since steps such as 'Other' repeat. Returns that name."""
        name = f"{parent} > {step}" if parent else step
        if name not in self.numbers:
            self.characters += len(name)
            if self.characters > MAX_BYTES:
                raise UserError(f"{self.source}: its paths spell over {MAX_BYTES:,} characters, the limit.")
            node = self.add_node(name)
            self.labels[name] = step
            if parent:
                self.link(node, self.numbers[parent], line)
        return name

    def add_code(self, code: str, name: str) -> None:
        """A code that several nodes have is a synonym of each, so that asking for it lists them."""
        if (first := self.codes.setdefault(code, name)) != name:
            self.shared_codes.add(code)
            self.add_synonyms(first, [code])
            self.add_synonyms(name, [code])

    def add_synonyms(self, name: str, synonyms: Iterable[str]) -> None:
        for synonym in filter(None, synonyms):
            self.synonyms.setdefault(name, []).append(synonym)

    def unlisted(self) -> list[str]:
        """The nodes that a table names only as the parents of others."""
        is_unlisted = np.ones(len(self.numbers), bool)
        is_unlisted[self.listed] = False
        return list(compress(self.numbers, is_unlisted.tolist()))

    def replace_nodes(self, replacements: dict[str, list[str]]) -> None:
        """Gives the edges of each unlisted node to those that it stands for, which may be none."""
        if not replacements:
            return
        successors = {self.numbers[old]: list(map(self.add_node, new)) for old, new in replacements.items()}
        is_kept = np.ones(len(self.numbers), bool)
        is_kept[list(successors)] = False
        rows = np.column_stack([self.edges, self.lines])
        is_same = is_kept[rows[:, :2]].all(axis=1)
        moved = [
            (*ends, line)
            for child, parent, line in rows[~is_same].tolist()
            for ends in product(successors.get(child, [child]), successors.get(parent, [parent]))
        ]
        rows = np.concatenate([rows[is_same], np.array(moved, np.int32).reshape(-1, 3)])
        position = np.cumsum(is_kept) - 1
        parts = position[rows[:, :2]], rows[:, 2], position[self.listed]
        self.ends, self.lines, self.listed = (array("i", part.astype(np.int32).tobytes()) for part in parts)
        self.numbers = {name: node for node, name in enumerate(compress(self.numbers, is_kept.tolist()))}
        for old, new in replacements.items():
            if (label := self.labels.pop(old, None)) and len(new) == 1:
                self.labels.setdefault(new[0], label)

    def where(self, name: str) -> str:
        """The source, with the first line that gives this node an edge."""
        lines = np.array(self.lines)[(self.edges == self.numbers[name]).any(axis=1)]
        return f"{self.source}, line {lines[0]}" if len(lines) and lines[0] else self.source

    def warn_of(self, what: str, names: Collection[str], advice: str = "") -> None:
        """One warning for all of `names`, with their count and the first few. It must leave the graph right."""
        if names:
            self.warnings.append(f"{what}: {len(names):,} ({some(names)}). {advice}".strip())

    def skip_rows(self, lacking: str, rows: Collection[str], fix: str) -> None:
        """A few such rows are titles or notes. If they are most of the file, it was misread."""
        require(
            len(rows) <= len(self.listed),
            f"{self.source}: {len(rows):,} of its {len(rows) + len(self.listed):,} rows have no {lacking} "
            f"({some(rows)}). Delete them, or name another column with {fix}.",
        )
        self.warn_of(f"Rows with no {lacking}, which are skipped", rows)


def shown(name: str) -> str:
    """Quoted, on one line and of a bounded length."""
    return repr(name if len(name) <= 80 else f"{name[:38]}...{name[-38:]}")


def some(names: Collection[str], count: int = 3) -> str:
    first = ", ".join(map(shown, islice(names, count)))
    return f"{first}, ..." if len(names) > count else first
