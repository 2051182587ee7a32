"""What the tasks on sentences and images share: a network whose best weights are kept, on any number of processes."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.tasks.base import Steps, Task
from boxexp.tasks.schedule import Schedule


class NetworkTask(Task):
    """An epoch has `batches` batches, and a step takes one for each of the `processes`."""

    model: Any

    def __init__(
        self,
        model: nn.Module,
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        batches: int,
        seed: int,
        processes: int = 1,
    ) -> None:
        self.steps = Steps(-(-batches // processes))
        super().__init__(optimizer, schedule, self.steps.count)
        self.model, self.seed, self._processes = model, seed, processes
        self.best_weights: dict[str, Tensor] = {}
        for module in model.modules():
            if isinstance(module, nn.Embedding) and processes > 1:
                module.sparse = False  # GPUs cannot average sparse gradients

    def get_extra_state(self) -> Any:
        return super().get_extra_state(), self.best_weights

    def set_extra_state(self, state: Any) -> None:
        super().set_extra_state(state[0])
        self.best_weights = state[1]

    def begin_batch(self, step: int) -> tuple[int, np.random.Generator]:
        """The number of this process's batch, and its source of chance. Seeds torch for it too, as dropout needs."""
        number = step * self._processes + self.global_rank
        rng = np.random.default_rng([self.seed, 3, self.current_epoch, number])
        torch.manual_seed(rng.integers(2**63))
        return number, rng

    def add_to_mean(self, metric: str, value: float) -> None:
        if self._processes > 1:
            value = float(self.trainer.strategy.reduce(torch.tensor(value, device=self.device)))
        super().add_to_mean(metric, value)

    def keep(self) -> None:
        frozen = {name for name, weight in self.model.named_parameters() if not weight.requires_grad}
        changing = ((name, tensor) for name, tensor in self.model.state_dict().items() if name not in frozen)
        self.best_weights = {name: tensor.detach().cpu().clone() for name, tensor in changing}

    def restore_best(self) -> dict[str, float]:
        self.model.load_state_dict(self.best_weights, strict=False)
        self.model.to(self.trainer.strategy.root_device)  # Lightning moves it to the CPU after fitting
        return super().restore_best()

    def facts(self) -> dict[str, Any]:
        setting = {"device": self.trainer.strategy.root_device.type, "precision": self.trainer.precision}
        return {"engine": "autograd", "protocol": "learned", "data": self.split.summary(), "hardware": setting}
