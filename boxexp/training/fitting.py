"""Fitting a module, and testing it at its best epoch."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pytorch_lightning as pl

from boxexp.errors import Diverged, UserError
from boxexp.runs.files import DESCRIPTION
from boxexp.training.base_module import BaseModule
from boxexp.training.callbacks import RunCheckpoint, logged_metrics
from boxexp.training.health import require_trained
from boxexp.training.history import Epochs
from boxexp.training.quiet import running_lightning


@running_lightning()
def fit(trainer: pl.Trainer, module: BaseModule, data: Any, keeper: RunCheckpoint, checkpoint: Path | None) -> None:
    """From the checkpoint, if there is one. The last epoch is always validated, so it is a candidate for the best."""

    def validate() -> None:
        trainer.validate(module, datamodule=data, verbose=False)
        keeper.epochs.add_validation(keeper.epochs.done, logged_metrics(module, validation=True), module)

    untrained_checksum, module.defer_costly = module.weights_checksum(), True
    try:
        if module.validates_start and not checkpoint:
            validate()
        trainer.fit(module, datamodule=data, ckpt_path=checkpoint)
        if not keeper.epochs.history or module.monitor not in keeper.epochs.history[-1]:
            validate()
        require_trained(module, keeper.epochs, untrained_checksum)
    except Diverged as error:
        with suppress(UserError):  # which must not hide the first error
            keeper.save_best(module)
        if not (keeper.folder / DESCRIPTION).exists():
            raise
        epoch = keeper.epochs.best.get("epoch")
        raise Diverged(f"{error} The best model until then, from epoch {epoch}, is in {keeper.folder}.") from error
    keeper.stop_training_clock()


@running_lightning()
def test(trainer: pl.Trainer, module: BaseModule, data: Any, epochs: Epochs, testing: str) -> dict[str, float]:
    """Leaves the module at its best epoch, and gives all that epoch's metrics."""
    epochs.restore_best(module)
    module.defer_costly = False
    metrics = {name: value for name, value in epochs.best.items() if name.startswith(("train/", "val/"))}
    if any(metric.costly for metric in module.metrics.values()):
        [validated] = trainer.validate(module, datamodule=data, verbose=False)
        metrics |= {name: value for name, value in validated.items() if not name.startswith("test/")}
    if testing != "never":
        for tested in trainer.test(module, datamodule=data, verbose=False):
            metrics |= tested
    for logger in trainer.loggers:
        logger.log_metrics(metrics)
    return metrics
