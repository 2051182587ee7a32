"""How kernels are compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

# Numba notices a change only in a kernel's own file, but kernels inline code from their neighbours.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]

_UNWRITABLE = (
    "Compiled kernels cannot be stored here, so each run compiles them again. "
    "To keep them, name a writable folder in NUMBA_CACHE_DIR."
)

log = logging.getLogger(__name__)
_warn_once = cache(log.warning)


class _Cache(caching.FunctionCache):
    """Numba's own, except that a file which cannot be read or written costs only the time to compile."""

    def load_overload(self, *signature_and_context: Any) -> Any:
        try:
            return super().load_overload(*signature_and_context)
        except Exception:  # unpickling can raise anything
            _warn_once(f"The cache of compiled kernels in {self.cache_path} is damaged, so they are compiled again.")
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *signature_and_code: Any) -> None:
        try:
            super().save_overload(*signature_and_code)
        except Exception:
            _warn_once(_UNWRITABLE)


class _Notice(event.Listener):
    """Explains the wait, the first time that a kernel is not in the cache."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.given and compilation.data["dispatcher"].py_func.__qualname__.endswith(_VERSION):
            self.given = True
            if isinstance(compilation.data["dispatcher"]._cache, _Cache):
                log.info("Compiling the kernels that this needs. Each is compiled only once.")
            else:
                _warn_once(_UNWRITABLE)

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk, with IEEE division in place of a check for zero."""
    if function is None:
        return partial(kernel, **options)
    function.__qualname__ += f"_{_VERSION}"  # the cache's files are named after it
    compiled: Any = numba.njit(function, error_model="numpy", nogil=True, **options)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """A piece of a kernel: compiled into its callers, and never called from Python. It cannot allocate."""
    # No wrappers halves the time to compile; no runtime spares an atomic count of references for each array.
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(function, forceinline=True, error_model="numpy", **options)
