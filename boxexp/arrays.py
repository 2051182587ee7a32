"""The array operations that formulas are written in, so that one formula serves torch and NumPy.

A formula starts with `xp = namespace(x)` and uses only names that both libraries share.
"""

import sys
from typing import Any

import numpy as np

Array = Any  # a torch.Tensor or a numpy.ndarray

_LINEAR_BELOW = -40.0  # here log(softplus(x)) = x to float64 accuracy, and exp(x) is still a normal float32


def namespace(x: Array) -> Any:
    """`torch` for a tensor and `numpy` for anything else. Never imports torch."""
    torch = sys.modules.get("torch")
    return torch if torch is not None and isinstance(x, torch.Tensor) else np


def floating(x: Array) -> Array:
    """`x` in float32 or float64: integers and half precision are promoted."""
    xp = namespace(x)
    if xp is np:
        x = np.asarray(x)
        return x if x.dtype in (np.float32, np.float64) else x.astype(np.float64)
    return x if x.dtype in (xp.float32, xp.float64) else x.float()


def softplus(x: Array) -> Array:
    """log(1 + exp(x)), without overflow."""
    xp = namespace(x)
    return xp.logaddexp(x, xp.zeros_like(x))


def log_softplus(x: Array) -> Array:
    """log(softplus(x)). Its gradient tends to 1 as x falls, where adding an epsilon would lose it."""
    xp = namespace(x)
    return xp.where(x < _LINEAR_BELOW, x, xp.log(softplus(xp.clip(x, _LINEAR_BELOW, None))))


def sigmoid(x: Array) -> Array:
    return namespace(x).exp(-softplus(-x))


def smooth_max(a: Array, b: Array, temperature: float) -> Array:
    """temperature * logsumexp(a / temperature, b / temperature), never rounded below max(a, b)."""
    xp = namespace(a)
    return xp.maximum(a, b) + temperature * xp.log1p(xp.exp(-xp.abs(a - b) / temperature))


def dot(x: Array, y: Array) -> Array:
    """Over the last axis, which is kept. Not a matrix product, which autocast would round."""
    return (x * y).sum(-1, keepdims=True)


def length(x: Array) -> Array:
    """The Euclidean norm over the last axis, which is kept. Its gradient at zero is zero."""
    xp, square = namespace(x), dot(x, x)
    return xp.where(square == 0, 0, xp.sqrt(xp.where(square == 0, 1, square)))


def interval_95(outcomes: np.ndarray) -> float:
    """Half the width of the 95% interval of their mean."""
    return float(1.96 * outcomes.std() / np.sqrt(len(outcomes)))
