"""From a config to a task's datamodule and module. Whatever makes no sense is refused here, before training."""

from typing import Any

import torch

from boxexp.config.instantiation import Config, check_value, factory, instantiate, without
from boxexp.config.usage import Typed, WatchedConfig, require_used
from boxexp.errors import require
from boxexp.geometries import Boxes, Geometry
from boxexp.training.base_module import TaskModule
from boxexp.training.base_task import Task

_TOP_LEVEL = {"seed": int, "dim": int, "engine": str, "threads": int | None, "start_from": str | None, "monitor": str}


def checked_task(config: Config) -> Task:
    config |= {key: check_value(key, config[key], kind) for key, kind in _TOP_LEVEL.items()}
    seed, threads = config["seed"], config["threads"]
    require(0 <= seed < 2**63, f"seed is from 0 to 2**63 - 1, not {seed}.")
    require(threads is None or threads >= 1, f"threads must be at least 1, not {threads}.")
    require(config["engine"] in ("auto", "autograd", "hybrid", "fused"), "engine is auto, autograd, hybrid or fused.")
    require(config["testing"] in ("end", "never", "always"), "testing is end, never or always.")
    task = instantiate(config, "task")
    require(isinstance(task, Task), "A task subclasses boxexp.tasks.Task.")
    task.check(config)
    return task


def task_and_data(config: Config) -> tuple[Task, Any]:
    task = checked_task(config)
    return task, task.datamodule(config)


def require_keys_used(
    typed: Typed, config: WatchedConfig, task: Task, datamodule: Any, module: TaskModule | None
) -> None:
    """`config` has been read by all that was built. A run that trains nothing has no module."""
    read = config.read | {"task", "seed", "testing"}
    unused = task.unused_keys(config, datamodule, module)
    if module:
        read |= {"trainer", "logger", "callbacks", "figure", "engine"}
        unused += [key for key in ("regularizer", "mining") if "_target_" not in config[key]]
        unused += [f"schedule.{key}" for key in module.schedule.unused_keys(bool(module.warmup_loss))]
        if "check_val_every_n_epoch" in config["trainer"]:
            unused.append("schedule.validate_every")
    else:
        typed = {key: settings for key, settings in typed.items() if key != "trainer.accelerator"}
    require_used(typed, config, read, unused)


def build_module(config: Config, task: Task, datamodule: Any) -> TaskModule:
    torch.manual_seed(config["seed"])
    module = task.module(
        config,
        datamodule,
        optimizer=factory(config, "optimizer"),
        schedule=instantiate(config, "schedule"),
        metrics={name: instantiate(config["metrics"], name) for name, node in config["metrics"].items() if node},
        monitor=config["monitor"],
        seed=config["seed"],
    )
    require(isinstance(module, TaskModule), "A task's module subclasses boxexp.tasks.TaskModule.")
    module.build_optimizer()  # so that a bad setting is refused now
    return module


def build_regularizer(config: Config, geometry: Geometry) -> Any:
    """None for `regularizer=none`. Its key `lazy` is for the task."""
    if "_target_" not in config["regularizer"]:
        return None
    require(isinstance(geometry, Boxes), "Only boxes have a regulariser. Use regularizer=none.")
    return instantiate({"regularizer": without(config["regularizer"], "lazy")}, "regularizer")
