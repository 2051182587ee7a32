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
from boxexp.tasks.graph import Diverged, GraphTask

log = logging.getLogger(__name__)


def make_trainer(settings: Settings, folder: Path, keeper: Keeper | None) -> pl.Trainer:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="pytorch_lightning")  # advice about loaders and optimisers
    bar = [EpochBar()] if settings["trainer"]["enable_progress_bar"] else []
    logger = (
        build("logger", settings["logger"], save_dir=folder) if "_target_" in settings["logger"] else False
    )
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


def _protocol(settings: Settings, task: GraphTask) -> str:
    """Only a learned run, which sees the given pairs and nothing else, compares with published F1."""
    return "structure-aware" if settings["start_from"] or task.model.encoder.structure_aware else "learned"


def train(settings: Settings, folder: Path, started: float) -> dict[str, Any]:
    """`started` is the `time.monotonic()` from which the total is counted."""
    with claim(folder):
        task, data = assemble(settings)
        first = task.best_model() if settings.get("figure") else None
        keeper = Keeper(folder, OmegaConf.to_yaml(settings))
        trainer = make_trainer(settings, folder, keeper)
        try:
            for logger in trainer.loggers:
                logger.log_hyperparams(settings)
            fitting = time.monotonic()
            trainer.fit(task, datamodule=data)
            seconds = time.monotonic() - fitting
            metrics = task.conclude()
            for logger in trainer.loggers:
                logger.log_metrics(metrics)
        except Diverged as error:
            kept = (
                f" The best model until then, from epoch {task.best['epoch']}, is in {folder}."
                if task.best
                else ""
            )
            raise UserError(f"{error}{kept}") from error
        finally:
            for logger in trainer.loggers:
                if isinstance(logger, pl.loggers.WandbLogger):
                    logger.experiment.finish()  # or the jobs of a sweep would share one run
        keeper.save_best(task)
        if first:
            build("figure", settings["figure"], first, task.best_model(), folder)
        if metrics.get("train/cone_share") == 0:
            log.warning(
                "The cone term acted on no pair in the chosen epoch, so this is the plain hyperbolic model."
            )
        sampled = {"all_pairs_sampled": task.evaluation.samples_all_pairs} if task.split.directed else {}
        return write_result(
            folder,
            experiment=settings["choices"]["experiment"],
            engine="fused" if task.fused else "autograd",
            protocol=_protocol(settings, task),
            best_epoch=task.best["epoch"],
            metrics=metrics,
            seconds={"train": seconds, "total": time.monotonic() - started},
            data=task.split.summary() | sampled,
            config=settings,
        )
