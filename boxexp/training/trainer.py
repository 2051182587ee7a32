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

from boxexp.config.instantiation import Config, check_value, factory, instantiate, without
from boxexp.errors import UserError, gist, require
from boxexp.training.base_module import TaskModule
from boxexp.training.callbacks import BestEpoch, EpochBar
from boxexp.training.devices import hardware
from boxexp.training.launch import Launch

# Lightning's advice that does not apply: these loaders, modes and gradients are meant to be as they are.
_NEEDLESS_WARNINGS = (
    ".*does not have many workers",
    "`broadcast_buffers` is deprecated",  # its successor is too new
    "The `srun` command is available",
    r"Found \d+ module\(s\) in eval mode",
    ".*is smaller than the logging interval",
    ".*find_unused_parameters=True was specified",
    r".*isinstance\(treespec, LeafSpec\)",
)
_BANNERS = re.compile(
    r".PU available|.*Tip:|Restor(ing|ed) |Using .*Mixed Precision|.*Trainer.fit` stopped: `max_epochs"
    r"|-+\ndistributed_backend"
)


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
    config: Config, module: TaskModule, folder: Path, own: list[pl.Callback], files: Any, launch: Launch | None
) -> pl.Trainer:
    """`own` are the run's callbacks, of which the first is its `BestEpoch`. `files` writes its checkpoints."""
    make = factory({"trainer": without(config["trainer"], "num_nodes")}, "trainer")  # which may be null
    first = not (launch and launch.rank)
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
        here, processes = hardware(theirs | {"num_nodes": config["trainer"].get("num_nodes")}, module, launch)
        # A loss term that waits for the warm-up may have parameters. The module shares buffers when it needs them.
        parallel = DDPStrategy(find_unused_parameters=True, broadcast_buffers=False) if processes > 1 else "auto"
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
            "strategy": parallel,
        }
        trainer = make(
            **{key: value for key, value in defaults.items() if key not in config["trainer"]},
            **here | {"plugins": [*_listed(theirs.get("plugins", [])), files, *here["plugins"]]},
            callbacks=[*callbacks, *[EpochBar(own[0])] * bar, *own],
        )
    # Lightning would broadcast and fetch a flag at every step, for a SIGTERM handler that RunCheckpoint takes away.
    trainer.fit_loop.epoch_loop._broadcast_sigterm_tensor = lambda: None
    return trainer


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
