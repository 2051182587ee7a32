"""Config values that depend on the machine: `${if_gpu:A,B}` and `${mixed_precision:}`."""

from typing import Any

from omegaconf import OmegaConf


def _if_gpu(on_gpu: Any, on_cpu: Any, *, _root_: Any) -> Any:
    import torch

    return on_gpu if _root_.trainer.accelerator != "cpu" and torch.cuda.is_available() else on_cpu


def _mixed_precision(*, _root_: Any) -> str:
    """bfloat16 where the hardware has it; otherwise float16 on a GPU and float32 on a CPU."""
    import torch

    if _if_gpu(True, False, _root_=_root_):
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def register_resolvers() -> None:
    OmegaConf.register_new_resolver("if_gpu", _if_gpu, replace=True)
    OmegaConf.register_new_resolver("mixed_precision", _mixed_precision, replace=True)
