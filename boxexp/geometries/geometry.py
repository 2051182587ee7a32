"""The contract of a geometry. Storage, queries, plots and `start_from` ask it, and never test its type."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from boxexp.arrays import Array
from boxexp.errors import require

Regions = Any  # whatever a geometry makes of vectors: a BoxTensor, an array of points, or a type of its own

MAX_DIM = 4096


class Drawing(NamedTuple):
    """What a geometry's `draw` gives to `boxexp plot`.

    `coordinates` has a row for each region, whose form depends on `kind`.

    For "points" it is (x, y), and for "disk" the same within the unit circle. For "intervals" it is (low, high), and
    for "boxes" ((left, right), (bottom, top)).
    """

    kind: str
    coordinates: np.ndarray
    caption: str


def dimensions_in_words(dimensions: list[int], dim: int) -> str:
    noun = "dimensions" if len(dimensions) > 1 else "dimension"
    return f"{noun} {' and '.join(map(str, dimensions))} of {dim}"


@dataclass(frozen=True)
class Geometry(ABC):
    """The base class of geometries, which turn an encoder's vectors into regions such as boxes or points.

    `__call__`, `arrays`, `from_arrays` and `energy` take torch tensors and NumPy arrays alike. The other methods
    take NumPy alone.
    """

    dim: int

    def __post_init__(self) -> None:
        require(1 <= self.dim <= MAX_DIM, f"dim is from 1 to {MAX_DIM}, not {self.dim}.")

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def width(self) -> int:
        """How many numbers an encoder must give for one region."""
        return self.dim

    @property
    def constants(self) -> dict[str, float]:
        """The numbers without which the arrays have no meaning. They are exported, and `start_from` compares them."""
        return {}

    @abstractmethod
    def __call__(self, vectors: Array) -> Regions:
        """From (..., width)."""

    @abstractmethod
    def invert(self, regions: Regions) -> Array:
        """Vectors that this geometry turns into these regions."""

    @abstractmethod
    def depth(self, regions: Regions) -> Array:
        """A number for each region, which grows from broad ones to narrow ones."""

    def arrays(self, regions: Regions) -> dict[str, Array]:
        """The arrays that make up the regions, under the names by which they are stored and exported."""
        return {"points": regions}

    def from_arrays(self, arrays: dict[str, Array]) -> Regions:
        return arrays["points"]

    def map(self, function: Callable[[Array], Array], regions: Regions) -> Regions:
        """Applies `function` to each array, as to select rows or to change their type."""
        return self.from_arrays({name: function(array) for name, array in self.arrays(regions).items()})

    def distance(self, x: Regions, y: Regions) -> Array:
        """Between the regions of two lists, row by row. By default it is the Euclidean distance of their arrays."""
        gaps = (a - b for a, b in zip(self.arrays(x).values(), self.arrays(y).values(), strict=True))
        return np.sqrt(sum((gap**2).reshape(len(gap), -1).sum(1) for gap in gaps))

    def initial(self, count: int, rng: np.random.Generator) -> Regions:
        """Where nodes start if the config names no initializer."""
        return self(rng.uniform(-0.1, 0.1, (count, self.width)))

    def inside(self, parents: Regions, rng: np.random.Generator) -> Regions:
        """Where a new child of each parent starts. By default it starts as a copy."""
        return parents

    def place_children(self, regions: Regions, edges: np.ndarray, rng: np.random.Generator) -> None:
        """Moves the child of each (child, parent) row inside its deepest parent, in place."""
        depths = self.depth(self.map(lambda array: array[edges[:, 1]], regions))
        child, parent = edges[np.argsort(depths)].T
        children = self.arrays(self.inside(self.map(lambda array: array[parent], regions), rng))
        for name, array in self.arrays(regions).items():
            array[child] = children[name]  # of several, the last stays

    def place_parents(self, regions: Regions, edges: np.ndarray, placed: np.ndarray) -> None:  # noqa: B027
        """May move the parent of each (child, parent) row around its children, and mark it as `placed`."""

    def defects(self, regions: Regions) -> list[str]:
        """Warnings about regions that are not what their arrays seem to say, for a run's summary and for `export`."""
        return []

    def exported(self, regions: Regions) -> Regions:
        """The regions as other programs should have them."""
        return regions

    def degeneracy(self, regions: Regions) -> str | None:
        """What has left trained regions with no hierarchy to show, if anything has. That fails the run."""
        alike = all((array == array[0]).all() for array in self.arrays(regions).values())
        return "Every node has the same region" if alike else None

    def stored(self) -> Self:
        """The geometry to save beside the arrays, which can leave out whatever only training needs."""
        return self

    def draw(self, regions: Regions, dimensions: list[int] | None) -> Drawing | None:
        """A picture in the dimensions that a user asked for, if any. With None, `plot` draws a treemap."""
        return None
