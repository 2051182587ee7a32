"""What happens around training: saving it, and showing its progress."""

import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from boxexp.errors import UserError
from boxexp.runs.folder import CHECKPOINT, write_history

BETWEEN_EPOCHS, WITHIN_AN_EPOCH = 5.0, 300.0  # seconds from one checkpoint to the next


class Keeper(pl.callbacks.Checkpoint):
    """Writes what a stopped run needs: a checkpoint, its history and its best model. Counts its seconds too."""

    def __init__(self, folder: Path, started: float) -> None:
        self._folder, self._saved_at = folder, time.monotonic()
        self._since = {"train": self._saved_at, "total": started}
        self._on_sigterm = signal.getsignal(signal.SIGTERM)

    def seconds(self) -> dict[str, float]:
        return {name: time.monotonic() - since for name, since in self._since.items()}

    def state_dict(self) -> dict[str, Any]:
        return self.seconds()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._since = {name: since - state[name] for name, since in self._since.items()}

    def on_train_start(self, trainer: pl.Trainer, task: Any) -> None:
        # Lightning's own handler ends a run with status 0, and would stop submitit from requeueing it.
        if self._on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._on_sigterm)

    def on_train_batch_end(self, trainer: pl.Trainer, task: Any, loss: Any, batch: Any, index: int) -> None:
        self._checkpoint_if(time.monotonic() - self._saved_at >= WITHIN_AN_EPOCH and not trainer.is_last_batch, task)

    def on_train_epoch_end(self, trainer: pl.Trainer, task: Any) -> None:
        self._checkpoint_if(trainer.current_epoch == 0 or time.monotonic() - self._saved_at >= BETWEEN_EPOCHS, task)

    def on_exception(self, trainer: pl.Trainer, task: Any, exception: BaseException) -> None:
        with suppress(UserError):  # as on a full disk, which must not hide the first error
            self.save_best(task)

    def save_best(self, task: Any) -> None:
        if task.best and not task.global_rank:
            write_history(self._folder, task.history)
            task.save_best(self._folder)

    def _checkpoint_if(self, due: bool, task: Any) -> None:
        if task.trainer.strategy.broadcast(due):  # the first process's clock decides for all
            task.trainer.save_checkpoint(self._folder / CHECKPOINT, weights_only=False)
            self.save_best(task)
            self._saved_at = time.monotonic()


class EpochBar(pl.callbacks.ProgressBar):
    """One bar for the whole run, on stderr."""

    def on_train_start(self, trainer: pl.Trainer, task: Any) -> None:
        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
        self._bar = Progress(
            "epoch", *columns, TextColumn("{task.description}"), console=Console(stderr=True), refresh_per_second=4
        )
        self._row = self._bar.add_task("", total=trainer.max_epochs, completed=trainer.current_epoch)
        self._bar.start()

    def on_train_batch_start(self, trainer: pl.Trainer, task: Any, batch: Any, index: int) -> None:
        self._show(task, index / task.steps.count)

    def on_train_end(self, trainer: pl.Trainer, task: Any) -> None:
        self._show(task)
        self._bar.stop()

    def on_exception(self, trainer: pl.Trainer, task: Any, exception: BaseException) -> None:
        if hasattr(self, "_bar"):
            self._bar.stop()

    def _show(self, task: Any, share_of_epoch: float = 0.0) -> None:
        best = f"{task.chosen_on} {task.best[task.chosen_on]:.1%}" if task.best else ""
        self._bar.update(self._row, completed=task.current_epoch + share_of_epoch, description=best)
