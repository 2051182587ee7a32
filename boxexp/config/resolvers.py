"""The functions that a yaml can call, as in `${if_gpu:32,16}`."""

from typing import Any

from omegaconf import OmegaConf


def if_gpu(on_gpu: Any, on_cpu: Any, *, _root_: Any) -> Any:
    import torch

    return on_gpu if _root_.trainer.accelerator != "cpu" and torch.cuda.is_available() else on_cpu


def fastest_precision(on_gpu: bool) -> str:
    """bfloat16 where the hardware has it; otherwise float16 on a GPU and float32 on a CPU."""
    import torch

    if on_gpu:
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def mixed_precision(*, _root_: Any) -> str:
    return fastest_precision(if_gpu(True, False, _root_=_root_))


def nearest(number: Any, values: dict[Any, Any]) -> Any:
    """`${nearest:${data.shots},{1: A, 5: B}}` is the value whose key is nearest the number."""
    return values[min(values, key=lambda key: abs(float(key) - number) if isinstance(number, int | float) else 0)]


def register_resolvers() -> None:
    for resolver in (if_gpu, mixed_precision, nearest):
        OmegaConf.register_new_resolver(resolver.__name__, resolver, replace=True)
