"""What torchrun, srun or submitit has told this process about its place in a job."""

import os
import sys
import zlib
from typing import NamedTuple

from boxexp.training.machine import cores

# Each launcher's names for the numbers of a `Launch`. A batch script has SLURM's totals too, but not those of a step.
_VARIABLES = {
    "torchrun": ("WORLD_SIZE", "RANK", "LOCAL_RANK", "GROUP_WORLD_SIZE", "GROUP_RANK"),
    "submitit": tuple(f"SUBMITIT_LOCAL_{n}" for n in ("NTASKS", "GLOBALID", "LOCALID", "JOB_NUM_NODES", "NODEID")),
    "srun": tuple(f"SLURM_{n}" for n in ("STEP_NUM_TASKS", "PROCID", "LOCALID", "STEP_NUM_NODES", "NODEID")),
}
_JOB = ("SUBMITIT_LOCAL_JOB_ID", "SLURM_JOB_ID", "SLURM_STEP_ID")


class Launch(NamedTuple):
    launcher: str
    processes: int
    rank: int
    local_rank: int
    nodes: int
    node: int

    @property
    def cores(self) -> int:
        """This process's share. srun may have shared them out already."""
        given = int(os.environ.get("SLURM_CPUS_PER_TASK", 0)) if self.launcher == "srun" else 0
        return given or max(1, cores() * self.nodes // self.processes)

    def environment(self) -> dict[str, str]:
        """This launch as torchrun would describe it, which is what torch.distributed and Lightning read."""
        from pytorch_lightning.plugins.environments import SLURMEnvironment

        hosts = os.environ.get("SLURM_STEP_NODELIST") if self.nodes > 1 else None
        job = ascii([*map(os.environ.get, _JOB), restarts()]).encode()
        meeting = {
            "MASTER_ADDR": SLURMEnvironment.resolve_root_node_address(hosts or "127.0.0.1"),
            "MASTER_PORT": str(15_000 + zlib.crc32(job) % 15_000),  # below the ports that the system gives out
        }
        if self.nodes == 1 and sys.platform == "linux":
            meeting["GLOO_SOCKET_IFNAME"] = "lo"
        places = dict(zip(_VARIABLES["torchrun"], map(str, self[1:]), strict=True))
        return {name: os.environ.get(name, value) for name, value in meeting.items()} | places


def launched() -> Launch | None:
    """None unless this process is one of several."""
    if os.environ.get("SLURM_JOB_NAME") in ("bash", "interactive") and "RANK" not in os.environ:
        return None  # a shell, which runs in the first task alone
    for launcher, names in _VARIABLES.items():
        if all(name in os.environ for name in names):
            launch = Launch(launcher, *(int(os.environ[name]) for name in names))
            return launch if launch.processes > 1 else None
    return None


def restarts() -> int:
    """How often SLURM has queued this job again, or torchrun has started it again."""
    return sum(int(os.environ.get(f"{name}_RESTART_COUNT", 0)) for name in ("SLURM", "TORCHELASTIC"))
