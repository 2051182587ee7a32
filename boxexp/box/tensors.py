"""Boxes, and the ways in which parameters become their corners (Tables 1 and 2)."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

from boxexp.arrays import Array, clip, floating, halves, namespace, require_all, sigmoid, softplus, take
from boxexp.errors import require


class BoxTensor:
    """An array of boxes whose parameters are their corners: z = theta[..., 0, :], Z = theta[..., 1, :].

    `data` is theta, of shape (..., 2, dim), or a tuple of corners (z, Z). Corners are computed from
    theta whenever they are read, so a box made once follows the steps of an optimiser. A new
    parameterization overrides `corners` and its inverse, `parameters`.

    One whose space is bounded says where an experiment's boxes fit: a length of 1 becomes `unit`, the point 0 becomes
    `origin`, and there a corner moves by `speed` for each unit of its parameter.
    """

    unit, origin, speed = 1.0, 0.0, 1.0

    def __init__(self, data: Array | tuple[Array, Array]) -> None:
        self._holds_corners = isinstance(data, tuple)
        if isinstance(data, tuple):
            z, Z = self._data = tuple(map(floating, data))
            shapes = f"{tuple(z.shape)} and {tuple(Z.shape)}"
            require(z.shape == Z.shape and len(z.shape), f"z and Z must have one shape (..., dim), not {shapes}.")
        else:
            theta = self._data = floating(data)
            shape = tuple(theta.shape)
            require(shape[-2:-1] == (2,), f"theta must have shape (..., 2, dim), not {shape}.")

    @classmethod
    def from_zZ(cls, z: Array, Z: Array, **options: Any) -> Self:
        """Boxes with these corners, each of shape (..., dim)."""
        return cls((z, Z), **options)

    @classmethod
    def from_vector(cls, vector: Array, **options: Any) -> Self:
        """Boxes from parameters of shape (..., 2 * dim), such as a network's output."""
        width = vector.shape[-1]
        require(width % 2 == 0, f"A box needs an even number of parameters, not {width}.")
        return cls(halves(vector), **options)

    def corners(self, first: Array, second: Array) -> tuple[Array, Array]:
        """(z, Z) from the two halves of theta."""
        return first, second

    def parameters(self, z: Array, Z: Array) -> tuple[Array, Array]:
        """The two halves of theta from (z, Z)."""
        return z, Z

    @property
    def zZ(self) -> tuple[Array, Array]:
        """Both corners, which is faster than reading each."""
        data: Any = self._data
        return data if self._holds_corners else self.corners(data[..., 0, :], data[..., 1, :])

    @property
    def z(self) -> Array:
        """The lower corners, of shape (..., dim)."""
        return self.zZ[0]

    @property
    def Z(self) -> Array:
        """The upper corners."""
        return self.zZ[1]

    @property
    def theta(self) -> Array:
        """The parameters of these boxes, of shape (..., 2, dim)."""
        if not self._holds_corners:
            return self._data
        return namespace(self.z).stack(self.parameters(*self.zZ), -2)

    @property
    def centre(self) -> Array:
        """The midpoints of the corners."""
        z, Z = self.zZ
        return (z + Z) / 2

    @property
    def sides(self) -> Array:
        """Z - z, which is negative where an intersection is empty."""
        z, Z = self.zZ
        return Z - z

    @property
    def box_shape(self) -> tuple[int, ...]:
        """The shape of either corner, (..., dim)."""
        return tuple(self.z.shape)

    def box_reshape(self, target_shape: Sequence[int]) -> Self:
        """The same boxes with `box_shape` equal to `target_shape`, which must keep the last axis."""
        self._require_dim(target_shape)
        return self.with_corners(*(namespace(x).reshape(x, tuple(target_shape)) for x in self.zZ))

    def broadcast(self, target_shape: Sequence[int]) -> Self:
        """Inserts axes of length 1, in place, so that `box_shape` broadcasts against `target_shape`.

        Axes are matched from the right: against (4, 7, dim), (4, dim) becomes (4, 1, dim).
        """
        self._require_dim(target_shape)
        unplaced = list(self.box_shape[:-1])
        axes: list[slice | None] = []
        for room, wanted in reversed(list(enumerate(target_shape[:-1], start=1))):
            fits = unplaced and (unplaced[-1] in (1, wanted) or (wanted == 1 and room == len(unplaced)))
            axes.insert(0, slice(None) if fits else None)
            unplaced = unplaced[:-1] if fits else unplaced
        require(not unplaced, f"Boxes of shape {self.box_shape} do not broadcast to {tuple(target_shape)}.")
        self._data = tuple(x[(*axes, ...)] for x in self.zZ) if self._holds_corners else self.theta[(*axes, ...)]
        return self

    def __getitem__(self, index: Any) -> Self:
        return self.with_corners(*(take(corner, index) for corner in self.zZ))

    def __iter__(self) -> Iterator[Self]:
        return (self[number] for number in range(len(self)))

    def __len__(self) -> int:
        if len(self.box_shape) == 1:
            raise TypeError("A single box has no length.")
        return self.box_shape[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}(z={self.z}, Z={self.Z})"

    def with_corners(self, z: Array, Z: Array) -> Self:
        boxes = copy(self)
        BoxTensor.__init__(boxes, (z, Z))
        return boxes

    def _require_dim(self, shape: Sequence[int]) -> None:
        dim = self.box_shape[-1]
        require(tuple(shape[-1:]) == (dim,), f"The shape {tuple(shape)} must end in the boxes' dim, {dim}.")


class SortedBoxTensor(BoxTensor):
    """The parameters are two opposite corners, in either order, so that training cannot turn a box inside out."""

    def corners(self, first: Array, second: Array) -> tuple[Array, Array]:
        xp, crossed = namespace(first), first > second
        return xp.where(crossed, second, first), xp.where(crossed, first, second)


class MinDeltaBoxTensor(BoxTensor):
    """Z = z + softplus(beta * theta) / beta: boxes anywhere, with sides that are never negative."""

    def __init__(self, data: Array | tuple[Array, Array], beta: float = 1.0) -> None:
        require(beta > 0, f"beta must be positive, not {beta}.")
        super().__init__(data)
        self.beta = beta

    def corners(self, first: Array, second: Array) -> tuple[Array, Array]:
        return first, first + softplus(self.beta * second) / self.beta

    def parameters(self, z: Array, Z: Array) -> tuple[Array, Array]:
        xp = namespace(z)
        require_all(z <= Z, "Min-delta boxes need z <= Z.")
        side = clip(self.beta * (Z - z), xp.finfo(z.dtype).tiny, None)
        return z, (side + xp.log(-xp.expm1(-side))) / self.beta


class SigmoidBoxTensor(BoxTensor):
    """z = sigmoid(theta), Z = z + (1 - z) sigmoid(theta'): boxes in the unit cube."""

    unit, origin, speed = 0.07, 0.4, 0.25
    _slope = 1.0

    def corners(self, first: Array, second: Array) -> tuple[Array, Array]:
        z = sigmoid(self._slope * first)
        return z, z + (1 - z) * sigmoid(self._slope * second)

    def parameters(self, z: Array, Z: Array) -> tuple[Array, Array]:
        xp = namespace(z)
        require_all((z >= 0) & (z <= Z) & (Z <= 1), f"{type(self).__name__} needs 0 <= z <= Z <= 1.")

        def logit(part: Array, rest: Array) -> Array:
            part, rest = (clip(x, xp.finfo(z.dtype).tiny, None) for x in (part, rest))
            return (xp.log(part) - xp.log(rest)) / self._slope

        return logit(z, 1 - z), logit(Z - z, 1 - Z)


class TanhBoxTensor(SigmoidBoxTensor):
    """z = (tanh(theta) + 1) / 2, Z = z + (1 - z)(tanh(theta') + 1) / 2: boxes in the unit cube.

    Table 2 leaves out the second "+ 1", which would let a side be negative.
    """

    speed = 0.5
    _slope = 2.0  # (tanh(x) + 1) / 2 = sigmoid(2x)


PARAMETERIZATIONS: dict[str, type[BoxTensor]] = {  # by the names under which they are stored
    "corners": BoxTensor,
    "min_delta": MinDeltaBoxTensor,
    "sigmoid": SigmoidBoxTensor,
    "tanh": TanhBoxTensor,
}
