"""The Trainer of a run. Each option under `trainer.` takes effect, or is refused."""

from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities import rank_zero_only

from boxexp.config.instantiation import check_value, factory, instantiate
from boxexp.config.settings import Config, without
from boxexp.errors import require
from boxexp.training import ranks
from boxexp.training.base_module import BaseModule
from boxexp.training.callbacks import EpochBar, RunCheckpoint
from boxexp.training.checkpoints import Checkpoints
from boxexp.training.devices import hardware
from boxexp.training.quiet import running_lightning


def _configured_callbacks(config: Config, module: BaseModule) -> list[pl.Callback]:
    """In the `callbacks` group, a `monitor` or `mode` of auto means the run's own."""
    callbacks = []
    for name, node in ((name, node) for name, node in config["callbacks"].items() if node):
        automatic = {"monitor": module.monitor, "mode": module.monitor_mode}
        if node.get("mode") == "auto" and node.get("monitor") not in ("auto", module.monitor):
            metric = module.metrics.get(str(node.get("monitor")).partition("/")[2])
            require(metric, f"Set callbacks.{name}.mode to min or max, as it monitors no declared metric.")
            automatic["mode"] = "max" if metric and metric.higher_is_better else "min"
        filled = node | {key: value for key, value in automatic.items() if node.get(key) == "auto"}
        callbacks.append(instantiate({f"callbacks.{name}": filled}, f"callbacks.{name}"))
    return callbacks


def _listed(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value]


def _require_workable(options: Config, has_logger: bool) -> None:
    epochs = check_value("trainer.max_epochs", options.get("max_epochs"), int | None)
    require(epochs in (None, -1) or epochs >= 1, f"trainer.max_epochs must be at least 1, not {epochs}.")
    reasons = {
        "enable_checkpointing": "A run resumes from its checkpoints, so it needs enable_checkpointing.",
        "limit_val_batches": "The epoch and threshold are chosen by validation, so limit_val_batches cannot be 0.",
    }
    for key, reason in reasons.items():
        require(options.get(key, True), reason)
    require(not (has_logger and "logger" in options), "Give logger=NAME or trainer.logger, not both.")


@running_lightning()
def build_trainer(config: Config, module: BaseModule, datamodule: Any, keeper: RunCheckpoint) -> pl.Trainer:
    make = factory({"trainer": without(config["trainer"], "num_nodes")}, "trainer")  # which may be null
    options = {key: value for key, value in make.__wrapped__.keywords.items() if value is not None}
    has_logger = "_target_" in config["logger"]
    _require_workable(options, has_logger)

    callbacks = [*_configured_callbacks(config, module), *_listed(options.get("callbacks", []))]
    for callback in callbacks:
        require(isinstance(callback, pl.Callback), "Each callback needs a _target_ that is a Callback.")
    has_bar = any(isinstance(callback, pl.callbacks.ProgressBar) for callback in callbacks)
    if options.get("enable_progress_bar", True) and not has_bar:
        callbacks.append(EpochBar(keeper))

    # Lightning would take the rank, and the signals, of a task that srun started for a job of its own.
    rank_zero_only.rank = ranks.rank()  # type: ignore[attr-defined]
    cluster = ranks.world.cluster if ranks.world else LightningEnvironment()
    checkpoints = Checkpoints(module, datamodule.summary()["fingerprint"])
    defaults = {
        "logger": has_logger and ranks.rank() == 0 and instantiate(config, "logger", save_dir=keeper.folder),
        "default_root_dir": keeper.folder,
        "enable_model_summary": False,
        "check_val_every_n_epoch": module.schedule.validate_every,
        "num_sanity_val_steps": 0,
        # A loss that waits for the warm-up may have parameters. The module shares buffers when it needs them.
        "strategy": DDPStrategy(find_unused_parameters=True, broadcast_buffers=False) if ranks.world else "auto",
    }
    trainer = make(
        **without(defaults, *config["trainer"]),
        **hardware(options, module),
        plugins=[*_listed(options.get("plugins", [])), checkpoints, cluster],
        callbacks=[*callbacks, keeper],
    )
    # Lightning would broadcast and fetch a flag at every step, for a SIGTERM handler that RunCheckpoint takes away.
    trainer.fit_loop.epoch_loop._broadcast_sigterm_tensor = lambda: None
    return trainer
