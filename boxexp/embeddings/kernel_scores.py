"""The scores of some children under every node: by a kernel. It has the built-in scores, and needs no torch."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from boxexp import box, geometries
from boxexp.embeddings.model import GraphModel
from boxexp.geometries.lorentz import time_of
from boxexp.hyperbolic.ball import room
from boxexp.hyperbolic.cones import NEAR_ORIGIN
from boxexp.kernels import all_pairs
from boxexp.kernels.all_pairs import Formula
from boxexp.kernels.lanes import LANES
from boxexp.kernels.tiles import aligned_zeros, padded

# A function from children to their rows of scores, and an error. A score s is within error * (1 + |s|) of the model's.
RowScorer = tuple[Callable[[np.ndarray], np.ndarray], float]

_SOFT = (box.SoftVolume, box.BesselApproxVolume)


def _box_features(score: Any, boxes: box.BoxTensor, dim: int) -> tuple[Formula, list[np.ndarray]] | None:
    meet, volume = score.intersection, score.volume
    if type(meet) is box.HardIntersection and type(volume) is box.HardVolume:
        return Formula(all_pairs.HARD_BOXES, dim), [*boxes.zZ, volume(boxes)]
    if type(meet) not in (box.HardIntersection, box.GumbelIntersection) or type(volume) not in _SOFT:
        return None
    unit = volume.volume_temperature
    numbers = 1 / unit, getattr(volume, "shrinkage", 0), getattr(meet, "intersection_temperature", 0)
    return Formula(all_pairs.SOFT_BOXES, dim, *map(float, numbers)), [*boxes.zZ, volume(boxes) - dim * np.log(unit)]


def _features(model: GraphModel) -> tuple[Formula, list[np.ndarray]] | None:
    """What the kernel needs, if it has this score. A subclass may differ, so types must be exact."""
    score: Any = model.scorer
    space: Any = model.geometry
    x, dim = model.precise(np.arange(len(model.names))), space.dim
    match type(score), type(space):
        case geometries.LogContainment, geometries.Boxes:
            return _box_features(score, x, dim)
        case geometries.ConeSlack, geometries.Poincare:
            radius, size = score.cones.ball.radius, np.linalg.norm(x, axis=1, keepdims=True)
            shape = x / np.maximum(size, NEAR_ORIGIN * radius), size / radius, room(x / radius), score.cones.aperture(x)
            return Formula(all_pairs.CONES, dim, 1 / radius), [x, *shape]
        case geometries.NegativeEnergy, geometries.Order:
            return Formula(all_pairs.ORDER, dim), [x]
        case geometries.NegativeEnergy, geometries.Disks:
            return Formula(all_pairs.DISKS, dim), [*x]
        case geometries.NegativeEnergy, geometries.Euclidean:  # disks of no radius
            return Formula(all_pairs.DISKS, dim), [x, np.zeros(len(x))]
        case geometries.NegativeEnergy, geometries.Poincare:
            radius = space.ball.radius
            return Formula(all_pairs.BALL, dim, 2 * radius), [x, 1 / (radius * room(x / radius))]
        case geometries.NegativeEnergy, geometries.Lorentz:
            return Formula(all_pairs.BALL, dim, 2.0), [x / (1 + time_of(x)), (1 + time_of(x)) / 2]
    return None


def _by_kernel(formula: Formula, nodes: np.ndarray, count: int, children: np.ndarray) -> np.ndarray:
    scores = np.empty((len(children), nodes.shape[1]), np.float32)
    all_pairs.score_all(nodes, children.astype(np.int32), formula, scores)
    return scores[:, :count]


def _link_scorer(model: GraphModel, link: geometries.FermiDirac) -> RowScorer | None:
    """From the kernel for the distance d. An error of e (1 + d) in that is one of 2 e (d + d²) / temperature here."""
    if not (by_distance := kernel_scorer(replace(model, scorer=geometries.NegativeEnergy(model.geometry)))):
        return None
    distances, error = by_distance
    growth = max(3, (1 + 3 * abs(link.radius)) / link.temperature)  # as 2 d is at most 1 + d²
    return lambda children: link.of_distance(distances(children)), 1.1 * growth * error


def kernel_scorer(model: GraphModel) -> RowScorer | None:
    """None if the kernel lacks the model's score."""
    if type(model.scorer) is geometries.FermiDirac:
        return _link_scorer(model, model.scorer)
    if not (inputs := _features(model)):
        return None
    formula, features, count = inputs[0], np.column_stack(inputs[1]), len(model.names)
    nodes = aligned_zeros(features.shape[1], padded(count, LANES))
    nodes[:, :count] = features.T
    # Corners and points far from the origin have fewer digits left for their differences.
    reach = 1.0 if formula.kind == all_pairs.HARD_BOXES else float(np.abs(features).max()) * max(formula.scale, 1)
    return partial(_by_kernel, formula, nodes, count), 1e-4 + 1e-6 * reach
