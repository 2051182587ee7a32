"""What a finished run leaves: its model and its result in the folder, and its status with the loggers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import WandbLogger

from boxexp.config.settings import Config
from boxexp.errors import MachineError, first_paragraph
from boxexp.metrics.metric import MetricInfo
from boxexp.runs.files import PREVIOUS
from boxexp.runs.folder import Result, write_history, write_result
from boxexp.training.base_module import BaseModule
from boxexp.training.callbacks import RunCheckpoint
from boxexp.training.health import require_saved_whole

_LIMITS = ("limit_train_batches", "limit_val_batches", "limit_test_batches", "fast_dev_run")


@contextmanager
def logging_to(loggers: list[Any], config: Config) -> Iterator[None]:
    for logger in loggers:
        try:
            logger.log_hyperparams(config)
        except Exception as error:
            if not type(error).__module__.startswith("wandb"):
                raise
            fix = "Run `wandb login`, or give logger.offline=true."
            raise MachineError(f"wandb could not start: {first_paragraph(error)} {fix}") from error
    status = 255  # which wandb shows as killed
    try:
        yield
        status = 0
    except Exception:
        status = 1
        raise
    finally:
        for logger in loggers:
            if isinstance(logger, WandbLogger):
                logger.experiment.finish(exit_code=status)  # or the jobs of a sweep would share one run


def save_trained(
    module: BaseModule,
    datamodule: Any,
    keeper: RunCheckpoint,
    metrics: dict[str, float],
    figure: Callable[[Path], None] | None,
    warnings: list[str],
) -> Result:
    """The module is at its best epoch."""
    folder, task, epochs, config = keeper.folder, keeper.task, keeper.epochs, keeper.identity.config
    write_history(folder, epochs.history)
    task.save(module, folder)
    require_saved_whole(module, folder)
    if figure:
        figure(folder)
    (folder / PREVIOUS).unlink(missing_ok=True)
    keeper.identity.record(folder)

    summary = task.summary(module, config)
    summary += [line for objective in module.objectives() for line in objective.summary(metrics)]
    warmup = module.schedule.warmup_epochs(module.epochs) if module.warmup_loss else 0
    if warmup:
        rest = f"The last {epochs.done - warmup} used objective={config['choices']['objective']}"
        summary.append(f"The first {warmup} of {epochs.done} epochs trained on {module.warmup_loss} alone. {rest}.")

    outcome = module.run_metadata()
    if limits := [f"trainer.{key}={value}" for key, value in config["trainer"].items() if key in _LIMITS]:
        caveat = f"The Trainer may have used only a part of the data: {', '.join(limits)}."
        outcome["warnings"] = [*outcome.get("warnings", []), caveat]
    outcome |= {
        "epochs": epochs.done,
        "warmup_epochs": warmup,
        "best_epoch": epochs.best["epoch"],
        "chosen_on": module.monitor,
        "metrics": metrics,
        "scales": {name: module.metric_info.get(name, MetricInfo())._asdict() for name in metrics},
        "summary": summary,
        "seconds": keeper.seconds(),
    }
    return _write_result(outcome, module.groups, datamodule, config, folder, warnings)


def save_solved(
    solver: Callable[[Path], dict[str, Any]],
    datamodule: Any,
    config: Config,
    folder: Path,
    started: float,
    warnings: list[str],
) -> Result:
    """For a baseline that trains nothing."""
    solving = time.monotonic()
    outcome = solver(folder)
    outcome["seconds"] = {"train": time.monotonic() - solving, "total": time.monotonic() - started}
    return _write_result(outcome, {}, datamodule, config, folder, warnings)


def _write_result(
    outcome: dict[str, Any], groups: dict[str, Any], datamodule: Any, config: Config, folder: Path, logged: list[str]
) -> Result:
    data = datamodule.summary() | outcome.pop("data", {})
    warnings = [*filter(None, [data.get("caveat")]), *logged, *outcome.pop("warnings", [])]
    outcome["summary"] = [datamodule.describe(), *outcome.get("summary", [])]
    outcome["paired"] = {"fingerprint": datamodule.test_fingerprint(), "groups": groups}
    return write_result(
        folder, warnings, experiment=config["choices"]["experiment"], data=data, **outcome, config=config
    )
