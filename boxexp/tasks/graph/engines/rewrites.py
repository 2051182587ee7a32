"""torch's operations, with their arguments as it dispatches them, in terms of the few that a program has.

A mask is a number here: 1 for true and 0 for false.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, where

Axes = list[int] | int | None


def _power(x: Any, power: Any) -> Tensor:
    if isinstance(power, Tensor) or 2 * power % 1 or abs(power) > 100:
        return (power * (x.log() if isinstance(x, Tensor) else math.log(x))).exp()
    if power < 0:
        return 1 / _power(x, -power)
    return math.prod([x] * int(power), start=x.sqrt() if power % 1 else torch.ones_like(x))


def _clamp(x: Tensor, low: Any = None, high: Any = None) -> Tensor:
    x = x if low is None else where(x < low, low, x)
    return x if high is None else where(x > high, high, x)


def _log1p(x: Tensor) -> Tensor:
    """The ratio undoes the rounding of 1 + x (Goldberg 1991)."""
    rounded = 1 + x
    return where(rounded == 1, x, rounded.log() * where(x < 1, x / (rounded - 1), 1))


def _logaddexp(a: Tensor, b: Tensor) -> Tensor:
    return a.maximum(b) + where(a == b, 1, (-(a - b).abs()).exp()).log1p()


def _tanh(x: Tensor) -> Tensor:
    shrunk = (-2 * x.abs()).expm1()
    return -x.sign() * shrunk / (2 + shrunk)


def _softplus(x: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    return where(beta * x > threshold, x, (beta * x).exp().log1p() / beta)


def _fold(join: Callable[[Tensor, Tensor], Tensor], x: Tensor, axes: Axes = None, keepdim: bool = False) -> Tensor:
    axes = [axes] if isinstance(axes, int) else axes or list(range(x.ndim))
    for axis in axes:
        x = reduce(join, x.split(1, axis))
    return x if keepdim else x.squeeze(axes)


def _scan(join: Callable[[Tensor, Tensor], Tensor], x: Tensor, axis: int) -> Tensor:
    return torch.cat([*accumulate(x.split(1, axis), join)], axis)


def _mean(x: Tensor, axes: Axes = None, keepdim: bool = False) -> Tensor:
    total = _fold(operator.add, x, axes, keepdim)
    return total / (x.numel() // total.numel())


def _norm(x: Tensor, order: float = 2, axes: Axes = None, keepdim: bool = False) -> Tensor:
    if order == math.inf:
        return _fold(torch.maximum, x.abs(), axes, keepdim)
    return _fold(operator.add, x.abs() ** order, axes, keepdim) ** (1 / order)


def _matrix_product(a: Tensor, b: Tensor) -> Tensor:
    return _fold(operator.add, a.unsqueeze(-1) * b.unsqueeze(-3), -2)


REWRITES: dict[str, Callable[..., Any]] = {
    "neg": lambda x: x * -1,
    "rsub": lambda x, other: torch.as_tensor(other) - x,
    "reciprocal": lambda x: torch.ones(()) / x,
    "rsqrt": lambda x: 1 / x.sqrt(),
    "pow": _power,
    "abs": lambda x: where(x < 0, -x, x),
    **dict.fromkeys(["sign", "sgn"], lambda x: (x > 0) - (x < 0)),
    # Comparisons and choices
    "gt": lambda a, b: torch.as_tensor(b) < a,
    "le": lambda a, b: (a < b) + (a == b),
    "ge": lambda a, b: (a > b) + (a == b),
    "ne": lambda a, b: (a == b) == 0,
    "isnan": lambda x: x != x,
    **dict.fromkeys(["logical_not", "bitwise_not"], lambda a: a == 0),
    **dict.fromkeys(["logical_and", "bitwise_and"], lambda a, b: where(a, b != 0, 0)),
    **dict.fromkeys(["logical_or", "bitwise_or"], lambda a, b: where(a, 1, b != 0)),
    "masked_fill": lambda x, mask, value: where(mask, value, x),
    "maximum": lambda a, b: where((a < b) + b.isnan(), b, a),
    "minimum": lambda a, b: where((a > b) + b.isnan(), b, a),
    **dict.fromkeys(["clamp", "clamp_min"], _clamp),
    "clamp_max": lambda x, high: _clamp(x, None, high),
    "relu": lambda x: _clamp(x, 0),
    "threshold_backward": lambda slope, x, threshold: where(x <= threshold, 0, slope),
    "leaky_relu": lambda x, leak=0.01: where(x > 0, x, leak * x),
    "leaky_relu_backward": lambda slope, x, leak, _: where(x > 0, slope, leak * slope),
    # Smooth functions
    "log2": lambda x: x.log() / math.log(2),
    "log10": lambda x: x.log() / math.log(10),
    "log_sigmoid_forward": lambda x: (-_softplus(-x), x.clone()),
    "log_sigmoid_backward": lambda slope, x, _: slope * (-x).sigmoid(),
    "log1p": _log1p,
    "logaddexp": _logaddexp,
    "softplus": _softplus,
    "softplus_backward": lambda slope, x, beta, threshold: where(beta * x > threshold, 1, (beta * x).sigmoid()) * slope,
    "sigmoid": lambda x: 1 / (1 + (-x).exp()),
    "sigmoid_backward": lambda slope, y: slope * (1 - y) * y,
    "sinh": lambda x: (x.expm1() - (-x).expm1()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": _tanh,
    "tanh_backward": lambda slope, y: slope * (1 - y * y),
    "asinh": lambda x: x.sign() * (x.abs() + x * x / (1 + (1 + x * x).sqrt())).log1p(),
    "acosh": lambda x: (x - 1 + (x - 1).sqrt() * (x + 1).sqrt()).log1p(),
    "atanh": lambda x: (x.log1p() - (-x).log1p()) / 2,
    "asin": lambda x: x.atan2(((1 - x) * (1 + x)).sqrt()),
    "acos": lambda x: ((1 - x) * (1 + x)).sqrt().atan2(x),
    "atan": lambda x: x.atan2(torch.ones(())),
    # Along axes
    "sum": partial(_fold, operator.add),
    "prod": partial(_fold, operator.mul),
    "amax": partial(_fold, torch.maximum),
    "amin": partial(_fold, torch.minimum),
    "logsumexp": partial(_fold, torch.logaddexp),
    "cumsum": partial(_scan, operator.add),
    "cumprod": partial(_scan, operator.mul),
    "mean": _mean,
    "any": lambda x, *axes: _fold(torch.maximum, x != 0, *axes),
    "all": lambda x, *axes: _fold(torch.minimum, x != 0, *axes),
    **dict.fromkeys(["norm", "linalg_vector_norm"], _norm),
    **dict.fromkeys(["mm", "bmm"], _matrix_product),
    "mv": lambda a, b: _fold(operator.add, a * b, -1),
    "_softmax": lambda x, axis, _: (x - x.logsumexp([axis], True)).exp(),
    "_softmax_backward_data": lambda slope, y, axis, _: y * (slope - (slope * y).sum([axis], True)),
}
