"""The other processes of a run on several devices.

Lightning would start them by repeating the command line, which is wrong in a sweep, under a launcher or on
resuming. So the first process starts them on its run folder, and they read their config from there.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch.distributed
from pytorch_lightning.plugins.environments import LightningEnvironment

_FOLLOW = "from boxexp.training.lifecycle import follow; follow()"


class OneMachine(LightningEnvironment):
    """Tells Lightning that its processes are already there, and that SLURM's variables are not for it."""

    def __init__(self, rank: int = 0, port: int = -1) -> None:
        super().__init__()
        self._rank, self._main_port = rank, port

    @property
    def creates_processes_externally(self) -> bool:
        return True

    @property
    def main_address(self) -> str:
        return "127.0.0.1"

    def local_rank(self) -> int:
        return self._rank

    def node_rank(self) -> int:
        return 0


def _watch(follower: subprocess.Popen[bytes], leaving: threading.Event) -> None:
    """If a follower dies, this process would wait for it for ever."""
    if follower.wait() and not leaving.wait(5):
        print(f"error: One of the run's processes died, with status {follower.returncode}.", file=sys.stderr)
        os._exit(1)


@contextmanager
def followers(processes: int, folder: Path, checkpoint: Path | str | None) -> Iterator[OneMachine]:
    """Runs a process for each further device until the block ends. Gives this process's place among them."""
    machine, ranks = OneMachine(), range(1, processes)
    if not ranks:
        yield machine
        return
    if sys.platform == "linux":
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    given, leaving = [str(machine.main_port), str(folder), str(checkpoint or "")], threading.Event()
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # a user's components are found as here
    started = [
        subprocess.Popen([sys.executable, "-c", _FOLLOW, str(rank), *given], stdin=subprocess.PIPE, env=environment)
        for rank in ranks
    ]
    for follower in started:
        threading.Thread(target=_watch, args=(follower, leaving), daemon=True).start()
    try:
        yield machine
    finally:
        leaving.set()
        for follower in started:
            follower.communicate()  # closing its input ends it
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()
        os.environ.pop("MASTER_PORT", None)
