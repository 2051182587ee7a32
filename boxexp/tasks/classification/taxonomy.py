"""The hierarchy of labels, and items that have some of them."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from boxexp.embeddings.names import Names, loose
from boxexp.errors import UserError, require
from boxexp.hierarchy.ancestry import Ancestry, as_matrix

_MOST_FAULTS = 20  # in one message; each takes a search for near spellings


class Labels(Ancestry):
    max_nodes = 50_000

    @cached_property
    def names(self) -> Names:
        return Names.of(self.graph)

    @cached_property
    def lineages(self) -> csr_array:
        """A row for each label, which marks the label and its ancestors."""
        return (self.ancestors + eye_array(len(self), dtype=bool)).tocsr()

    @cached_property
    def are_leaves(self) -> np.ndarray:
        return np.bincount(self.edges[:, 1], minlength=len(self)) == 0

    def narrowest(self, given: Sequence[Iterable[int]]) -> csr_array:
        """A row for each item, which marks those of its labels that are no ancestor of another."""
        pairs = np.array([(item, label) for item, labels in enumerate(given) for label in labels], int).reshape(-1, 2)
        marks = as_matrix(pairs, len(given), len(self), bool)
        return marks > marks @ self.ancestors

    @cached_property
    def paths(self) -> list[tuple[str, ...]]:
        return [*map(self.path, range(len(self)))]

    @cached_property
    def _by_path(self) -> dict[str, list[int]]:
        labels: dict[str, list[int]] = {}
        for label, path in enumerate(self.paths):
            labels.setdefault(loose(" > ".join(path)), []).append(label)
        return labels

    def find(self, text: str, where: str) -> int:
        """By any of its names, or by its path. A spreadsheet may have saved the id 12 as 12.0."""
        if not self.names.has(text):
            alike = self._by_path.get(loose(text), []) if ">" in text else []
            same_path = [label for label in alike if " > ".join(self.paths[label]) == text] or alike
            if len(same_path) == 1:
                return same_path[0]
            if (number := re.fullmatch(r"(\d+)\.0", text)) and self.names.has(number[1]):
                text = number[1]
        try:
            return self.names.find(text)
        except UserError as error:
            cause = str(error).replace("he model has", "he taxonomy has")
            raise UserError(f"{where}: {cause}") from error

    def find_all(self, path: Path, given: Iterable[tuple[int, str]]) -> dict[str, int]:
        """For a file's labels, each with its line. One error lists the faulty ones, each at its first line."""
        labels, faults = dict[str, int](), dict[str, str]()
        for line, text in given:
            if text in labels or text in faults:
                continue
            try:
                labels[text] = self.find(text, f"{path}, line {line}")
            except UserError as error:
                if len(faults) == _MOST_FAULTS:
                    raise UserError("\n".join([*faults.values(), f"More follow, from line {line}."])) from error
                faults[text] = str(error)
        require(not faults, "\n".join(faults.values()))
        return labels

    def texts(self, label: int) -> tuple[str, str]:
        """Its name, and its name with its definition. A name that is a whole path keeps its last two steps."""
        shown, definition = self.label(label), self.names.definitions.get(self.names.ids[label])
        name = re.sub(r"\.[nvars]\.\d\d$", "", " ".join(shown.split(" > ")[-2:])).replace("_", " ")
        return name, f"{name}: {definition}" if definition else name


@dataclass(frozen=True)
class Items:
    inputs: np.ndarray  # a text, or a row of numbers, for each
    labels: csr_array  # (items, labels): the narrowest of each

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: Any) -> "Items":
        return Items(self.inputs[rows], self.labels[rows])

    def __add__(self, other: "Items") -> "Items":
        return Items(np.concatenate([self.inputs, other.inputs]), vstack([self.labels, other.labels], "csr"))

    def digest(self) -> str:
        content = repr(self.inputs.tolist()).encode() if self.inputs.dtype == object else self.inputs.tobytes()
        return hashlib.sha256(content + np.array(self.labels.sorted_indices().nonzero(), "<i4").tobytes()).hexdigest()
