"""What depends on the machine. None of it imports torch."""

import ctypes
import gc
import os
import platform
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def limit_spinning() -> None:
    """An OpenMP thread spins for milliseconds by default, which on a busy machine starves the one that it awaits."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # it is read when torch or Numba is first imported


@contextmanager
def importing_lightning() -> Iterator[None]:
    """The import makes most of a run's objects and frees few, so the garbage collector leaves them out for good."""
    pauses = gc.isenabled() and "pytorch_lightning" not in sys.modules
    if pauses:
        gc.disable()
    try:
        yield
    finally:
        if pauses:
            gc.freeze()
            gc.enable()


def reuse_freed_memory() -> None:
    """Has glibc keep large blocks. It would give each back to the system, and faulting them in again is slow."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def end_with(parent: int, _worker: int = 0) -> None:
    """Ends this process when its parent does, even by SIGKILL. Otherwise it would go on holding a run's folder."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
