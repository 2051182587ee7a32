"""Elementary functions of lanes, to float32 accuracy. Numba would call its own one number at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from boxexp.kernels.jit import inline
from boxexp.kernels.lanes import (
    Lanes,
    absolute,
    exponent,
    maximum,
    minimum,
    multiply_add,
    nearest_integer,
    power_of_two,
    spread,
    where,
)

_LOG_2, _ROOT_2 = math.log(2), math.sqrt(2)
_LOG_2_HIGH = 0.693359375  # so few bits that its multiples are exact
_EXP_LIMIT = 60.0  # leaves room to multiply without overflow


def _fit(function: Callable[[Any], Any], low: float, high: float, degree: int) -> tuple[np.float32, ...]:
    """The coefficients, highest first, of the Chebyshev interpolant of `function` on [low, high]."""
    series = np.polynomial.Chebyshev.interpolate(function, degree, [low, high])
    return tuple(series.convert(kind=np.polynomial.Polynomial).coef[::-1].astype(np.float32))


_EXPM1_OVER_X = _fit(lambda x: np.expm1(x) / x, -_LOG_2 / 2, _LOG_2 / 2, 5)
_LOG1P_OVER_X = _fit(lambda x: np.log1p(x) / x, 0, 1, 7)
_LOG1P_OVER_X_NEAR_0 = _fit(lambda x: np.log1p(x) / x, 1 / _ROOT_2 - 1, _ROOT_2 - 1, 7)
_ATAN_OVER_X = _fit(lambda square: np.arctan(np.sqrt(square)) / np.sqrt(square), 0, 1, 9)


@inline
def _polynomial(coefficients: tuple[np.float32, ...], x: Lanes) -> Lanes:
    """Horner's rule on the odd and the even powers apart, which halves the chain of dependent steps."""
    square, odd, even = x * x, spread(coefficients[0]), spread(coefficients[1])
    for i in range(2, len(coefficients), 2):
        odd, even = multiply_add(odd, square, coefficients[i]), multiply_add(even, square, coefficients[i + 1])
    return multiply_add(odd, x, even)


@inline
def exp_and_expm1(x: Lanes) -> tuple[Lanes, Lanes]:
    """exp(x) and exp(x) - 1, with x held within ±60."""
    x = minimum(_EXP_LIMIT, maximum(-_EXP_LIMIT, x))
    doublings = nearest_integer(x * (1 / _LOG_2))
    rest = multiply_add(doublings, _LOG_2_HIGH - _LOG_2, multiply_add(doublings, -_LOG_2_HIGH, x))
    scale, growth = power_of_two(doublings), rest * _polynomial(_EXPM1_OVER_X, rest)
    return multiply_add(scale, growth, scale), multiply_add(scale, growth, scale - 1)


@inline
def exp(x: Lanes) -> Lanes:
    return exp_and_expm1(x)[0]


@inline
def log(x: Lanes) -> Lanes:
    doublings = exponent(x * _ROOT_2)
    rest = multiply_add(x, power_of_two(-doublings), -1)
    return multiply_add(doublings, _LOG_2, rest * _polynomial(_LOG1P_OVER_X_NEAR_0, rest))


@inline
def log1p(x: Lanes) -> Lanes:
    """For x >= 0."""
    return where(x < 1, x * _polynomial(_LOG1P_OVER_X, x), log(1 + x))


@inline
def angle_of(y: Lanes, x: Lanes) -> Lanes:
    """atan2(y, x), for y >= 0 and away from the origin."""
    ratio = minimum(y, absolute(x)) / maximum(y, absolute(x))
    angle = ratio * _polynomial(_ATAN_OVER_X, ratio * ratio)
    angle = where(y > absolute(x), math.pi / 2 - angle, angle)
    return where(x < 0, math.pi - angle, angle)


@inline
def softplus(x: Lanes) -> tuple[Lanes, Lanes]:
    """log(1 + exp(x)) and its slope."""
    tail = exp(-absolute(x))
    value = multiply_add(tail, _polynomial(_LOG1P_OVER_X, tail), maximum(0, x))
    return value, where(x < 0, tail, 1) / (1 + tail)


@inline
def sigmoids(x: Lanes) -> tuple[Lanes, Lanes]:
    """sigmoid(x) and sigmoid(-x), which sum to 1."""
    tail = exp(-absolute(x))
    larger = 1 / (1 + tail)
    return where(x < 0, tail * larger, larger), where(x < 0, larger, tail * larger)


@inline
def split_softplus(x: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """(a, b, slope) with log(softplus(x)) = a + log(b). b cannot underflow, and many b can share one log."""
    tail = exp(-absolute(x))
    ratio = _polynomial(_LOG1P_OVER_X, tail)
    factor = where(x < 0, ratio, multiply_add(tail, ratio, x))
    return minimum(0, x), factor, 1 / multiply_add(tail, factor, factor)
