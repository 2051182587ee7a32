"""What happens around training: recording and saving the run, stopping it early, and showing its progress."""

import math
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytorch_lightning as pl
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from boxexp.config.settings import without
from boxexp.errors import UserError
from boxexp.metrics.metric import MetricInfo
from boxexp.runs.files import CHECKPOINT
from boxexp.runs.folder import write_history
from boxexp.runs.identity import Identity
from boxexp.training.base_module import BaseModule
from boxexp.training.history import Epochs

if TYPE_CHECKING:
    from boxexp.training.base_task import Task

BETWEEN_EPOCHS, WITHIN_AN_EPOCH = 5.0, 300.0  # seconds from one checkpoint to the next
_QUICK_SAVE = 0.25  # seconds; after a slower one the wait is longer in proportion, so saving takes a twentieth
_STEPS_A_LOOK = 20  # at the clock, by several processes, which must agree on what it says


class EarlyStopping(pl.callbacks.EarlyStopping):
    """Lightning's EarlyStopping, except that it starts to count only when the schedule lets an epoch be chosen."""

    def _run_early_stopping_check(self, trainer: pl.Trainer) -> None:
        module: Any = trainer.lightning_module
        if module.schedule.may_choose(trainer.current_epoch + 1, module.epochs):
            super()._run_early_stopping_check(trainer)


def logged_metrics(module: BaseModule, validation: bool) -> dict[str, float]:
    """Those of validation, or of training. Lightning keeps the last value of both for ever."""
    on_training_data = {f"{module.validation_part}/{name}" for name in module.metrics}
    metrics = {}
    for name, value in module.trainer.callback_metrics.items():
        is_ours = name.startswith(("train/", "val/", "test/")) and not name.endswith(("_step", "_epoch"))
        is_validation = not name.startswith("train/") or name in on_training_data
        if is_ours and is_validation == validation:
            metrics[name] = float(value)
    return metrics


class RunCheckpoint(pl.callbacks.Checkpoint):
    """Records each epoch of a fit, and writes what a stopped run needs: a checkpoint, its history and its best model.

    Lightning calls a `Checkpoint` only after the module has logged the epoch's metrics.
    """

    state_key = "RunCheckpoint"

    def __init__(self, folder: Path, task: "Task", identity: Identity, started: float) -> None:
        self.folder, self.task, self.identity, self.epochs = folder, task, identity, Epochs()
        self._saved_at, self._saved_weights = time.monotonic(), self.epochs.weights
        self._since = {"train": self._saved_at, "total": started}
        self._slowness = 1.0
        self._stopped: dict[str, float] = {}
        self._on_sigterm = signal.getsignal(signal.SIGTERM)

    def seconds(self) -> dict[str, float]:
        return {name: time.monotonic() - since for name, since in self._since.items()} | self._stopped

    def stop_training_clock(self) -> None:
        self._stopped["train"] = self.seconds()["train"]

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds()} | vars(self.epochs)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._since = {name: since - state["seconds"][name] for name, since in self._since.items()}
        self.epochs = Epochs(**without(state, "seconds"))

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        # Lightning's own handler ends a run with status 0, and would stop submitit from requeueing it.
        if self._on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._on_sigterm)

    on_validation_start = on_test_start = on_train_start

    def on_validation_end(self, trainer: pl.Trainer, module: Any) -> None:
        if trainer.state.fn == "fit" and not trainer.sanity_checking:
            self.epochs.add_validation(trainer.current_epoch + 1, logged_metrics(module, validation=True), module)

    def on_train_batch_end(self, trainer: pl.Trainer, module: Any, outputs: Any, batch: Any, index: int) -> None:
        has_stepped = (index + 1) % trainer.accumulate_grad_batches == 0  # a checkpoint holds no gradients
        validates_next = trainer.is_last_batch or (index + 1) % (trainer.val_check_batch or math.inf) == 0
        may_look = trainer.world_size == 1 or trainer.global_step % _STEPS_A_LOOK == 0
        if has_stepped and may_look and not validates_next:  # Lightning would not go back for a validation
            self._checkpoint_if(time.monotonic() - self._saved_at >= WITHIN_AN_EPOCH, module)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        self.epochs.add_training(trainer.current_epoch + 1, logged_metrics(module, validation=False))
        wait = min(BETWEEN_EPOCHS * self._slowness, WITHIN_AN_EPOCH)
        self._checkpoint_if(trainer.current_epoch == 0 or time.monotonic() - self._saved_at >= wait, module)

    def on_exception(self, trainer: pl.Trainer, module: Any, exception: BaseException) -> None:
        if trainer.state.fn == "fit" and module.batches_done:
            with suppress(UserError):  # as on a full disk, which must not hide the first error
                self.save_best(module)

    def save_best(self, module: BaseModule) -> None:
        if self.epochs.best and module.global_rank == 0:
            write_history(self.folder, self.epochs.history)
            is_trained = self.epochs.best["epoch"] or module.starts_trained  # a random start is of no use to anyone
            if is_trained and self._saved_weights is not self.epochs.weights:
                with self.epochs.at_best(module):
                    self.task.save(module, self.folder)
                self._saved_weights = self.epochs.weights

    def _checkpoint_if(self, due: bool, module: BaseModule) -> None:
        """Not once the run has been told to stop, which a checkpoint would forget."""
        trainer = module.trainer
        if trainer.strategy.broadcast(due and not trainer.should_stop):  # the first process's clock decides for all
            started = time.monotonic()
            trainer.save_checkpoint(self.folder / CHECKPOINT, weights_only=False)
            self.save_best(module)
            if trainer.is_global_zero:
                self.identity.record(self.folder)
            self._saved_at = time.monotonic()
            self._slowness = max(1, (self._saved_at - started) / _QUICK_SAVE)


class EpochBar(pl.callbacks.ProgressBar):
    """One bar for the whole run, on stderr."""

    def __init__(self, keeper: RunCheckpoint) -> None:
        super().__init__()
        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
        console = Console(stderr=True, force_jupyter=False)
        self._bar = Progress("epoch", *columns, TextColumn("{task.description}"), console=console, refresh_per_second=4)
        self._keeper, self._row = keeper, self._bar.add_task("", start=False)

    def enable(self) -> None:
        self._bar.disable = False

    def disable(self) -> None:
        self._bar.disable = True

    def on_train_start(self, trainer: pl.Trainer, module: Any) -> None:
        self._bar.reset(self._row, total=module.epochs or None, completed=trainer.current_epoch)
        self._bar.start()

    def on_train_batch_start(self, trainer: pl.Trainer, module: Any, batch: Any, index: int) -> None:
        self._show(module, index / trainer.num_training_batches)

    def on_train_end(self, trainer: pl.Trainer, module: Any) -> None:
        self._show(module)
        self._bar.stop()

    def on_exception(self, trainer: pl.Trainer, module: Any, exception: BaseException) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _show(self, module: Any, share_of_epoch: float = 0.0) -> None:
        name, best = module.monitor, self._keeper.epochs.best
        words = f"{name} {module.metric_info.get(name, MetricInfo()).in_words(best[name])}" if best else ""
        self._bar.update(self._row, completed=module.current_epoch + share_of_epoch, description=words)
