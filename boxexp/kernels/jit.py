"""How kernels are compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event

# Numba notices a change only in a kernel's own file, but kernels inline code from their neighbours.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]


class _Notice(event.Listener):
    """Explains the wait, the first time that a kernel is not in the cache."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.given and compilation.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.given = True
            logging.getLogger(__name__).info("Compiling the kernels that this needs. Each is compiled only once.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk, with IEEE division in place of a check for zero."""
    if function is None:
        return partial(kernel, **options)
    function.__qualname__ += f"_{_VERSION}"  # the cache's files are named after it
    return numba.njit(function, cache=True, error_model="numpy", nogil=True, **options)


def inline(function: Callable[..., Any]) -> Any:
    """A piece of a kernel: compiled into its callers, and never called from Python. It cannot allocate."""
    # No wrappers halves the time to compile; no runtime spares an atomic count of references for each array.
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(function, forceinline=True, error_model="numpy", **options)
