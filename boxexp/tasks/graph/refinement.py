"""Refining Lorentz points that already have their rough places: steps along geodesics, and cousins as negatives.

Adam on the coordinates can move a far point sideways, but hardly outwards. That lays the branches out well, and
leaves all leaves at one depth. From a random start these steps do worse, as points fly outwards before they are sorted.
"""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import dot
from boxexp.errors import require
from boxexp.geometries import Geometry, Points
from boxexp.hierarchy.edges import Adjacency, Edges, from_keys
from boxexp.tasks.graph.mining import Mining, unknown_pairs

_FARTHEST = 1e5  # of a point's coordinates, beyond which float32 cannot tell neighbours apart


class LorentzRMSprop(torch.optim.Optimizer):
    """RMSprop along geodesics, for rows that are the coordinates of space of Lorentz points. `lr` is a distance."""

    def __init__(self, params: Iterable[Tensor], lr: float = 0.4, beta: float = 0.9, eps: float = 1e-5) -> None:
        require(lr >= 0 and eps > 0, "lr cannot be negative, and eps must be positive.")
        require(0 <= beta < 1, f"beta is in [0, 1), not {beta}.")
        super().__init__(params, {"lr": lr, "beta": beta, "eps": eps})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for points in group["params"]:
                if points.grad is not None:
                    self._update(points, points.grad.double(), group)
        return loss

    @torch.no_grad()
    def _update(self, points: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        x, state = points.double(), self.state[points]
        ascent = gradient + x * dot(x, gradient)  # the inverse of the metric is I + x xᵀ
        slope = dot(gradient, ascent).sqrt()
        square = slope.square().to(points)
        state["square"] = square.lerp(state.get("square", square), group["beta"])

        distance = group["lr"] * slope / (state["square"].sqrt() + group["eps"])
        moved = x * distance.cosh() - ascent * distance.sinh() / slope.clamp(min=1e-30)
        points.copy_(moved.renorm(2, 0, _FARTHEST))


@dataclass(frozen=True)
class Cousins(Mining):
    """Negatives that share an ancestor with the child. A random node is almost never near enough to teach anything."""

    def require_suited(self, geometry: Geometry) -> None:
        require(isinstance(geometry, Points), "mining=cousins is for points. Use mining=nested or none.")

    def false_pairs(self, points: Any, known: np.ndarray, threads: int) -> Edges:
        """For each true (child, ancestor), the child and a random node below that ancestor."""
        children, ancestors = from_keys(known).T
        starts, below = Adjacency.of(np.stack([ancestors, children], 1), len(points))
        rng = np.random.default_rng(zlib.crc32(points.tobytes()))  # so that a resumed run draws the same
        cousins = below[rng.integers(starts[ancestors], starts[ancestors + 1])]
        return unknown_pairs(np.stack([children, cousins], 1), known)
