"""One run: settings in, run folder out."""

import logging
import time
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from omegaconf import OmegaConf
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from boxexp.errors import UserError
from boxexp.experiments.assemble import assemble
from boxexp.experiments.callbacks import EpochBar, Keeper
from boxexp.experiments.settings import Settings, build
from boxexp.runs.folder import claim, write_result
from boxexp.tasks.base import Diverged


def make_trainer(settings: Settings, folder: Path, keeper: Keeper | None) -> pl.Trainer:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="pytorch_lightning")  # advice about loaders and optimisers
    bar = [EpochBar()] if settings["trainer"]["enable_progress_bar"] else []
    logger = build("logger", settings["logger"], save_dir=folder) if "_target_" in settings["logger"] else False
    try:
        return build(
            "trainer",
            settings["trainer"],
            callbacks=[keeper, *bar] if keeper else bar,
            enable_checkpointing=keeper is not None,
            logger=logger,
            default_root_dir=folder,
            enable_model_summary=False,
        )
    except (MisconfigurationException, RuntimeError) as error:
        raise UserError(f"trainer: {str(error).splitlines()[0]}") from error


def train(settings: Settings, folder: Path, started: float) -> dict[str, Any]:
    """`started` is the `time.monotonic()` from which the total is counted."""
    with claim(folder):
        task = assemble(settings)
        draw = build("figure", settings["figure"], task) if settings.get("figure") else None
        keeper = Keeper(folder, OmegaConf.to_yaml(settings))
        trainer = make_trainer(settings, folder, keeper)
        try:
            for logger in trainer.loggers:
                logger.log_hyperparams(settings)
            fitting = time.monotonic()
            trainer.fit(task, datamodule=task.steps)
            seconds = time.monotonic() - fitting
            metrics = task.conclude()
            for logger in trainer.loggers:
                logger.log_metrics(metrics)
        except Diverged as error:
            kept = f" The best model until then, from epoch {task.best['epoch']}, is in {folder}." if task.best else ""
            raise UserError(f"{error}{kept}") from error
        finally:
            for logger in trainer.loggers:
                if isinstance(logger, pl.loggers.WandbLogger):
                    logger.experiment.finish()  # or the jobs of a sweep would share one run
        keeper.save_best(task)
        if draw:
            draw(folder)
        return write_result(
            folder,
            experiment=settings["choices"]["experiment"],
            **task.facts(),
            best_epoch=task.best["epoch"],
            chosen_on=task.chosen_on,
            metrics=metrics,
            seconds={"train": seconds, "total": time.monotonic() - started},
            config=settings,
        )
