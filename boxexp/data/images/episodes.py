"""N-way K-shot episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    ways: int
    shots: int
    queries: int  # of each class

    @property
    def images(self) -> int:
        """Of each class."""
        return self.shots + self.queries


def draw_episodes(classes: Sequence[np.ndarray], shape: Shape, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, ways, shots + queries) of the numbers in `classes`. None is in an episode twice; the support is first."""
    chosen = [rng.choice(len(classes), shape.ways, replace=False) for _ in range(count)]
    return np.array([[rng.choice(classes[way], shape.images, replace=False) for way in ways] for ways in chosen])


def draw_pairs(shape: Shape, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Places in a flattened episode, (2, 2 * count), and whether they share a class, as the first `count` do."""
    same = np.arange(2 * count) < count
    way, image = rng.integers(shape.ways, size=2 * count), rng.integers(shape.images, size=2 * count)
    other_way = np.where(same, way, (way + rng.integers(1, shape.ways, 2 * count)) % shape.ways)
    other_image = (image + rng.integers(same.astype(int), shape.images)) % shape.images
    return np.stack([way * shape.images + image, other_way * shape.images + other_image]), same
