"""Laws for a geometry. Each raises if it is broken."""

from typing import Any

import numpy as np
import torch
from numpy.testing import assert_allclose

from boxexp.checks.frameworks import in_torch, require_finite, saved_and_rebuilt
from boxexp.errors import require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.learned import in_numpy, snapshot

_COUNT = 6


def _vectors(geometry: Geometry) -> np.ndarray:
    return np.random.default_rng(0).uniform(-0.4, 0.4, (_COUNT, geometry.width))


def _start(geometry: Geometry) -> Regions:
    return geometry.initial(_COUNT, np.random.default_rng(0))


def _assert_same(geometry: Geometry, first: Regions, second: Regions) -> None:
    for one, other in zip(geometry.arrays(first).values(), geometry.arrays(second).values(), strict=True):
        assert_allclose(one, other, atol=1e-7, equal_nan=False)


def _has_arrays(geometry: Geometry) -> None:
    """Its regions are named arrays with a row for each vector, and each row depends on that vector alone."""
    regions = geometry(vectors := _vectors(geometry))
    arrays = geometry.arrays(regions)
    require({len(array) for array in arrays.values()} == {_COUNT}, "An array does not have a row for each vector.")
    require("threshold" not in arrays, "The name 'threshold' is taken.")
    _assert_same(geometry, geometry.map(lambda array: array[2:4], regions), geometry(vectors[2:4]))


def _runs_in_torch(geometry: Geometry) -> None:
    """It gives the same in torch as in NumPy, with a gradient that is finite at the origin and far from it."""
    vectors = _vectors(geometry)

    def total(x: Any) -> Any:
        return sum(array.sum() for array in geometry.arrays(geometry(x)).values())

    for inputs, scale in {"for ordinary vectors": 1, "at the origin": 0, "far from the origin": 100}.items():
        require_finite("__call__", inputs, *in_torch(total, (scale * vectors).astype(np.float32)))
    _assert_same(geometry, snapshot(geometry)(torch.from_numpy(vectors)), in_numpy(geometry)(vectors))


def _has_energy(geometry: Geometry) -> None:
    """If it has an energy, that is one number for each pair, the same in torch as in NumPy, with a finite gradient."""
    if not (energy := getattr(geometry, "energy", None)):
        return
    pairs = np.stack([vectors := _vectors(geometry), vectors[[0, 2, 3, 4, 5, 1]]])  # the first pair coincides
    plain: Any = in_numpy(geometry)
    expected = plain.energy(*map(plain, pairs))
    require(expected.shape == (_COUNT,), f"Six pairs gave the shape {expected.shape}.")
    value, gradient = in_torch(lambda x: energy(*map(geometry, x)), pairs)
    require_finite("energy", "for an ordinary pair", value[1:], gradient[:, 1:])
    require_finite("energy", "where the child equals the parent", value[0], gradient[:, 0])
    assert_allclose(value, expected, atol=1e-7)


def _inverts(geometry: Geometry) -> None:
    """Inverting its initial regions gives vectors of its width, which give those regions again."""
    vectors = geometry.invert(_start(geometry))
    require(vectors.shape == (_COUNT, geometry.width), f"Six regions gave the shape {vectors.shape}.")
    _assert_same(geometry, geometry(vectors), _start(geometry))


def _measures(geometry: Geometry) -> None:
    """Its distance is one number for each pair, the same both ways, and zero from a region to itself."""
    x, y = geometry(vectors := _vectors(geometry)), geometry(vectors[::-1])
    require_finite("distance", "from a region to itself", geometry.distance(x, x))
    assert_allclose(geometry.distance(x, x), np.zeros(_COUNT), atol=1e-7, strict=True)
    assert_allclose(geometry.distance(x, y), geometry.distance(y, x))
    require((geometry.distance(x, y) > 0).all(), "Different regions are at no distance.")


def _places_children(geometry: Geometry) -> None:
    """Its depth is one number for each region, and a new child starts at least as deep as its parent."""
    regions, edges = _start(geometry), np.array([[3, 0], [4, 1], [5, 2]])
    geometry.place_children(regions, edges, np.random.default_rng(0))
    depths = geometry.depth(geometry(geometry.invert(regions)))
    require(depths.shape == (_COUNT,), f"Six regions gave the shape {depths.shape}.")
    require_finite("depth", "for the initial regions", depths)
    require((depths[3:] >= depths[:3] - 1e-9).all(), "A child starts broader than its parent.")


def _is_saved(geometry: Geometry) -> None:
    """It can be saved with a run, and rebuilt."""
    again, geometry = in_numpy(saved_and_rebuilt(geometry.stored())), in_numpy(geometry)
    arrays = geometry.arrays(_start(geometry))
    assert_allclose(again.depth(again.from_arrays(arrays)), geometry.depth(_start(geometry)))


def _draws(geometry: Geometry) -> None:
    """If it draws itself, the drawing has finite coordinates of the shape that its kind needs."""
    if drawing := geometry.draw(_start(geometry), None):
        shape = {"points": (2,), "disk": (2,), "intervals": (2,), "boxes": (2, 2)}[drawing.kind]
        require(drawing.coordinates.shape == (_COUNT, *shape), f"Their shape is {drawing.coordinates.shape}.")
        require_finite("draw", "for the initial regions", drawing.coordinates)


IN_BOTH_FRAMEWORKS = _runs_in_torch, _has_energy, _is_saved  # the others are given the geometry in NumPy
LAWS = _has_arrays, _runs_in_torch, _has_energy, _inverts, _measures, _places_children, _is_saved, _draws
