"""Where boxes start (section 2.3.1)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from boxexp.box.tensors import BoxTensor
from boxexp.errors import require


class BoxInitializer(ABC):
    """The base class of initializers. A subclass is called with (count, dim, rng), and gives boxes in NumPy."""

    @abstractmethod
    def __call__(self, count: int, dim: int, rng: np.random.Generator) -> BoxTensor:
        """`count` boxes of NumPy corners, which any parameterization can then take over."""


@dataclass(frozen=True)
class UniformBoxInitializer(BoxInitializer):
    """Sides uniform in [delta_min, delta_max], each placed uniformly within [minimum, maximum]."""

    minimum: float = 0.0
    maximum: float = 1.0
    delta_min: float = 0.01
    delta_max: float = 0.5

    def __post_init__(self) -> None:
        fits = 0 < self.delta_min <= self.delta_max <= self.maximum - self.minimum
        require(fits, f"{self} needs 0 < delta_min <= delta_max <= maximum - minimum.")

    def __call__(self, count: int, dim: int, rng: np.random.Generator) -> BoxTensor:
        sides = rng.uniform(self.delta_min, self.delta_max, (count, dim))
        z = rng.uniform(self.minimum, self.maximum - sides)
        return BoxTensor.from_zZ(z, z + sides)
