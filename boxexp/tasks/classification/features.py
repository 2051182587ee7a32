"""Rows of features: what their columns are, and how cells become the numbers that a network reads."""

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import some
from boxexp.io.table import Row, as_text

MAX_CATEGORIES, MAX_CELLS = 200, 500_000_000

_MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "nan", "null"])
_NUMERIC = re.compile(r"[-+−]?[\d.,' ]*\d[\d.,]*(e[-+]?\d+)?%?", re.IGNORECASE)  # as a number is written anywhere
_SOFT_LIMIT = 3.0  # in standard deviations


class Feature(NamedTuple):
    name: str
    categories: Sequence[str] = ()  # none for a number

    @classmethod
    def inferred(cls, name: str, cells: Sequence[str], path: Path) -> "Feature":
        """A column that is mostly numbers is one of numbers, so that a slip in it is refused."""
        given = [cell for cell in cells if cell.lower() not in _MISSING]
        if 2 * sum(map(bool, map(_NUMERIC.fullmatch, given))) >= len(given):
            return cls(name)
        categories = sorted({cell.casefold() for cell in given})
        cause = f"the column {name!r} has {len(categories):,} different texts, and a feature may have {MAX_CATEGORIES}"
        fix = "Name it id or delete it. For text, use experiment=categorize."
        require(len(categories) <= MAX_CATEGORIES, f"{path}: {cause}. {fix}")
        return cls(name, categories)


def width_of(features: Sequence[Feature]) -> int:
    return sum(len(feature.categories) or 1 for feature in features)


def as_numbers(features: Sequence[Feature], rows: Sequence[Row], source: object, unit: str = "line") -> np.ndarray:
    """A category takes a column for each of its values. Whatever is missing is NaN."""
    too_many = f"{source} has over {MAX_CELLS:,} numbers, the limit. Split it."
    require(len(rows) * width_of(features) <= MAX_CELLS, too_many)
    for row in rows:
        counts = f"expected {len(features):,} features, and there are {len(row.cells):,}"
        require(len(row.cells) == len(features), f"{source}, {unit} {row.line}: {counts}.")
    columns = [np.empty((len(rows), 0), np.float32)]
    for feature, cells in zip(features, zip(*(row.cells for row in rows), strict=True), strict=False):
        if feature.categories:
            columns.append(_one_hot(feature, cells, source))
            continue
        numbers = np.array([*map(_number, cells)])
        for at in np.flatnonzero(np.abs(numbers) > 1e30)[:1]:
            fix = "Write a finite number with a point for decimals, or leave the cell empty."
            raise UserError(f"{source}, {unit} {rows[at].line}: {feature.name} is {cells[at][:40]!r}. {fix}")
        columns.append(numbers.astype(np.float32)[:, None])
    return np.concatenate(columns, 1) if rows else np.empty((0, width_of(features)), np.float32)


def _number(cell: str) -> float:
    """Infinite if it is none."""
    try:
        return float(cell)
    except ValueError:
        return math.nan if cell.lower() in _MISSING else math.inf


def _one_hot(feature: Feature, cells: Sequence[str], source: object) -> np.ndarray:
    places = {category: place for place, category in enumerate(feature.categories)}
    places |= {cell: places[cell.casefold()] for cell in set(cells) - places.keys() if cell.casefold() in places}
    if unknown := sorted({cell for cell in set(cells) - places.keys() if cell.lower() not in _MISSING}):
        fact = f"{feature.name} has values that training did not see, which count as missing: {some(unknown)}."
        logging.getLogger(__name__).warning(f"{source}: {fact}")
    count = len(feature.categories)
    rows = np.vstack([np.eye(count), np.full(count, np.nan)]).astype(np.float32)
    return rows[[places.get(cell, -1) for cell in cells]]


def array_as_numbers(features: Sequence[Feature], items: Any) -> np.ndarray:
    """An array has a column for each feature. One of numbers alone may instead have its categories one-hot."""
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
