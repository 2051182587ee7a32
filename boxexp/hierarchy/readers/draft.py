"""What every reader fills in: nodes and edges as the file has them, and how it was read."""

from array import array
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from boxexp.errors import UserError
from boxexp.io.text import MAX_BYTES

MAX_NODES = 20_000_000


@dataclass
class Draft:
    source: str
    format: str
    direction: str  # why the child is the child, in words
    warnings: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # "child", "parent", "path" or "label" -> which
    to_reverse: str | None = None  # what would turn the edges round, if their direction is only assumed
    directed: bool = True
    numbers: dict[str, int] = field(default_factory=dict)  # names, in order of appearance
    ends: array = field(default_factory=lambda: array("i"))  # child, parent, child, parent, ...
    labels: dict[str, str] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    obsolete: dict[str, list[str]] = field(default_factory=dict)
    characters: int = 0  # in the names that are whole paths

    def add_node(self, name: str) -> int:
        number = self.numbers.setdefault(name, len(self.numbers))
        if number >= MAX_NODES:
            raise UserError(f"{self.source} has over {MAX_NODES:,} nodes, which is the limit.")
        return number

    def add_edge(self, child: str, parent: str) -> None:
        self.ends.extend((self.add_node(child), self.add_node(parent)))

    def add_step(self, parent: str, step: str) -> str:
        """Adds a node that is named by its whole path, since steps such as 'Other' repeat. Returns that name."""
        name = f"{parent} > {step}" if parent else step
        if name not in self.numbers:
            self.characters += len(name)
            if self.characters > MAX_BYTES:
                raise UserError(f"{self.source}: its paths spell over {MAX_BYTES:,} characters, the limit.")
            self.add_node(name)
            self.labels[name] = step
            if parent:
                self.add_edge(name, parent)
        return name

    def warn_of(self, what: str, names: Collection[str], advice: str = "") -> None:
        """One warning for all of `names`, with their count and the first few."""
        if names:
            self.warnings.append(f"{what}: {len(names):,} ({some(names)}). {advice}".strip())


def shown(name: str) -> str:
    """Quoted, on one line and of a bounded length."""
    return repr(name if len(name) <= 80 else f"{name[:38]}...{name[-38:]}")


def some(names: Collection[str], count: int = 3) -> str:
    return ", ".join([*map(shown, islice(names, count)), *["..."] * (len(names) > count)])
