"""A process for each device of this machine, where no launcher has started them. torch starts and watches them."""

import logging
import multiprocessing
import os
import sys
from collections.abc import Callable
from typing import Any

import torch.multiprocessing
from lightning_fabric.plugins.environments.lightning import find_free_network_port

from boxexp.errors import MachineError, UserError, enough_memory
from boxexp.io.messages import show_messages
from boxexp.training.launch import Launch
from boxexp.training.machine import end_with
from boxexp.training.processes import PeerFailed


def _process(
    rank: int, count: int, port: int, parent: int, verbose: bool, errors: Any, work: Callable[[], Any]
) -> None:
    end_with(parent)
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port))
    os.environ.update(Launch("torchrun", count, rank, rank, 1, 0).environment())
    if verbose:
        show_messages()
    try:
        with enough_memory():
            work()
    except UserError as error:
        errors.put(error)
        sys.exit(1)


def spawn(count: int, work: Callable[[], Any]) -> None:
    """Calls `work` in that many new processes, as torchrun would. Lightning would repeat the whole command in each."""
    if multiprocessing.get_start_method() not in multiprocessing.get_all_start_methods():
        multiprocessing.set_start_method("spawn", force=True)  # joblib's own, which a new process would not know
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    errors = multiprocessing.get_context("spawn").SimpleQueue()
    verbose = logging.getLogger("boxexp").isEnabledFor(logging.INFO)
    given = count, find_free_network_port(), os.getpid(), verbose, errors, work
    started: Any = torch.multiprocessing.start_processes(_process, given, count, join=False)
    try:
        while not started.join(grace_period=10):
            pass
    except torch.multiprocessing.ProcessExitedException as death:
        if death.signal_name or errors.empty():
            how = f"by {death.signal_name}, as when memory runs out" if death.signal_name else "with an error"
            raise MachineError(f"The run's process of rank {death.error_index} was ended {how}.") from death
        said = [errors.get() for _ in iter(errors.empty, True)]
        raise min(said, key=lambda error: isinstance(error, PeerFailed)) from None
    finally:
        for process in started.processes:
            process.kill()
            process.join()
