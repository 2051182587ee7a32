"""What a run has measured: the means within an epoch, each epoch's metrics, and which epoch is the best."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from boxexp.errors import require
from boxexp.runs.folder import History

if TYPE_CHECKING:
    from boxexp.training.base_module import BaseModule


class Means:
    """The means of training metrics over an epoch. Unlike Lightning's own, they survive a restart within it.

    A value waits on its device until it is collected, since fetching each would stall a GPU at every step.
    """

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

    def finish_epoch(self) -> dict[str, float]:
        sums, self.sums = self.sums, {}
        return {name: total / count for name, (total, count) in sums.items()}


def _on_device(value: float | Tensor, device: torch.device) -> Tensor:
    return torch.as_tensor(value).float().reshape(()).to(device)


@dataclass
class Epochs:
    """The metrics of each epoch, and the module as it was at the best. Until one may be chosen, that is the latest."""

    history: History = field(default_factory=list)
    best: dict[str, float] = field(default_factory=dict)
    weights: dict[str, Any] = field(default_factory=dict)
    run_state: dict[str, Any] = field(default_factory=dict)

    @property
    def done(self) -> int:
        return int(self.history[-1]["epoch"]) if self.history else 0

    def add_training(self, epoch: int, metrics: dict[str, float]) -> None:
        self._add(epoch, metrics)
        self.history[-1] = {"epoch": epoch} | metrics | self.history[-1]  # they come before those of validation
        if self.best.get("epoch") == epoch:
            self.best = {"epoch": epoch} | metrics | self.best | metrics

    def add_validation(self, epoch: int, metrics: dict[str, float], module: "BaseModule") -> None:
        row, monitor = self._add(epoch, metrics), module.monitor
        require(monitor in row, f"Validation did not log {monitor}, by which the best epoch is chosen.")
        sign = 1 if module.monitor_mode == "max" else -1
        is_trained = self.best and (self.best["epoch"] or module.starts_trained)
        has_rival = is_trained and module.schedule.may_choose(int(self.best["epoch"]), module.epochs)
        if not has_rival or sign * row[monitor] >= sign * self.best[monitor]:
            self.best, self.weights, self.run_state = dict(row), _copy_weights(module), module.run_state()

    def restore_best(self, module: "BaseModule") -> None:
        module.load_state_dict(self.weights, strict=False)
        module.load_run_state(self.run_state)

    @contextmanager
    def at_best(self, module: "BaseModule") -> Iterator[None]:
        """The module is as it was at its best epoch for the length of the block."""
        present = Epochs(weights=_copy_weights(module), run_state=module.run_state())
        self.restore_best(module)
        try:
            yield
        finally:
            present.restore_best(module)

    def _add(self, epoch: int, metrics: dict[str, float]) -> dict[str, float]:
        if not self.history or self.done != epoch:
            self.history.append({"epoch": epoch})
        self.history[-1] |= metrics
        return self.history[-1]


def _copy_weights(module: "BaseModule") -> dict[str, Any]:
    """Of all that training can change."""
    frozen = {name for name, weight in module.named_parameters() if not weight.requires_grad}
    state = ((name, value) for name, value in module.state_dict().items() if name not in frozen)
    return {name: value.to("cpu", copy=True) if isinstance(value, Tensor) else deepcopy(value) for name, value in state}
