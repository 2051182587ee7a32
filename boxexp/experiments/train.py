"""One run, in a folder that is already held: from its latest checkpoint, if it has one, to its result."""

import logging
import time
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from boxexp.errors import UserError, require
from boxexp.experiments.assemble import assemble
from boxexp.experiments.callbacks import EpochBar, Keeper
from boxexp.experiments.checkpoints import Checkpoints, latest_checkpoint
from boxexp.experiments.processes import OneMachine, followers
from boxexp.experiments.settings import Settings, build
from boxexp.experiments.solve import solve
from boxexp.runs.folder import PREVIOUS, write_result
from boxexp.tasks.base import Diverged, Task


def make_trainer(
    settings: Settings, task: Task, folder: Path, keeper: Keeper | None, machine: OneMachine | None = None
) -> pl.Trainer:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="pytorch_lightning")  # advice about loaders and optimisers
    machine = machine or OneMachine()
    shown = settings["trainer"]["enable_progress_bar"] and not machine.local_rank()
    logged = "_target_" in settings["logger"] and not machine.local_rank()
    # A loss term that waits for the warm-up may have parameters.
    several = {"strategy": DDPStrategy(find_unused_parameters=True)} if settings["trainer"]["devices"] > 1 else {}
    try:
        return build(
            "trainer",
            settings["trainer"] | {"enable_progress_bar": shown},
            callbacks=[callback for callback in (keeper, shown and EpochBar()) if callback],
            enable_checkpointing=keeper is not None,
            logger=logged and build("logger", settings["logger"], save_dir=folder),
            plugins=[Checkpoints(task.split.summary()["fingerprint"]), machine],
            default_root_dir=folder,
            enable_model_summary=False,
            **several,
        )
    except (MisconfigurationException, RuntimeError) as error:
        raise UserError(f"trainer: {str(error).splitlines()[0]}") from error


def _fit(trainer: pl.Trainer, task: Task, folder: Path, checkpoint: Path | str | None) -> None:
    try:
        trainer.fit(task, datamodule=task.steps, ckpt_path=checkpoint)
    except Diverged as error:
        kept = f" The best model until then, from epoch {task.best['epoch']}, is in {folder}." if task.best else ""
        raise UserError(f"{error}{kept}") from error
    except SystemExit as error:
        if trainer.interrupted and isinstance(error.__context__, KeyboardInterrupt):  # Lightning's answer to Ctrl-C
            raise KeyboardInterrupt from None
        raise


def train(settings: Settings, folder: Path, started: float) -> dict[str, Any]:
    """`started` is the `time.monotonic()` from which the total is counted."""
    require(settings["testing"] in ("end", "never", "always"), "testing is end, never or always.")
    if "solver" in settings:
        return solve(settings, folder, started)
    checkpoint = latest_checkpoint(folder)
    task = assemble(settings, resuming=bool(checkpoint))
    draw = build("figure", settings["figure"], task) if settings.get("figure") else None
    keeper, loggers = Keeper(folder, started), []
    try:
        with followers(settings, folder, checkpoint) as machine:
            trainer = make_trainer(settings, task, folder, keeper, machine)
            for logger in (loggers := trainer.loggers):
                logger.log_hyperparams(settings)
            _fit(trainer, task, folder, checkpoint)
        training = keeper.seconds()["train"]
        metrics = task.conclude(test=settings["testing"] != "never")
        for logger in loggers:
            logger.log_metrics(metrics)
    finally:
        for logger in loggers:
            if isinstance(logger, pl.loggers.WandbLogger):
                logger.experiment.finish()  # or the jobs of a sweep would share one run
    keeper.save_best(task)
    if draw:
        draw(folder)
    (folder / PREVIOUS).unlink(missing_ok=True)
    return write_result(
        folder,
        experiment=settings["choices"]["experiment"],
        **task.facts(),
        best_epoch=task.best["epoch"],
        chosen_on=task.chosen_on,
        metrics=metrics,
        seconds=keeper.seconds() | {"train": training},
        config=settings,
    )


def train_as_follower(settings: Settings, folder: Path, rank: int, port: int, checkpoint: str | None) -> None:
    """Adds its gradients to the first process's. It neither validates nor writes."""
    task, keeper = assemble(settings, resuming=bool(checkpoint)), Keeper(folder, time.monotonic())
    _fit(make_trainer(settings, task, folder, keeper, OneMachine(rank, port)), task, folder, checkpoint)
