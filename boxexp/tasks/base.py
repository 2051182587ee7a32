"""What every task does: follow a schedule, stop if it diverges, and keep its best epoch on validation data."""

import logging
import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch

from boxexp.errors import UserError
from boxexp.runs.folder import History
from boxexp.tasks.optimizers import LazyAdam
from boxexp.tasks.schedule import Schedule

log = logging.getLogger(__name__)


class Diverged(UserError):
    """The loss or a parameter is no longer finite."""


class Steps(pl.LightningDataModule):
    """Loads the numbers of the steps. A task makes each step's batch from (seed, epoch, number) alone."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def train_dataloader(self) -> range:
        return range(self.count)


class Task(pl.LightningModule, ABC):
    """Until the schedule lets an epoch be chosen, `best` is the latest that was validated."""

    chosen_on: str  # the metric by which an epoch is chosen
    steps: Steps
    split: Any  # whose `summary()` has a fingerprint

    def __init__(self, optimizer: torch.optim.Optimizer, schedule: Schedule, batches: int) -> None:
        super().__init__()
        self.schedule, self._optimizer, self._batches = schedule, optimizer, batches
        self.history: History = []
        self.best: dict[str, float] = {}
        self._threshold = 0.0
        self._means: dict[str, float] = {}  # over the steps of this epoch

    @abstractmethod
    def validate(self) -> tuple[dict[str, float], float]:
        """The validation metrics of the model as it is, and the threshold that they choose."""

    @abstractmethod
    def keep(self) -> None:
        """Remembers the model as it is, as the best."""

    @abstractmethod
    def save_best(self, folder: Path) -> None: ...

    @abstractmethod
    def test(self) -> dict[str, float]:
        """The test metrics of the best epoch."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """What the result records beside the metrics: `engine`, `protocol` and `data` at least."""

    def get_extra_state(self) -> Any:
        return self.history, self.best, self._threshold, self._means

    def set_extra_state(self, state: Any) -> None:
        self.history, self.best, self._threshold, self._means = state

    def configure_optimizers(self) -> Any:
        # A lambda, because the scheduler would put a bound method's attributes in the checkpoint.
        scheduler = torch.optim.lr_scheduler.LambdaLR(self._optimizer, lambda done: self.lr_factor(done))
        return [self._optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def on_after_backward(self) -> None:
        if not isinstance(self._optimizer, LazyAdam):  # others refuse sparse gradients
            for parameter in self.parameters():
                if parameter.grad is not None:
                    parameter.grad = parameter.grad.to_dense()

    def on_train_epoch_end(self) -> None:
        row = {"epoch": self.current_epoch + 1} | self.training_metrics()
        if not self.global_rank:
            self.record(row)

    def training_metrics(self) -> dict[str, float]:
        means, self._means = self._means, {}
        return dict(sorted(means.items(), key=lambda item: item[0] != "train/loss"))

    @property
    def progress(self) -> float:
        """0 in the first epoch and 1 in the last."""
        return self.current_epoch / (self.schedule.epochs - 1) if self.schedule.epochs > 1 else 1.0

    def lr_factor(self, batches_done: int) -> float:
        return self.schedule.lr_factor(batches_done / (self.schedule.epochs * self._batches))

    def require_finite(self, finite: bool, what: str) -> None:
        if not finite:
            raise Diverged(f"{what} stopped being finite in epoch {self.current_epoch + 1}. Lower optimizer.lr.")

    def add_loss(self, loss: float) -> None:
        self.add_to_mean("train/loss", loss)
        self.require_finite(math.isfinite(self._means["train/loss"]), "The loss")

    def add_to_mean(self, metric: str, value: float) -> None:
        self._means[metric] = self._means.get(metric, 0.0) + value / self._batches

    def record(self, row: dict[str, float]) -> None:
        epoch, limit = int(row["epoch"]), self.trainer.max_steps
        cut_short = self.trainer.should_stop or 0 <= limit <= self.global_step  # by max_time or max_steps
        if cut_short or self.schedule.validates(epoch):
            measured, threshold = self.validate()
            row |= measured
            rivalled = self.best and self.schedule.may_choose(int(self.best["epoch"]))
            if not rivalled or row[self.chosen_on] >= self.best[self.chosen_on]:
                self.best, self._threshold = row, threshold
                self.keep()
        self.history.append(row)
        for logger in self.loggers:
            logger.log_metrics(row, step=epoch)

    def restore_best(self) -> dict[str, float]:
        """Makes the best epoch the one that is tested, and gives its metrics."""
        return {key: value for key, value in self.best.items() if key != "epoch" and not key.startswith("test/")}

    def conclude(self, test: bool = True) -> dict[str, float]:
        if self.best.get("train/cone_share") == 0:
            log.warning("The cone term acted on no pair in the chosen epoch: this is the plain hyperbolic model.")
        return self.restore_best() | (self.test() if test else {})
