"""Rows of features: what their columns are, and how cells become the numbers that a network reads."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import some
from boxexp.io.table import Row, as_text, folded

MAX_CATEGORIES, MAX_CELLS = 200, 500_000_000

_MISSING = frozenset(["", "?", "n/a", "#n/a", "<na>"])
_NO_NUMBER = _MISSING | {"na", "nan", "null"}  # among texts these may be names, as NA is Namibia's
_NUMERIC = re.compile(r"[-+−]?[\d.,' ]*\d[\d.,]*(e[-+]?\d+)?%?", re.IGNORECASE)  # as a number is written anywhere
_SOFT_LIMIT = 3.0  # in standard deviations


class Feature(NamedTuple):
    name: str
    categories: Sequence[str] = ()  # none for a number

    @classmethod
    def inferred(cls, name: str, cells: Sequence[str], path: Path) -> "Feature":
        """A column that is mostly numbers is one of numbers, so that a slip in it is refused."""
        given = [cell for cell in cells if cell.lower() not in _NO_NUMBER]
        if 2 * sum(map(bool, map(_NUMERIC.fullmatch, given))) >= len(given):
            return cls(name)
        categories = sorted({*map(folded, cells)} - _MISSING)
        cause = f"the column {name!r} has {len(categories):,} different texts, and a feature may have {MAX_CATEGORIES}"
        fix = "Name it id or delete it. For text, use experiment=categorize."
        require(len(categories) <= MAX_CATEGORIES, f"{path}: {cause}. {fix}")
        return cls(name, categories)

    def including(self, cells: Iterable[str]) -> "Feature":
        """With any new categories among these cells after its own."""
        if not self.categories:
            return self
        new = {*map(folded, cells)} - {*map(folded, self.categories)} - _MISSING
        return Feature(self.name, [*self.categories, *sorted(new)])

    def place_of(self, cell: str) -> int | None:
        """-1 for a missing value, and None for an unknown one. An ARFF file may declare two that differ in case."""
        if cell in self.categories:
            return self.categories.index(cell)
        alike = [place for place, category in enumerate(self.categories) if folded(category) == folded(cell)]
        if len(alike) == 1:
            return alike[0]
        return -1 if folded(cell) in _MISSING else None


def width_of(features: Sequence[Feature]) -> int:
    return sum(len(feature.categories) or 1 for feature in features)


def columns_of(features: Sequence[Feature], titles: Sequence[str], source: object) -> list[int]:
    """They are found by their titles, in any order."""
    places = {title: at for at, title in enumerate(titles)}
    if missing := [feature.name for feature in features if feature.name not in places]:
        counts = f"{len(missing):,} of the {len(features):,} features"
        raise UserError(f"{source} lacks {counts}: {some(missing)}. Its header must name each.")
    return [places[feature.name] for feature in features]


def as_numbers(features: Sequence[Feature], rows: Sequence[Row], source: object, unit: str = "line") -> np.ndarray:
    """A category takes a column for each of its values. Whatever is missing is NaN."""
    too_many = f"{source} has over {MAX_CELLS:,} numbers, the limit. Split it."
    require(len(rows) * width_of(features) <= MAX_CELLS, too_many)
    for row in rows:
        counts = f"expected {len(features):,} features, and there are {len(row.cells):,}"
        require(len(row.cells) == len(features), f"{source}, {unit} {row.line}: {counts}.")
    columns = [np.empty((len(rows), 0), np.float32)]
    for feature, cells in zip(features, zip(*(row.cells for row in rows), strict=True), strict=False):
        convert = _one_hot if feature.categories else _numbers
        columns.append(convert(feature, cells, lambda at: f"{source}, {unit} {rows[at].line}"))
    return np.concatenate(columns, 1) if rows else np.empty((0, width_of(features)), np.float32)


def _number(cell: str) -> float:
    """Infinite if it is none."""
    try:
        return float(cell)
    except ValueError:
        return math.nan if cell.lower() in _NO_NUMBER else math.inf


def _numbers(feature: Feature, cells: Sequence[str], where: Callable[[int], str]) -> np.ndarray:
    numbers = np.array([*map(_number, cells)])
    for at in np.flatnonzero(np.abs(numbers) > 1e30)[:1]:
        fix = "Write a finite number with a point for decimals, or leave the cell empty."
        raise UserError(f"{where(at)}: {feature.name} is {cells[at][:40]!r}. {fix}")
    return numbers.astype(np.float32)[:, None]


def _one_hot(feature: Feature, cells: Sequence[str], where: Callable[[int], str]) -> np.ndarray:
    places = {}
    for cell in dict.fromkeys(cells):
        places[cell] = feature.place_of(cell)
        if places[cell] is None:
            spellings = {folded(category): category for category in feature.categories}
            [nearest] = get_close_matches(folded(cell)[:200], spellings, n=1, cutoff=0)
            cause = f"{feature.name} is {cell[:40]!r}, which is not among its categories"
            fix = f"The nearest is {spellings[nearest]!r}. Correct it, or leave the cell empty if the value is missing."
            raise UserError(f"{where(cells.index(cell))}: {cause}. {fix}")
    chosen = np.array([places[cell] for cell in cells])[:, None]
    return np.where(chosen < 0, np.float32(np.nan), chosen == np.arange(len(feature.categories)))


def array_as_numbers(features: Sequence[Feature], items: Any) -> np.ndarray:
    """An array has a column for each feature. One of numbers alone may instead have its categories one-hot.

    The columns of a data frame go by their titles, as those of a file do.
    """
    titles = [title for title in getattr(items, "columns", ()) if isinstance(title, str)]
    if titles:
        items = items[[titles[at] for at in columns_of(features, [*map(as_text, titles)], "The data frame")]]
    array = np.asarray(items, None if isinstance(items, np.ndarray) else object)
    require(array.ndim == 2, f"The items are a 2-D array with a row of {len(features):,} features for each.")
    if array.dtype.kind in "fiub" and array.shape[1] == width_of(features):
        require(not (np.abs(array.astype(float)) > 1e30).any(), "A feature is infinite. Give NaN for a missing one.")
        return array.astype(np.float32)
    rows = [Row(number, [*map(as_text, cells)]) for number, cells in enumerate(array.tolist())]
    return as_numbers(features, rows, "The items", "row")


class Scaling(nn.Module):
    """Standardises features by the training rows. A missing value becomes the mean, and outliers are drawn in."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: Sequence[Feature]) -> None:
        super().__init__()
        self.features, self.width = features, width_of(features)
        self.register_buffer("mean", torch.zeros(self.width))
        self.register_buffer("spread", torch.ones(self.width))

    def fit(self, rows: np.ndarray) -> None:
        """A column of two values keeps its scale, since standardising would blow up a rare one."""
        given = torch.from_numpy(rows).double()
        mean = given.nanmean(0).nan_to_num()
        low, high = given.nan_to_num(math.inf).amin(0), given.nan_to_num(-math.inf).amax(0)
        has_two = ((given == low) | (given == high) | given.isnan()).all(0)
        spread = torch.where(has_two, (high - low) / 2, (given - mean).square().nanmean(0).sqrt())
        self.mean.copy_(mean)
        self.spread.copy_(torch.where(spread > 0, spread, 1e30))  # a constant tells nothing, whatever it is later

    def forward(self, rows: np.ndarray) -> Tensor:
        standard = ((torch.tensor(rows) - self.mean) / self.spread).nan_to_num().clamp(-1e6, 1e6)
        return standard * (1 + (standard / _SOFT_LIMIT).square()).rsqrt()
