"""The processes of one run, which all go through the same code. A failure in one of them is a failure in all.

Nothing here imports torch unless a launcher has started several processes.
"""

import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from boxexp.config.settings import Config
from boxexp.errors import Diverged, MachineError, UserError, enough_memory, first_paragraph

if TYPE_CHECKING:
    from boxexp.training.cluster import World

Value = TypeVar("Value")

_SIZES = ("WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "SUBMITIT_LOCAL_NTASKS")  # each launcher's count of processes
_TO_HEAR, _TO_LEAVE = 1.0, 30.0  # seconds that the others get to read of a failure, and then to end by themselves

world: "World | None" = None  # once this process has met others
_failure: list[str] = []  # the message of whichever rank failed first
_watching = threading.Event()


def rank() -> int:
    return world.cluster.global_rank() if world else 0


def is_restarted() -> bool:
    """Whether SLURM has queued this job again, or any agent of torchrun has started it again."""
    counts = [int(os.environ.get(f"{launcher}_RESTART_COUNT", 0)) for launcher in ("SLURM", "TORCHELASTIC")]
    return any(gathered(sum(counts)))


def with_layout(config: Config) -> Config:
    """A config that leaves its number of processes at the default takes the launcher's."""
    trainer = config["trainer"]
    if not world or trainer.get("devices") != 1 or trainer.get("num_nodes") not in (None, 1, world.nodes):
        return config
    return config | {"trainer": trainer | {"devices": world.size // world.nodes, "num_nodes": world.nodes}}


def gathered(value: Value) -> list[Value]:
    """That of each rank. All must call it."""
    if not world:
        return [value]
    try:
        return world.gather(value)
    except RuntimeError as error:
        _end_all(error)


def on_first(function: Callable[..., Value], *arguments: Any) -> Value:
    """Calls it in the first rank, and gives every rank what it returns or raises."""
    with together():
        value = function(*arguments) if rank() == 0 else None
    return gathered(value)[0]  # type: ignore[return-value]


@contextmanager
def together(communicating: bool = False) -> Iterator[None]:
    """A block that succeeds in every rank or fails in every rank, so that a sweep can go on to its next job.

    While the ranks are `communicating`, the others may be waiting for the one that fails, and it can only end them.
    Divergence is the exception, as they all see it at once.
    """
    try:
        with enough_memory():
            yield
    except Exception as error:
        if world and communicating and not isinstance(error, Diverged):
            _end_all(error)
        gathered(_in_words(error))
        raise _seen_by_all(error)  # noqa: B904
    if messages := [message for message in gathered(None) if message]:
        raise _seen_by_all(MachineError(messages[0]))


@contextmanager
def launched(command: object = None) -> Iterator[None]:
    """Meets the launcher's other processes, if there are any. Only the first prints, and they all end together.

    If srun gave its tasks different commands, each is a job of its own.
    """
    global world
    if not world and any(int(os.environ.get(name, 1)) > 1 for name in _SIZES):
        from boxexp.training.cluster import join_launcher

        world = join_launcher(command)
    if not world or _watching.is_set():
        yield
        return

    _watching.set()
    (watcher := threading.Thread(target=_watch, args=[world], daemon=True)).start()
    try:
        with redirect_stdout(StringIO() if rank() else sys.stdout), _errors_only(rank() > 0):
            yield
        gathered(None)
    except BaseException as error:
        if not hasattr(error, "seen_by_all") and not _failure:
            _announce(_in_words(error))
        raise
    finally:
        _watching.clear()
        watcher.join()


@contextmanager
def _errors_only(applies: bool) -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable(logging.WARNING if applies else before)
    try:
        yield
    finally:
        logging.disable(before)


def _seen_by_all(error: Exception) -> Exception:
    error.seen_by_all = True  # type: ignore[attr-defined]
    return error


def _in_words(error: BaseException) -> str:
    cause = first_paragraph(error).removeprefix("error: ")
    if not isinstance(error, UserError | SystemExit):
        cause = f"{type(error).__name__}: {cause}"
    return f"The process of rank {rank()} failed. {cause}"


def _announce(message: str) -> None:
    assert world
    _failure.append(message)
    with suppress(RuntimeError):  # the store may have ended with the first rank
        world.store.compare_set("failure", "", message)
    time.sleep(_TO_HEAR)


def _end_all(error: Exception) -> NoReturn:
    """Exits with the cause, which no sweep catches. The others are freed when this process's connections close."""
    if _failure:
        sys.exit(f"error: {_failure[0]}")
    if "gloo/transport" in str(error):
        message = f"A process of the run has ended without a word, as when it is killed. {first_paragraph(error)}"
    else:
        message = _in_words(error)
        if not isinstance(error, UserError):
            traceback.print_exception(error)
    _announce(message)
    sys.exit(f"error: {message}")


def _watch(world: "World") -> None:
    """Reads of a failure while the store is still there. On GPUs a rank can wait for a dead one, so this ends it."""
    deadline = float("inf")
    while _watching.is_set():
        with suppress(RuntimeError):
            if not _failure and world.store.check(["failure"]):
                _failure.append(world.store.get("failure").decode())
        if _failure:
            deadline = min(deadline, time.monotonic() + _TO_LEAVE)
        if time.monotonic() > deadline:
            print(f"error: {_failure[0]}", file=sys.stderr, flush=True)
            os._exit(1)
        time.sleep(0.1)
