"""What happens around training: saving it, and showing its progress."""

import time
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from boxexp.files import atomic
from boxexp.runs.folder import CHECKPOINT, write_config, write_history

CHECKPOINT_FORMAT = 1
BETWEEN_EPOCHS, WITHIN_AN_EPOCH = 5.0, 300.0  # seconds from one checkpoint to the next


class Keeper(pl.callbacks.Checkpoint):
    """Writes what a stopped run needs: its config, its history, a checkpoint and its best model."""

    def __init__(self, folder: Path, yaml: str) -> None:
        self._folder, self._yaml = folder, yaml
        self._saved_at = time.monotonic()

    def on_save_checkpoint(self, trainer: pl.Trainer, task: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint["format"] = CHECKPOINT_FORMAT

    def on_train_start(self, trainer: pl.Trainer, task: Any) -> None:
        write_config(self._folder, self._yaml)

    def on_train_batch_end(self, trainer: pl.Trainer, task: Any, loss: Any, batch: Any, index: int) -> None:
        if time.monotonic() - self._saved_at >= WITHIN_AN_EPOCH and not trainer.is_last_batch:
            self._checkpoint(trainer, task)

    def on_train_epoch_end(self, trainer: pl.Trainer, task: Any) -> None:
        if trainer.current_epoch == 0 or time.monotonic() - self._saved_at >= BETWEEN_EPOCHS:
            self._checkpoint(trainer, task)

    def on_exception(self, trainer: pl.Trainer, task: Any, exception: BaseException) -> None:
        self.save_best(task)

    def save_best(self, task: Any) -> None:
        if task.best:
            write_history(self._folder, task.history)
            task.save_best(self._folder)

    def _checkpoint(self, trainer: pl.Trainer, task: Any) -> None:
        with atomic(self._folder / CHECKPOINT) as scratch:
            trainer.save_checkpoint(scratch, weights_only=False)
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
