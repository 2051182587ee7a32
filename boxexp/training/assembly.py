"""From a config to a task's datamodule and module. Whatever makes no sense is refused here, before training."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from boxexp.config.instantiation import check_value, factory, instantiate
from boxexp.config.settings import Config, components, without
from boxexp.config.usage import Typed, WatchedConfig, require_used
from boxexp.errors import require
from boxexp.geometries import Boxes, Geometry
from boxexp.training.base_module import BaseModule
from boxexp.training.base_task import Task

_TOP_LEVEL = {"seed": int, "dim": int, "threads": int | None, "monitor": str}


def build_task(config: Config) -> Task:
    for key, kind in _TOP_LEVEL.items():
        check_value(key, config[key], kind)
    seed, threads = config["seed"], config["threads"]
    require(0 <= seed < 2**63, f"seed is from 0 to 2**63 - 1, not {seed}.")
    require(threads is None or threads >= 1, f"threads must be at least 1, not {threads}.")

    task = instantiate(config, "task")
    require(isinstance(task, Task), "A task subclasses boxexp.tasks.Task.")
    for key, values in {"engine": task.engines, "testing": task.testing}.items():
        choices = f"{', '.join(values[:-1])} or {values[-1]}"
        require(config[key] in values, f"For this task {key} is {choices}, not {config[key]}.")
    task.check(config)
    return task


def build_datamodule(config: Config) -> Any:
    return build_task(config).datamodule(config)


def build_module(config: Config, task: Task, datamodule: Any, checkpoint: Path | None = None) -> BaseModule:
    """A task finds `resuming` in its config, since a checkpoint replaces whatever the weights started from."""
    if checkpoint:
        fix = "Keep the run on a file system that the machines share."
        require(checkpoint.is_file(), f"This process cannot see {checkpoint}. {fix}")
        config["resuming"] = True
    torch.manual_seed(config["seed"])
    module = task.module(
        config,
        datamodule,
        optimizer=factory(config, "optimizer"),
        schedule=instantiate(config, "schedule"),
        metrics={name: instantiate(config["metrics"], name) for name, node in config["metrics"].items() if node},
        monitor=str(config["monitor"]),
        seed=config["seed"],
    )
    require(isinstance(module, BaseModule), "A task's module subclasses boxexp.tasks.BaseModule or TaskModule.")
    module.register_learned()
    module.build_optimizer()  # so that a bad setting is refused now
    return module


def build_regularizer(config: Config, geometry: Geometry) -> Any:
    """None for `regularizer=none`. Its key `lazy` is for the task."""
    if "_target_" not in config["regularizer"]:
        return None
    require(isinstance(geometry, Boxes), "Only boxes have a regulariser. Use regularizer=none.")
    return instantiate({"regularizer": without(config["regularizer"], "lazy")}, "regularizer")


def build_figure(config: Config, module: BaseModule) -> Callable[[Path], None] | None:
    """The function that draws the experiment's figure after training, if it has one."""
    return instantiate(config, "figure", module) if config.get("figure") else None


def require_keys_used(
    typed: Typed, config: WatchedConfig, task: Task, datamodule: Any, module: BaseModule | None
) -> None:
    """`config` has been read by all that was built. A run that trains nothing has no module."""
    read = config.read | {"task", "seed", "testing"}
    unused = task.unused_keys(config, datamodule, module)
    if module:
        read |= {"trainer", "logger", "callbacks", "figure", "engine"}
        switched_off = [group for group, choice in config["choices"].items() if choice == "none"]
        unused += [group for group in switched_off if not any(components(config.get(group)))]
        unused += [f"objective.{key}" for objective in module.objectives()[-1:] for key in objective.unused_keys()]
        schedule = instantiate(config, "schedule")
        unused += [f"schedule.{key}" for key in schedule.unused_keys(bool(module.warmup_loss))]
        if "check_val_every_n_epoch" in config["trainer"]:
            unused.append("schedule.validate_every")
    else:
        typed = without(typed, "trainer.accelerator")
    require_used(typed, config, read, unused)
