"""Several processes as one. The first does a command's work and all its writing, and the others join it to train.

So a sweep, a search, a reused run and a resumed one need know nothing of the others.
"""

import itertools
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import yaml

from boxexp.errors import Diverged, MachineError, UserError, gist, require
from boxexp.training.launch import Launch, launched, restarts

_TO_MEET, _TO_LEAVE = timedelta(minutes=5), timedelta(seconds=5)

Order = dict[str, Any]

_met: list[Any] = []  # a process meets the others once


class PeerFailed(MachineError):
    """The cause lies in another process."""


class Group:
    """Orders go through torch.distributed's store. Lightning makes the process group when it first trains."""

    current: "Group | None" = None  # while this process leads or follows one

    def __init__(self, launch: Launch, store: Any) -> None:
        self.launch, self._store, self._numbers, self._in_step = launch, store, itertools.count(), True

    def send(self, order: Order) -> None:
        self._number = next(self._numbers)
        self._store.set(f"order{self._number}", yaml.safe_dump(order, sort_keys=False))

    def receive(self) -> Order:
        self._number = next(self._numbers)
        return yaml.safe_load(self._wait(f"order{self._number}"))

    def _wait(self, key: str) -> bytes:
        while not self._store.check([key]):  # the store's own waiting is deaf to signals
            time.sleep(0.05)
        return self._store.get(key)

    def exchange(self, topic: str, text: str) -> list[str]:
        """What each process says."""
        self._store.set(f"{topic}/{self.launch.rank}", text)
        return [self._wait(f"{topic}/{rank}").decode() for rank in range(self.launch.processes)]

    @contextmanager
    def preparing(self, order: Order | None = None) -> Iterator[None]:
        """Ends when every process is ready to train. If one is not, they all raise. The first gives the order."""
        require(self._in_step, "An earlier job failed and left the processes out of step. Run the command again.")
        if order:
            self.send(order)
        try:
            yield
        except Exception as error:
            self.exchange(f"ready{self._number}", gist(error) or type(error).__name__)
            raise
        for rank, cause in enumerate(self.exchange(f"ready{self._number}", "")):
            require(not cause, f"The process of rank {rank} could not start: {cause}")

    @contextmanager
    def training(self) -> Iterator[None]:
        """All the processes see a run diverge. Any other failure may be of one alone."""
        self._in_step = False
        try:
            with _lost_peers():
                yield
        except Diverged:
            self._in_step = True
            raise
        self._in_step = True

    def lead(self, work: Callable[[], Any]) -> Any:
        ending: Order = {"failed": True}
        try:
            ending = {"result": (result := work())}
            return result
        finally:
            with suppress(RuntimeError):  # they may be gone
                self.send(ending)
                if self._in_step:  # the store may end with this process
                    others = range(1, self.launch.processes)
                    self._store.wait([f"left{self._number}/{rank}" for rank in others], _TO_LEAVE)

    def follow(self, train: Callable[[Order], None]) -> Any:
        logging.getLogger("boxexp").setLevel(logging.ERROR)
        while "config" in (order := self.receive()):
            try:
                train(order)
            except Exception:
                if not self._in_step:  # otherwise the first process knows, and will say
                    raise
        with suppress(RuntimeError):
            self._store.set(f"left{self._number}/{self.launch.rank}", "")
        if "result" not in order:
            time.sleep(2)  # a launcher ends them all when one fails, and the first has yet to say why
            raise PeerFailed("The process of rank 0 failed, and its output says why.")
        return order["result"]


@contextmanager
def _lost_peers() -> Iterator[None]:
    from torch.distributed import DistError

    try:
        yield
    except RuntimeError as error:
        if not (isinstance(error, DistError) or "gloo/transport" in str(error)):
            raise
        raise PeerFailed("Another of the run's processes has ended, or cannot be reached.") from error


def _meet(launch: Launch, command: str) -> Group | None:
    """None if srun's tasks have different commands, since each is then a job of its own."""
    import torch.distributed

    environment = launch.environment()
    address = "tcp://{MASTER_ADDR}:{MASTER_PORT}".format_map(environment)
    try:
        store, *_ = next(torch.distributed.rendezvous(address, launch.rank, launch.processes, timeout=_TO_MEET))
        group = Group(launch, torch.distributed.PrefixStore(f"boxexp{restarts()}", store))
        alike = launch.launcher != "srun" or len(set(group.exchange("command", command))) == 1
    except RuntimeError as error:
        raise UserError(
            f"The {launch.processes} processes of {launch.launcher} could not meet at {address} ({gist(error)}). "
            "MASTER_ADDR and MASTER_PORT choose another place."
        ) from error
    os.environ.update(environment if alike else {})
    _met[:] = [group if alike else None, store]  # the others may still be reading
    return _met[0]


def together(work: Callable[[], Any], train: Callable[[Order], None], command: object) -> Any:
    """Gives what `work` does. Among several processes only the first calls it, and the others `train` as it orders."""
    if Group.current or not (launch := launched()):
        return work()
    if not (group := _met[0] if _met else _meet(launch, ascii(command))):
        return work()
    Group.current = group
    try:
        with _lost_peers():
            return group.follow(train) if launch.rank else group.lead(work)
    finally:
        Group.current = None
