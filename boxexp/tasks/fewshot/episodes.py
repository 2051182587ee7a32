"""N-way K-shot episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boxexp.errors import require


@dataclass(frozen=True)
class Episodes:
    """How many episodes there are, and what their images look like."""

    per_epoch: int = 100
    validation: int = 1000
    test: int = 10_000
    size: int = 84  # of the square that is scored
    train_size: int = 84
    least_area: float = 0.08  # of a training crop, as a share of its image
    jitter: float = 0.4
    take_turns: bool = False  # the images of a training episode take turns as its support, on one pass of the encoder
    cone_pairs: int = 64  # of one class, and as many of two
    riemannian: bool = False  # scale the gradient at the ball by (1 - c|x|²)² / 4

    def __post_init__(self) -> None:
        counts = self.per_epoch, self.validation, self.test, self.cone_pairs
        require(
            1 <= min(counts) <= max(counts) <= 1_000_000,
            "every count of episodes or pairs must be from 1 to a million.",
        )
        require(
            all(16 <= size <= 1024 for size in (self.size, self.train_size)),
            "size and train_size must be from 16 to 1024.",
        )
        require(0 < self.least_area <= 1 and 0 <= self.jitter <= 1, "least_area and jitter must be shares, up to 1.")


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
