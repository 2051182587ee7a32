"""How kernels are compiled and cached."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk, with IEEE division in place of a check for zero."""
    if function is None:
        return partial(kernel, **options)
    return numba.njit(function, cache=True, error_model="numpy", nogil=True, **options)
