"""The Trainer of a run. Each option under `trainer.` takes effect, or is refused."""

import logging
import re
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from boxexp.config.instantiation import Config, check_value, factory, instantiate
from boxexp.errors import UserError, gist, require
from boxexp.training.base_module import TaskModule
from boxexp.training.callbacks import BestEpoch, EpochBar
from boxexp.training.processes import OneMachine

# Lightning's advice that does not apply: these loaders, modes and gradients are meant to be as they are.
_NEEDLESS_WARNINGS = (
    ".*does not have many workers",
    r"Found \d+ module\(s\) in eval mode",
    ".*is smaller than the logging interval",
    ".*find_unused_parameters=True was specified",
    r".*isinstance\(treespec, LeafSpec\)",
)
_BANNERS = re.compile(
    r".PU available|.*Tip:|Restor(ing|ed) |Using .*Mixed Precision|.*Trainer.fit` stopped: `max_epochs"
)


def count_processes(config: Config, module: TaskModule) -> int:
    """How many devices `trainer.devices` stands for on this machine."""
    options = config["trainer"]
    require(options.get("num_nodes", 1) == 1, "A run's devices must be in one machine.")
    if options["devices"] == 1 or (options["devices"] == "auto" and not module.distributable):
        return 1
    with _explained():
        asked = {key: options[key] for key in ("accelerator", "devices")}
        count = pl.Trainer(**asked, strategy="ddp", plugins=[OneMachine()], logger=False).num_devices
    require(count <= 64, f"trainer.devices is from 1 to 64, not {count}.")
    require(module.distributable or count == 1, "This task trains on one device: trainer.devices=1.")
    return count


def _configured_callbacks(config: Config, module: TaskModule) -> list[pl.Callback]:
    """In the `callbacks` group, a `monitor` or `mode` of auto means the run's own."""
    callbacks = []
    for name, node in ((name, node) for name, node in config["callbacks"].items() if node):
        own = {"monitor": module.monitor, "mode": module.monitor_mode}
        if node.get("mode") == "auto" and node.get("monitor") not in ("auto", module.monitor):
            metric = module.metrics.get(str(node.get("monitor")).partition("/")[2])
            require(metric, f"Set callbacks.{name}.mode to min or max, as it monitors no declared metric.")
            own["mode"] = "max" if metric and metric.higher_is_better else "min"
        filled = node | {key: value for key, value in own.items() if node.get(key) == "auto"}
        callbacks.append(instantiate({f"callbacks.{name}": filled}, f"callbacks.{name}"))
    return callbacks


def _listed(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]


def make_trainer(
    config: Config, module: TaskModule, folder: Path, own: list[pl.Callback], plugins: list[Any], processes: int = 1
) -> pl.Trainer:
    """`own` are the run's callbacks, of which the first is its `BestEpoch`. The last plugin is its machine."""
    make, first = factory(config, "trainer"), not plugins[-1].local_rank()
    theirs = {key: value for key, value in make.__wrapped__.keywords.items() if value is not None}
    epochs = check_value("trainer.max_epochs", theirs.get("max_epochs"), int | None)
    require(epochs in (None, -1) or epochs >= 1, f"trainer.max_epochs must be at least 1, not {epochs}.")
    require(
        theirs.get("enable_checkpointing", True),
        "A run resumes from its checkpoints, so it needs enable_checkpointing.",
    )
    require(
        theirs.get("limit_val_batches", 1),
        "The epoch and threshold are chosen by validation, so limit_val_batches cannot be 0.",
    )
    logged = "_target_" in config["logger"]
    require(not (logged and "logger" in theirs), "Give logger=NAME or trainer.logger, not both.")

    with _explained():
        callbacks = [*_configured_callbacks(config, module), *_listed(theirs.get("callbacks", []))]
        require(
            all(isinstance(one, pl.Callback) for one in callbacks), "Each callback needs a _target_ that is a Callback."
        )
        bar = theirs.get("enable_progress_bar", True) and not any(
            isinstance(c, pl.callbacks.ProgressBar) for c in callbacks
        )
        assert isinstance(own[0], BestEpoch)
        defaults = {
            "logger": logged and first and instantiate(config, "logger", save_dir=folder),
            "default_root_dir": folder,
            "enable_model_summary": False,
            "check_val_every_n_epoch": module.schedule.validate_every,
            "num_sanity_val_steps": -1 if module.validates_start else 0,
            # A loss term that waits for the warm-up may have parameters.
            "strategy": DDPStrategy(find_unused_parameters=True) if processes > 1 else "auto",
        }
        return make(
            **{key: value for key, value in defaults.items() if key not in config["trainer"]},
            devices=1 if theirs["devices"] == "auto" and processes == 1 else theirs["devices"],
            callbacks=[*callbacks, *[EpochBar(own[0])] * bar, *own],
            plugins=[*_listed(theirs.get("plugins", [])), *plugins],
        )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (MisconfigurationException, RuntimeError, ValueError, TypeError) as error:
        raise UserError(f"trainer: {gist(error)}") from error


@contextmanager
def running_lightning() -> Iterator[None]:
    """Hides Lightning's banners, but not its warnings. Its refusals become messages, and Ctrl-C stays Ctrl-C."""
    loggers = [logging.getLogger(f"{name}.utilities.rank_zero") for name in ("pytorch_lightning", "lightning_fabric")]
    on_interrupt = signal.getsignal(signal.SIGINT)

    def is_news(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO or not _BANNERS.match(record.getMessage())

    for logger in loggers:
        logger.addFilter(is_news)
    try:
        with warnings.catch_warnings():
            for message in _NEEDLESS_WARNINGS:
                warnings.filterwarnings("ignore", message)
            yield
    except SystemExit as error:
        if isinstance(error.__context__, KeyboardInterrupt):  # Lightning exits, and ignores any further Ctrl-C
            raise KeyboardInterrupt from None
        raise
    except (MisconfigurationException, ValueError, RuntimeError) as error:
        if not _is_refusal(error):
            raise
        raise UserError(f"trainer: {gist(error)}") from error
    finally:
        for logger in loggers:
            logger.removeFilter(is_news)
        if on_interrupt is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)


def _is_refusal(error: Exception) -> bool:
    """Whether Lightning itself raised it, as it does for options that it can check only once it has the data."""
    trace: Any = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    return trace.tb_frame.f_globals["__name__"].startswith(("pytorch_lightning.", "lightning_fabric."))
