"""What depends on the machine."""

import ctypes
import platform
from typing import Any

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def if_gpu(on_gpu: Any, on_cpu: Any, *, _root_: Any) -> Any:
    import torch

    return on_gpu if _root_.trainer.accelerator != "cpu" and torch.cuda.is_available() else on_cpu


def mixed_precision(*, _root_: Any) -> str:
    """bfloat16 where the hardware has it; otherwise float16 on a GPU and float32 on a CPU."""
    import torch

    if if_gpu(True, False, _root_=_root_):
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def reuse_freed_memory() -> None:
    """Has glibc keep large blocks. It would give each back to the system, and faulting them in again is slow."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
