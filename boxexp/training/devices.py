"""Where a run trains, and in what precision. That is settled on the machine that runs it."""

import logging
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.accelerators import MPSAccelerator
from pytorch_lightning.plugins.environments import LightningEnvironment, TorchElasticEnvironment

from boxexp.config.instantiation import Config, check_value
from boxexp.config.resolvers import fastest_precision
from boxexp.errors import require
from boxexp.training.base_module import TaskModule
from boxexp.training.launch import Launch

_ONE_DEVICE = "This task trains on one device, so it cannot be spread over several."


def _accelerator(asked: Any, module: TaskModule) -> Any:
    if not MPSAccelerator.is_available() or asked not in ("auto", "gpu", "mps"):
        return asked
    sparse = any(getattr(part, "sparse", False) for part in module.modules())
    if asked == "auto":
        why = "lacks this model's sparse operations" if sparse else "is used only with trainer.accelerator=mps"
        logging.getLogger(__name__).info(f"Training on the CPU. Apple's GPU {why}.")
        return "cpu"
    require(not sparse, "Apple's GPU lacks the sparse operations of this model. Use trainer.accelerator=cpu.")
    return asked


def _precision(asked: Any, accelerator: Any) -> Any:
    on_gpu = accelerator in ("auto", "gpu", "cuda") and torch.cuda.is_available()
    if asked not in ("auto", "auto-gpu"):
        return asked
    return fastest_precision(on_gpu) if on_gpu or (asked == "auto" and accelerator in ("auto", "cpu")) else "32-true"


def _count(accelerator: Any, devices: Any) -> int:
    if devices == 1:
        return 1
    return pl.Trainer(
        accelerator=accelerator, devices=devices, plugins=[LightningEnvironment()], logger=False
    ).num_devices


def hardware(options: Config, module: TaskModule, launch: Launch | None) -> tuple[Config, int]:
    """The Trainer's arguments that depend on the machine, and how many processes train."""
    accelerator, devices = _accelerator(options.get("accelerator", "auto"), module), options.get("devices", "auto")
    nodes = check_value("trainer.num_nodes", options.get("num_nodes"), int | None)
    require(nodes is None or nodes >= 1, f"trainer.num_nodes must be at least 1, not {nodes}.")
    spawns = any(word in str(options.get("strategy")) for word in ("spawn", "fork", "notebook"))
    require(not spawns, "A run starts its own processes from trainer.devices, so leave out that trainer.strategy.")
    if launch:
        name, total, nodes = launch.launcher, launch.processes, nodes or 1
        require(module.distributable, f"{_ONE_DEVICE} Have {name} start one process, not {total}.")
        require(total % launch.nodes == 0, f"Have {name} start as many processes on each machine.")
        asked = total if devices in ("auto", -1) else nodes * _count(accelerator, devices)
        layout = f"trainer.devices={devices} on trainer.num_nodes={nodes} makes {asked}"
        require(asked == total, f"{name} started {total} processes, but this run's {layout}. Make them agree.")
        nodes, each = launch.nodes, total // launch.nodes
        devices = devices if _count(accelerator, devices) == each else each
    else:
        devices = 1 if devices == "auto" and not module.distributable else devices
        total = (nodes or 1) * _count(accelerator, devices)
        require(module.distributable or total == 1, f"{_ONE_DEVICE} Use trainer.devices=1 and trainer.num_nodes=1.")
        require(total <= 64 or nodes, f"trainer.devices is from 1 to 64, not {total}.")
        fix = "Start it with torchrun, srun or submitit, with a process for each device."
        require(nodes in (None, 1), f"This run is for {nodes} machines, and only this process was started. {fix}")
    return {
        "accelerator": accelerator,
        "precision": _precision(options.get("precision"), accelerator),
        "devices": devices,
        "num_nodes": nodes or 1,
        # Named, or Lightning would take SLURM's variables, and its signals, for its own.
        "plugins": [TorchElasticEnvironment() if launch else LightningEnvironment()],
    }, total
