"""Where a run trains, on how many processes and threads, and in what precision."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib
import pytorch_lightning as pl
import torch
from pytorch_lightning.accelerators import MPSAccelerator
from pytorch_lightning.plugins.environments import LightningEnvironment

from boxexp.config.instantiation import check_value
from boxexp.config.settings import Config
from boxexp.errors import require
from boxexp.training import ranks
from boxexp.training.base_module import BaseModule
from boxexp.training.base_task import Task
from boxexp.training.quiet import running_lightning

_ONE_DEVICE = "This task trains on one device, so it cannot be spread over several."


def processes_to_spawn(config: Config, task: Task) -> int:
    """How many this process must start. Where a launcher has started them, the config must agree with it."""
    options = config["trainer"]
    devices = options.get("devices") or "auto"
    nodes = check_value("trainer.num_nodes", options.get("num_nodes"), int | None)
    require(nodes is None or nodes >= 1, f"trainer.num_nodes must be at least 1, not {nodes}.")
    spawns = any(word in str(options.get("strategy")) for word in ("spawn", "fork", "notebook"))
    require(not spawns, "A run starts its own processes from trainer.devices, so leave out that trainer.strategy.")
    require(options.get("devices") != 0, "trainer.devices must be at least 1.")

    if world := ranks.world:
        require(task.distributable, f"{_ONE_DEVICE} Start one process, not {world.size}.")
        require(world.size % world.nodes == 0, "Start as many processes on each machine.")
        total = world.size if devices in ("auto", -1) else (nodes or 1) * _count(options)
        layout = f"trainer.devices={devices} on trainer.num_nodes={nodes or 1} makes {total}"
        require(total == world.size, f"{world.size} processes were started, but {layout}. Make them agree.")
        return 1

    total = (nodes or 1) * (1 if devices == "auto" and not task.distributable else _count(options))
    require(task.distributable or total == 1, f"{_ONE_DEVICE} Use trainer.devices=1 and trainer.num_nodes=1.")
    fix = "Start it with torchrun, srun or submitit, with a process for each device."
    require(nodes in (None, 1), f"This run is for {nodes} machines, and only this process was started. {fix}")
    require(total <= 64, f"trainer.devices is from 1 to 64, not {total}.")
    return total


def _count(options: Config) -> int:
    """The devices of one machine, as Lightning reads `trainer.devices`."""
    devices, accelerator = options.get("devices") or "auto", options.get("accelerator") or "auto"
    if devices == 1:
        return 1
    if accelerator == "auto" and MPSAccelerator.is_available():
        accelerator = "cpu"
    with running_lightning():
        return pl.Trainer(
            accelerator=accelerator, devices=devices, logger=False, plugins=[LightningEnvironment()]
        ).num_devices


def hardware(options: Config, module: BaseModule) -> Config:
    """The Trainer's arguments that depend on the machine."""
    accelerator, devices, nodes = _accelerator(options.get("accelerator", "auto"), module), options.get("devices"), 1
    if ranks.world:
        nodes = ranks.world.nodes
        each = ranks.world.size // nodes
        devices = devices if devices and _count(options) == each else each
    elif devices in (None, "auto"):
        devices = 1
    precision = _precision(options.get("precision"), accelerator)
    return {"accelerator": accelerator, "precision": precision, "devices": devices, "num_nodes": nodes}


def _accelerator(wanted: Any, module: BaseModule) -> Any:
    if not MPSAccelerator.is_available() or wanted not in ("auto", "gpu", "mps"):
        return wanted
    sparse = any(getattr(part, "sparse", False) for part in module.modules())
    if wanted == "auto":
        why = "lacks this model's sparse operations" if sparse else "is used only with trainer.accelerator=mps"
        logging.getLogger(__name__).info(f"Training on the CPU. Apple's GPU {why}.")
        return "cpu"
    require(not sparse, "Apple's GPU lacks the sparse operations of this model. Use trainer.accelerator=cpu.")
    return wanted


def _precision(wanted: Any, accelerator: Any) -> Any:
    """For auto: bfloat16 where the hardware has it, and otherwise float16 on a GPU and float32 on a CPU."""
    if wanted not in ("auto", "auto-gpu"):
        return wanted
    if accelerator in ("auto", "gpu", "cuda") and torch.cuda.is_available():
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    if wanted == "auto" and accelerator in ("auto", "cpu") and torch.cpu._is_avx512_bf16_supported():
        return "bf16-mixed"
    return "32-true"


@contextmanager
def using_threads(config: Config) -> Iterator[None]:
    before, cores = torch.get_num_threads(), joblib.cpu_count()
    torch.set_num_threads(min(config["threads"] or (ranks.world.cores if ranks.world else cores), cores))
    try:
        yield
    finally:
        torch.set_num_threads(before)
