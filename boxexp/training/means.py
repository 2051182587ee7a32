"""The means of training metrics over an epoch. Unlike Lightning's own, they survive a restart within it."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor


class Means:
    """A value waits on its device until it is collected, since fetching each would stall a GPU at every step."""

    def __init__(self) -> None:
        self.sums: dict[str, list[float]] = {}  # the total and the count of each
        self._waiting: list[tuple[str, float | Tensor, int]] = []

    def add(self, name: str, value: float | Tensor, count: int) -> None:
        self._waiting.append((name, value.detach() if isinstance(value, Tensor) else value, count))

    def collect(self, strategy: Any) -> Iterator[tuple[str, float]]:
        """Adds up what is waiting, as a mean over the processes, and yields each value. All must call it at once."""
        waiting, self._waiting = self._waiting, []
        values = [value for _, value, _ in waiting]
        if values and (strategy.root_device.type != "cpu" or strategy.world_size > 1):
            stacked = torch.stack([_on_device(value, strategy.root_device) for value in values])
            each = [stacked.clone() for _ in range(strategy.world_size)]
            if strategy.world_size > 1:  # a reduction would round by how many values are waiting
                torch.distributed.all_gather(each, stacked)
            values = torch.stack(each).cpu().double().mean(0).tolist()
        for (name, _, count), value in zip(waiting, map(float, values), strict=True):
            total, seen = self.sums.get(name, (0.0, 0))
            self.sums[name] = [total + count * value, seen + count]
            yield name, value


def _on_device(value: float | Tensor, device: torch.device) -> Tensor:
    return torch.as_tensor(value).float().reshape(()).to(device)
