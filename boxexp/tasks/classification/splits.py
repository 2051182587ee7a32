"""Which items train, which choose the epoch and calibrate, and which test."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from boxexp.errors import require
from boxexp.tasks.classification.features import Feature
from boxexp.tasks.classification.heads import LabelSet
from boxexp.tasks.classification.taxonomy import Items, Labels

MAX_SCORES = 200_000_000  # of the validation or test items, times the labels

_HELD_OUT, _MOST_HELD_OUT, _FEWEST_TO_SPLIT = 0.2, 5000, 20


def hold_out(items: Items, key: Callable[[Any], Hashable], seed: int) -> tuple[Items, Items]:
    """The training and the validation items. Those with equal keys stay on one side, and a few items all train."""
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(key(given), len(numbers)) for given in items.inputs], int)
    count = min(_HELD_OUT * len(numbers), _MOST_HELD_OUT, MAX_SCORES / 2 / items.labels.shape[1])
    is_held = np.random.default_rng(seed).permutation(len(numbers))[groups] < count * (len(numbers) >= _FEWEST_TO_SPLIT)
    return items[np.flatnonzero(~is_held)], items[np.flatnonzero(is_held)]


@dataclass(frozen=True)
class Split:
    """With `refits`, the final model learns from the validation items too. `features` is None for text."""

    labels: Labels
    train: Items
    valid: Items
    test: Items
    refits: bool
    features: Sequence[Feature] | None = None

    def __post_init__(self) -> None:
        Labels.check_size(len(self.labels))
        require(self.features is None or len(self.train) >= 2, "Training needs at least two items.")
        for name, part in ("validation", self.valid), ("test", self.test):
            sizes = f"{len(part):,} {name} items times {len(self.labels):,} labels"
            require(
                len(part) * len(self.labels) <= MAX_SCORES, f"{sizes} is over {MAX_SCORES:,}, the limit. Give fewer."
            )

    @cached_property
    def choices(self) -> np.ndarray:
        marks = (self.train + self.valid if self.refits else self.train).labels
        return np.flatnonzero(self.labels.are_leaves | (marks.sum(0) > 0))

    @cached_property
    def _own_texts(self) -> Items:
        """Each choice's name with its definition, and then its name alone where that differs."""
        names, wholes = zip(*map(self.labels.texts, self.choices.tolist()), strict=True)
        differ = [at for at, name in enumerate(names) if name != wholes[at]]
        texts, labels = [*wholes, *(names[at] for at in differ)], [*self.choices, *self.choices[differ]]
        return Items(np.array(texts, object), self.labels.narrowest([[label] for label in labels]))

    @cached_property
    def pool(self) -> Items:
        """The labels' own texts, if the items are texts, and then the training, validation and test items."""
        given = self.train + self.valid + self.test
        return self._own_texts + given if self.features is None else given

    @property
    def test_rows(self) -> slice:
        return slice(len(self.pool) - len(self.test), len(self.pool))

    @property
    def valid_rows(self) -> slice:
        """Without validation items, they are a few of those that train."""
        stop = self.test_rows.start
        return slice(stop - (len(self.valid) or min(stop, 1000)), stop)

    @property
    def training_sizes(self) -> list[int]:
        """How many of the pool each network learns from. The first never meets a validation item."""
        without = self.test_rows.start - len(self.valid)
        return [without, self.test_rows.start] if self.refits and len(self.valid) else [without]

    @cached_property
    def label_set(self) -> LabelSet:
        count = self.training_sizes[0]
        having = (self.pool.labels[:count] @ self.labels.lineages).sum(0)
        return LabelSet(self.labels.edges, (having + 0.1) / (count + 1), self.choices)

    def fingerprint(self, *parts: Items) -> str:
        """Where the items are texts, the model reads the labels' texts too."""
        names = self.labels.names
        content = [names.ids, self.labels.edges.tolist(), self.features, [part.digest() for part in parts]]
        if self.features is None and len(parts) > 1:
            content.append([*map(self.labels.texts, range(len(self.labels)))])
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]
