"""Adam for tables of which a step touches only a few rows."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from boxexp.errors import require


def corrected(lr: float, betas: tuple[float, float], eps: float, step: int) -> tuple[float, float]:
    """The rate and epsilon that fold in Adam's corrections for bias at a step, counted from 1."""
    root = math.sqrt(1 - betas[1] ** step)
    return lr * root / (1 - betas[0] ** step), eps * root


class LazyAdam(torch.optim.Optimizer):
    """Adam, except that rows missing from a sparse gradient keep their values and their moments.

    Unlike torch's SparseAdam it takes dense gradients too, so it serves a model that has both kinds.
    """

    def __init__(
        self, params: Iterable[Tensor], lr: float = 1e-3, betas: tuple[float, float] = (0.9, 0.999), eps: float = 1e-8
    ) -> None:
        require(lr >= 0 and eps > 0, "lr cannot be negative, and eps must be positive.")
        require(len(betas) == 2 and all(0 <= beta < 1 for beta in betas), "betas are two numbers in [0, 1).")
        super().__init__(params, {"lr": lr, "betas": tuple(betas), "eps": eps})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self._update(parameter, parameter.grad, group)
        return loss

    @torch.no_grad()
    def _update(self, parameter: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, (beta1, beta2) = self.state[parameter], group["betas"]
        if not state:
            state.update(step=0, mean=torch.zeros_like(parameter), square=torch.zeros_like(parameter))
        state["step"] += 1
        rows: Any = ...
        if gradient.is_sparse:
            gradient = gradient.coalesce()
            rows, gradient = gradient.indices()[0], gradient.values()
        mean = state["mean"][rows] = beta1 * state["mean"][rows] + (1 - beta1) * gradient
        square = state["square"][rows] = beta2 * state["square"][rows] + (1 - beta2) * gradient**2
        rate, eps = corrected(group["lr"], group["betas"], group["eps"], state["step"])
        parameter[rows] -= rate * mean / (square.sqrt() + eps)


# The keys under which each kind of Adam keeps its means and its mean squares.
MOMENTS: dict[type, tuple[str, str]] = {LazyAdam: ("mean", "square"), torch.optim.Adam: ("exp_avg", "exp_avg_sq")}
