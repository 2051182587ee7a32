"""A parameter whose Adam step is taken by a kernel."""

import torch
from torch import Tensor

from boxexp.kernels import rows
from boxexp.kernels.lanes import BLOCK
from boxexp.kernels.tiles import aligned_zeros, padded
from boxexp.training.optimizers import MOMENTS, LazyAdam, corrected


class AdoptedParameter:
    """Moves a table or a single number, and its moments, into padded arrays.

    Views are left in their place, so any engine can resume a checkpoint.
    """

    def __init__(self, parameter: Tensor, optimizer: torch.optim.Optimizer) -> None:
        count, width = parameter.shape or (1, 1)
        stride, self._optimizer, self._state = padded(width, BLOCK), optimizer, optimizer.state[parameter]
        self.weights, self.moments = aligned_zeros(count, stride), aligned_zeros(count, 2 * stride)

        def view(array: Tensor, values: Tensor | int) -> Tensor:
            return array[:, :width].view(parameter.shape).copy_(values)  # type: ignore[arg-type]

        parameter.data = view(torch.from_numpy(self.weights), parameter.data)
        self._state.setdefault("step", 0 if isinstance(optimizer, LazyAdam) else torch.tensor(0.0))
        for key, half in zip(MOMENTS[type(optimizer)], torch.from_numpy(self.moments).chunk(2, 1), strict=True):
            self._state[key] = view(half, self._state.get(key, 0))

    def step(self, gradient: rows.Touched) -> None:
        """At the optimiser's present learning rate."""
        [adam] = self._optimizer.param_groups
        self._state["step"] += 1
        rate, eps = corrected(adam["lr"], adam["betas"], adam["eps"], int(self._state["step"]))
        rows.adam(self.weights, self.moments, gradient, rows.Adam(*map(float, (rate, *adam["betas"], eps))))
