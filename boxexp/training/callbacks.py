"""What happens around training: choosing the best epoch, saving the run, and showing its progress."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from torch import Tensor

from boxexp.errors import UserError, require
from boxexp.metrics.metric import Scale
from boxexp.runs.files import CHECKPOINT
from boxexp.runs.folder import History, write_history

BETWEEN_EPOCHS, WITHIN_AN_EPOCH = 5.0, 300.0  # seconds from one checkpoint to the next
_STEPS_A_LOOK = 20  # at the clock, by several processes, which must agree on what it says


def _snapshot(module: pl.LightningModule) -> dict[str, Any]:
    """A copy of all that training can change."""
    frozen = {name for name, weight in module.named_parameters() if not weight.requires_grad}
    state = ((name, value) for name, value in module.state_dict().items() if name not in frozen)
    return {name: value.to("cpu", copy=True) if isinstance(value, Tensor) else deepcopy(value) for name, value in state}


class EarlyStopping(pl.callbacks.EarlyStopping):
    """Lightning's EarlyStopping, except that it starts to count only when the schedule lets an epoch be chosen."""

    def _run_early_stopping_check(self, trainer: pl.Trainer) -> None:
        module: Any = trainer.lightning_module
        if module.schedule.may_choose(trainer.current_epoch + 1, module.epochs):
            super()._run_early_stopping_check(trainer)


class BestEpoch(pl.callbacks.Checkpoint):
    """Records the metrics of each epoch, and the weights of the best. Until one may be chosen, that is the latest.

    Being a `Checkpoint` makes Lightning call it after the module has logged the epoch's metrics.
    """

    state_key = "BestEpoch"
    chosen = False  # once it is, a further validation is of the best weights

    def __init__(self) -> None:
        self.history: History = []
        self.best: dict[str, float] = {}
        self.weights: dict[str, Any] = {}

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history, "best": self.best, "weights": self.weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def on_validation_end(self, trainer: pl.Trainer, module: Any) -> None:
        if self.chosen:
            return
        if trainer.sanity_checking:  # a whole one is the validation of the untrained model
            if self.history or not module.validates_start or trainer.num_sanity_val_steps != float("inf"):
                return
            epoch = 0
        else:
            epoch = trainer.current_epoch + 1 if trainer.state.fn == "fit" else self.epochs_done
        row = self._record(epoch, self._logged(trainer, module, validation=True))
        require(module.monitor in row, f"Validation did not log {module.monitor}, by which the best epoch is chosen.")
        sign = 1 if module.monitor_mode == "max" else -1
        trained = self.best and (self.best["epoch"] or module.starts_trained)
        rivalled = trained and module.schedule.may_choose(self.best["epoch"], module.epochs)
        if not rivalled or sign * (row[module.monitor] - self.best[module.monitor]) >= 0:
            self.best, self.weights = dict(row), _snapshot(module)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        epoch, logged = trainer.current_epoch + 1, self._logged(trainer, module, validation=False)
        row = self._record(epoch, logged)
        self.history[-1] = {"epoch": epoch} | logged | row  # the training metrics come first
        if self.best.get("epoch") == epoch:
            self.best = {"epoch": epoch} | logged | self.best | logged

    @property
    def epochs_done(self) -> int:
        return int(self.history[-1]["epoch"]) if self.history else 0

    @contextmanager
    def restored(self, module: pl.LightningModule) -> Iterator[None]:
        """The module has its best weights for the length of the block."""
        current = _snapshot(module)
        module.load_state_dict(self.weights, strict=False)
        try:
            yield
        finally:
            module.load_state_dict(current, strict=False)

    def _record(self, epoch: int, metrics: dict[str, float]) -> dict[str, float]:
        if not self.history or self.epochs_done != epoch:
            self.history.append({"epoch": epoch})
        self.history[-1] |= metrics
        return self.history[-1]

    @staticmethod
    def _logged(trainer: pl.Trainer, module: Any, validation: bool) -> dict[str, float]:
        """Lightning keeps a metric's last value for ever, so those of the other stage are left out."""
        on_training_data = {f"{module.validation_part}/{name}" for name in module.metrics}
        return {
            name: float(value)
            for name, value in trainer.callback_metrics.items()
            if name.startswith(("train/", "val/", "test/")) and not name.endswith(("_step", "_epoch"))
            if (not name.startswith("train/") or name in on_training_data) == validation
        }


class RunCheckpoint(pl.callbacks.Checkpoint):
    """Writes what a stopped run needs: a checkpoint, its history and its best model. Counts its seconds too."""

    state_key = "RunCheckpoint"

    def __init__(self, folder: Path, epochs: BestEpoch, save_model: Callable[[Any, Path], None], started: float):
        self._folder, self._epochs, self._save_model = folder, epochs, save_model
        self._saved_at, self._saved_weights = time.monotonic(), None
        self._since = {"train": self._saved_at, "total": started}
        self._on_sigterm = signal.getsignal(signal.SIGTERM)

    def seconds(self) -> dict[str, float]:
        return {name: time.monotonic() - since for name, since in self._since.items()}

    def state_dict(self) -> dict[str, Any]:
        return self.seconds()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._since = {name: since - state[name] for name, since in self._since.items()}

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        # Lightning's own handler ends a run with status 0, and would stop submitit from requeueing it.
        if self._on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._on_sigterm)

    on_sanity_check_start = on_validation_start = on_test_start = on_train_start

    def on_train_batch_end(self, trainer: pl.Trainer, module: Any, outputs: Any, batch: Any, index: int) -> None:
        # A checkpoint holds no gradients, and Lightning would not go back for a validation that was due.
        stepped = (index + 1) % trainer.accumulate_grad_batches == 0 and (index + 1) % (trainer.val_check_batch or 1e9)
        due = time.monotonic() - self._saved_at >= WITHIN_AN_EPOCH
        if (
            stepped
            and not trainer.is_last_batch
            and (trainer.world_size == 1 or trainer.global_step % _STEPS_A_LOOK == 0)
        ):
            self._checkpoint_if(due, module)

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        self._checkpoint_if(trainer.current_epoch == 0 or time.monotonic() - self._saved_at >= BETWEEN_EPOCHS, module)

    def on_exception(self, trainer: pl.Trainer, module: Any, exception: BaseException) -> None:
        if trainer.state.fn == "fit" and module.batches_done:
            with suppress(UserError):  # as on a full disk, which must not hide the first error
                self.save_best(module)

    def save_best(self, module: Any) -> None:
        if self._epochs.best and not module.global_rank:
            write_history(self._folder, self._epochs.history)
            if self._saved_weights is not self._epochs.weights:
                with self._epochs.restored(module):
                    self._save_model(module, self._folder)
                self._saved_weights = self._epochs.weights  # type: ignore[assignment]

    def _checkpoint_if(self, due: bool, module: Any) -> None:
        """Not once the run has been told to stop, which a checkpoint would forget."""
        trainer = module.trainer
        if trainer.strategy.broadcast(due and not trainer.should_stop):  # the first process's clock decides for all
            trainer.save_checkpoint(self._folder / CHECKPOINT, weights_only=False)
            self.save_best(module)
            self._saved_at = time.monotonic()


class EpochBar(pl.callbacks.ProgressBar):
    """One bar for the whole run, on stderr."""

    def __init__(self, epochs: BestEpoch) -> None:
        super().__init__()
        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
        console = Console(stderr=True, force_jupyter=False)
        self._bar = Progress("epoch", *columns, TextColumn("{task.description}"), console=console, refresh_per_second=4)
        self._epochs, self._row = epochs, self._bar.add_task("", start=False)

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
        name, best = module.monitor, self._epochs.best
        words = f"{name} {module.scales.get(name, Scale()).in_words(best[name])}" if best else ""
        self._bar.update(self._row, completed=module.current_epoch + share_of_epoch, description=words)
