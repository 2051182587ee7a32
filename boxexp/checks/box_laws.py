"""Laws for the parts of a box model. Each takes the part and a framework, and raises if it is broken."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.testing import assert_allclose

from boxexp.box import BoxTensor
from boxexp.checks.frameworks import Framework, Function, require_finite, saved_and_rebuilt
from boxexp.errors import require
from boxexp.geometries.learned import learned_numbers

Law = Callable[[Any, Framework], None]

_rng = np.random.default_rng(0)
_CORNERS = _rng.uniform(0.1, 0.4, (6, 2, 3)).cumsum(1)  # in the unit cube, with positive sides
_AWKWARD = {  # the lower and upper corner
    "a point": (0, 0),
    "the unit cube": (0, 1),
    "an empty box": (1, 0),
    "a distant box": (1000, 1001),
    "a huge empty box": (1000, -1000),
}


def _laws_of_any(use: Callable[[Any], Function]) -> list[Law]:
    """`use(part)` applies it to an array of shape (boxes, 2, dim)."""

    def numpy(part: Any, framework: Framework) -> None:
        """It gives the same on NumPy arrays, which a query uses."""
        if not learned_numbers(part):  # with them, a query scores in torch
            assert_allclose(use(part)(_CORNERS), framework(use(part), _CORNERS)[0], atol=1e-8)

    def gradient(part: Any, framework: Framework) -> None:
        """Its gradient matches finite differences."""
        step = 1e-6 * np.random.default_rng(1).normal(size=_CORNERS.shape)
        above, below = (framework(use(part), _CORNERS + sign * step)[0].sum() for sign in (1, -1))
        assert_allclose((framework(use(part), _CORNERS)[1] * step).sum(), (above - below) / 2, rtol=1e-4, atol=1e-12)

    def finite(part: Any, framework: Framework) -> None:
        """It and its gradient are finite in float32 on points, empty boxes and distant ones."""
        for box, corners in _AWKWARD.items():
            boxes = np.array([corners] * 2, np.float32)[..., None].repeat(3, -1)
            require_finite("this part", f"for {box}, with corners at {corners}", *framework(use(part), boxes))

    def alone(part: Any, framework: Framework) -> None:
        """It treats each box by itself."""
        whole, some = (framework(use(part), corners)[0] for corners in (_CORNERS, _CORNERS[2:4]))
        assert_allclose(some, whole[2:4], atol=1e-12)

    def saved(part: Any, framework: Framework) -> None:
        """It can be saved with a run, and rebuilt."""
        again = saved_and_rebuilt(part)
        assert_allclose(framework(use(again), _CORNERS)[0], framework(use(part), _CORNERS)[0])

    return [numpy, gradient, finite, alone, saved]


def _corners(boxes: BoxTensor) -> Any:
    return BoxTensor(boxes.zZ).theta


def _inverts(make: Any, framework: Framework) -> None:
    """Corners give back parameters that give those corners."""
    assert_allclose(framework(lambda x: _corners(make(make(BoxTensor(x).zZ).theta)), _CORNERS)[0], _CORNERS, atol=1e-8)


def _lies_in_both(meet: Any, framework: Framework) -> None:
    """It commutes, broadcasts, and lies in both boxes."""
    met = framework(lambda x: _corners(meet(BoxTensor(x[:, None]), BoxTensor(x[None]))), _CORNERS)[0]
    assert_allclose(met, met.swapaxes(0, 1), atol=1e-12)
    require(((met - _CORNERS) * [[1], [-1]] >= -1e-12).all(), "It sticks out of one.")


def _grows(volume: Any, framework: Framework) -> None:
    """It gives one number for each box, which grows with every side."""
    value, gradient = framework(lambda x: volume(BoxTensor(x)), _CORNERS)
    require(value.shape == (len(_CORNERS),), f"Six boxes gave the shape {value.shape}.")
    require((gradient * [[-1], [1]] > 0).all(), "Moving a corner outwards does not raise it.")


def _is_one_number(regularizer: Any, framework: Framework) -> None:
    """It gives one number, which is its weighted penalties."""
    total = framework(lambda x: regularizer(BoxTensor(x)), _CORNERS)[0]
    each = framework(lambda x: regularizer.penalty(BoxTensor(x)), _CORNERS)[0]
    assert_allclose(total, regularizer.weight_of_one(len(each)) * each.sum(), strict=True)


LAWS: dict[str, list[Law]] = {
    "parameterization": [_inverts, *_laws_of_any(lambda make: lambda x: _corners(make(x)))],
    "intersection": [
        _lies_in_both,
        *_laws_of_any(lambda meet: lambda x: _corners(meet(BoxTensor(x), BoxTensor(x * 0.5 + 0.2)))),
    ],
    "volume": [_grows, *_laws_of_any(lambda volume: lambda x: volume(BoxTensor(x)))],
    "regularizer": [_is_one_number, *_laws_of_any(lambda one: lambda x: one.penalty(BoxTensor(x)))[:-1]],
}
