"""The number of threads on which the kernels run."""

import numba
import torch


def set_kernel_threads(count: int) -> int:
    """Gives the count that the kernels had before."""
    threads = torch.get_num_threads()
    before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    torch.set_num_threads(threads)  # Numba's first call sets the OpenMP count, which torch shares, to every core
    return before
