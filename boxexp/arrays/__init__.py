"""The array operations that formulas are written in, so that one formula serves NumPy, torch and TensorFlow.

A formula starts with `xp = namespace(x)` and uses only names that they all share. It has no `:=`, which
TensorFlow's AutoGraph warns of.
"""

import math
import sys
from typing import Any

import numpy as np

from boxexp.errors import require

__all__ = ["namespace"]

Array = Any  # a numpy.ndarray, a torch.Tensor or a tf.Tensor

_LINEAR_BELOW = -40.0  # here log(softplus(x)) = x to float64 accuracy, and exp(x) is still a normal float32


def namespace(x: Array) -> Any:
    """The operations of the framework that `x` belongs to. Never imports one that is not already in use."""
    torch, tf = sys.modules.get("torch"), sys.modules.get("tensorflow")
    if torch is not None and isinstance(x, torch.Tensor):
        return torch
    if tf is not None and (tf.is_tensor(x) or hasattr(x, "__tf_tensor__")):
        from boxexp.arrays import tensorflow  # the second kind is a variable of Keras

        return tensorflow
    return np


def floating(x: Array) -> Array:
    """`x` in float32 or float64: integers and half precision are promoted."""
    xp = namespace(x)
    if xp is np:
        x = np.asarray(x)
        return x if x.dtype in (np.float32, np.float64) else x.astype(np.float64)
    if hasattr(xp, "floating"):
        return xp.floating(x)
    return x if x.dtype in (xp.float32, xp.float64) else x.float()


def halves(vectors: Array) -> Array:
    """(..., 2 * dim) as (..., 2, dim)."""
    xp, (*leading, width) = namespace(vectors), vectors.shape
    return xp.halves(vectors) if hasattr(xp, "halves") else vectors.reshape(*leading, 2, width // 2)


def take(x: Array, index: Any) -> Array:
    """x[index], for any index that NumPy takes on a first axis."""
    xp = namespace(x)
    return xp.pick(x, index) if hasattr(xp, "pick") else x[index]


def require_all(condition: Array, message: str) -> None:
    xp = namespace(condition)
    require(xp.all_true(condition, message) if hasattr(xp, "all_true") else condition.all(), message)


def clip(x: Array, low: float | None, high: float | None) -> Array:
    """A value on a bound keeps its gradient. torch's own clip gives it one in some releases and none in others."""
    xp = namespace(x)
    x = x if low is None else xp.where(x < low, float(low), x)
    return x if high is None else xp.where(x > high, float(high), x)


def log_of_number(number: float | Array) -> float | Array:
    """The log of a setting. A tensor keeps its gradient, and a float stays one, so that it widens no array's type."""
    xp = namespace(number)
    return math.log(number) if xp is np else xp.log(number)


class Learned:
    """A positive setting, such as a temperature, that training changes. A formula reads it through `current`."""

    # Every pair shares it, so at the rate that suits one node's row it would jump about.
    PACE = 0.05

    def __init__(self, start: float) -> None:
        import torch

        self.parameter = torch.nn.Parameter(torch.tensor(math.log(start) / self.PACE))

    def value(self) -> Array:
        return (self.PACE * floating(self.parameter)).exp()

    def __float__(self) -> float:
        return float(self.value().detach())

    def start_at(self, value: float) -> None:
        self.parameter.data.fill_(math.log(value) / self.PACE)


def current(setting: Any) -> Any:
    return setting.value() if isinstance(setting, Learned) else setting


def learn(part: Any, setting: str) -> None:
    """Makes a setting of a frozen dataclass a `Learned` one."""
    start = getattr(part, setting)
    vars(part)[setting] = start if isinstance(start, Learned) else Learned(start)


def softplus(x: Array) -> Array:
    """log(1 + exp(x)), without overflow."""
    xp = namespace(x)
    return xp.logaddexp(x, xp.zeros_like(x))


def log_softplus(x: Array) -> Array:
    """log(softplus(x)). Its gradient tends to 1 as x falls, where adding an epsilon would lose it."""
    xp = namespace(x)
    return xp.where(x < _LINEAR_BELOW, x, xp.log(softplus(clip(x, _LINEAR_BELOW, None))))


def sigmoid(x: Array) -> Array:
    return namespace(x).exp(-softplus(-x))


def smooth_max(a: Array, b: Array, temperature: float) -> Array:
    """temperature * logsumexp(a / temperature, b / temperature), never rounded below max(a, b)."""
    xp = namespace(a)
    return xp.maximum(a, b) + temperature * xp.log1p(xp.exp(-xp.abs(a - b) / temperature))


def dot(x: Array, y: Array) -> Array:
    """Over the last axis, which is kept. Not a matrix product, which autocast would round."""
    return namespace(x).sum(x * y, -1, keepdims=True)


def length(x: Array) -> Array:
    """The Euclidean norm over the last axis, which is kept. Its gradient at zero is zero."""
    xp, square = namespace(x), dot(x, x)
    return xp.where(square == 0, 0, xp.sqrt(xp.where(square == 0, 1, square)))


def interval_95(outcomes: np.ndarray) -> float:
    """Half the width of the 95% interval of their mean."""
    return float(1.96 * outcomes.std() / np.sqrt(len(outcomes)))
