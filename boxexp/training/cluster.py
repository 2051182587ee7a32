"""Lightning's cluster environments say where the ranks meet, and its launcher starts them for `trainer.devices=N`."""

import logging
import multiprocessing
import os
import signal
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import joblib
import torch
from hydra.core.utils import env_override
from lightning_fabric.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from lightning_fabric.plugins.environments.lightning import find_free_network_port
from pytorch_lightning.strategies import DDPStrategy
from torch import distributed

from boxexp.errors import MachineError, UserError, first_paragraph
from boxexp.io.messages import show_messages
from boxexp.training import ranks
from boxexp.training.machine import end_with

TO_MEET = timedelta(minutes=5)


class Srun(SLURMEnvironment):
    """The tasks of one step. Lightning's class describes the whole job, and takes a step of salloc for a shell."""

    def __init__(self) -> None:
        self.auto_requeue, self.requeue_signal = False, signal.SIGUSR1  # submitit or sbatch queues a job again

    @staticmethod
    def detect() -> bool:
        is_shell = "SLURM_PTY_PORT" in os.environ and any(map(os.isatty, range(3)))  # in the first task alone
        return int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1 and not is_shell

    def world_size(self) -> int:
        return int(os.environ["SLURM_STEP_NUM_TASKS"])

    @property
    def main_address(self) -> str:
        is_spread = int(os.environ.get("SLURM_STEP_NUM_NODES", 1)) > 1
        hosts = os.environ["SLURM_STEP_NODELIST"] if is_spread else "127.0.0.1"
        return os.environ.get("MASTER_ADDR") or self.resolve_root_node_address(hosts)

    @property
    def main_port(self) -> int:
        """Steps of one job may run side by side. It is below the ports that the system gives out."""
        step = [os.environ.get(name) for name in ("SLURM_JOB_ID", "SLURM_STEP_ID", "SUBMITIT_LOCAL_JOB_ID")]
        return int(os.environ.get("MASTER_PORT") or 15_000 + zlib.crc32(ascii(step).encode()) % 15_000)

    def validate_settings(self, num_devices: int, num_nodes: int) -> None:
        pass


class SubmititLocal(Srun):
    @staticmethod
    def detect() -> bool:
        return int(os.environ.get("SUBMITIT_LOCAL_NTASKS", 1)) > 1

    def world_size(self) -> int:
        return int(os.environ["SUBMITIT_LOCAL_NTASKS"])

    def global_rank(self) -> int:
        return int(os.environ["SUBMITIT_LOCAL_GLOBALID"])

    local_rank = global_rank

    def node_rank(self) -> int:
        return 0


@dataclass
class World:
    """The ranks, once they have met. A Trainer finds their process group, and uses it."""

    cluster: ClusterEnvironment
    store: distributed.Store
    nodes: int = 1

    @property
    def size(self) -> int:
        return self.cluster.world_size()

    @property
    def cores(self) -> int:
        """This process's share. srun may have shared them out already."""
        given = int(os.environ.get("SLURM_CPUS_PER_TASK", 0)) if isinstance(self.cluster, Srun) else 0
        return given or max(1, joblib.cpu_count() * self.nodes // self.size)

    def gather(self, value: Any) -> list[Any]:
        values = [None] * self.size
        distributed.all_gather_object(values, value)
        return values


def _meet(cluster: ClusterEnvironment) -> World:
    address, rank, size = f"{cluster.main_address}:{cluster.main_port}", cluster.global_rank(), cluster.world_size()
    if cluster.main_address == "127.0.0.1" and sys.platform == "linux":
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() and distributed.is_nccl_available() else "gloo"
    try:
        shared, *_ = next(distributed.rendezvous(f"tcp://{address}", rank, size, timeout=TO_MEET))
        # torchrun's store outlives a restart, and its agents may count restarts differently.
        store = distributed.PrefixStore(f"boxexp{shared.add('meetings', 0)}", shared)
        store.set(f"present{rank}", "")
        store.wait([f"present{other}" for other in range(size)], TO_MEET)
        shared.add("meetings", int(rank == 0))
        distributed.init_process_group(backend, store=store, rank=rank, world_size=size)
    except RuntimeError as error:
        raise MachineError(
            f"The {size} processes could not meet at {address} ({first_paragraph(error)}). One may have failed to "
            "start. MASTER_ADDR and MASTER_PORT choose another place."
        ) from error
    world = World(cluster, store)
    world.nodes = len(set(world.gather(cluster.node_rank())))
    return world


def join_launcher(command: object) -> World | None:
    """None if this process has no others, or if srun's tasks have different commands."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and "LOCAL_RANK" in os.environ:
        return _meet(TorchElasticEnvironment())
    if SubmititLocal.detect():
        return _meet(SubmititLocal())
    if not Srun.detect():
        return None
    world = _meet(Srun())
    if len(set(world.gather(ascii(command)))) == 1:
        return world
    distributed.destroy_process_group()
    del os.environ["SLURM_STEP_NUM_TASKS"]  # so that whatever this process starts is alone too
    return None


def spawn(count: int, function: Callable[[], Any]) -> None:
    """Calls it in that many new processes. Lightning's `ddp` would repeat the whole command, sweep and all."""
    if multiprocessing.get_start_method() not in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method("spawn", force=True)  # joblib's own, which a new process would not know
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    strategy = DDPStrategy(None, [torch.device("cpu")] * count, LightningEnvironment(), start_method="spawn")
    strategy._configure_launcher()
    launcher: Any = strategy.launcher
    errors = multiprocessing.get_context("spawn").SimpleQueue()
    is_verbose = logging.getLogger("boxexp").isEnabledFor(logging.INFO)

    meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(find_free_network_port())}
    try:
        with env_override(meeting | {"TORCHELASTIC_USE_AGENT_STORE": "False"}):
            launcher.launch(_in_spawned_process, function, count, os.getpid(), is_verbose, errors)
    except torch.multiprocessing.ProcessExitedException as death:
        how = f"by {death.signal_name}, as when memory runs out" if death.signal_name else "with an error"
        raise MachineError(f"The run's process of rank {death.error_index} was ended {how}.") from death
    finally:
        launcher.kill(signal.SIGKILL)
        for process in launcher.procs:
            process.join()
    if not errors.empty():
        raise errors.get()


def _in_spawned_process(function: Callable[[], Any], count: int, parent: int, is_verbose: bool, errors: Any) -> None:
    """It passes an error on and ends well, or the launcher would end the others before they had cleaned up."""
    end_with(parent)
    if is_verbose:
        show_messages()
    cluster = LightningEnvironment()
    cluster.set_world_size(count)
    cluster.set_global_rank(cluster.local_rank())
    try:
        ranks.world = _meet(cluster)
        with ranks.launched():
            function()
    except (UserError, SystemExit) as error:
        if cluster.local_rank() == 0:
            errors.put(error if isinstance(error, UserError) else MachineError(str(error).removeprefix("error: ")))
