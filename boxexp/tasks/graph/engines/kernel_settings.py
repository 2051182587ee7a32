"""Which components the kernels have, and their settings in the form that the kernels take."""

import math
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from boxexp import box, objectives
from boxexp.arrays import Learned
from boxexp.box.regularizers import LOG_VOLUME_CEILING
from boxexp.box.volume import SHORTEST_SIDE
from boxexp.encoders import GraphEncoder, ShallowEncoder
from boxexp.geometries import Boxes, Euclidean, Geometry, LogContainment, Poincare
from boxexp.geometries.learned import learned_numbers, learned_settings
from boxexp.geometries.tboxes import REACH, TBoxContainment, TBoxes
from boxexp.kernels import box_penalties, box_tiles, point_losses, score_losses
from boxexp.kernels.box_scores import BoxScore
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.training.optimizers import MOMENTS

_PARAMETERIZATIONS = {
    box.MinDeltaBoxTensor: box_tiles.MIN_DELTA,
    box.SigmoidBoxTensor: box_tiles.SIGMOID,
    box.TanhBoxTensor: box_tiles.SIGMOID,
    box.BoxTensor: box_tiles.CORNERS,
    box.SortedBoxTensor: box_tiles.SORTED_CORNERS,
}
_SCORE_LOSSES: dict[type, int] = {
    objectives.Containment: score_losses.CONTAINMENT,
    objectives.Margin: score_losses.MARGIN,
    objectives.CrossEntropy: score_losses.CROSS_ENTROPY,
    objectives.Softmax: score_losses.SOFTMAX,
}
_MAY_LEARN = {LogContainment, box.GumbelIntersection, box.SoftVolume, box.BesselApproxVolume}  # their temperatures
_HAVE_KERNELS = {
    *(ShallowEncoder, GraphEncoder, *MOMENTS),
    *(Poincare, Euclidean, objectives.Link, objectives.HCone, objectives.UHCone),
    *(Boxes, TBoxes, TBoxContainment, *_PARAMETERIZATIONS, *_SCORE_LOSSES, *_MAY_LEARN),
    *(box.HardIntersection, box.Intersection, box.HardVolume, box.Volume),
    *(box.VolumeBoxRegularizer, box.L2SideBoxRegularizer),
}


def missing_kernel(parts: list[Any]) -> str | None:
    """A subclass may differ, so types must be exact."""
    for part in parts:
        if type(part) not in _HAVE_KERNELS:
            return f"it has no kernel for {type(part).__name__}"
        temperatures = learned_settings(part) if type(part) in _MAY_LEARN else {}
        if is_dataclass(part) and len(learned_numbers(part)) > len(temperatures):
            return f"it has no kernel for the learned numbers of {type(part).__name__}"
    return None


def missing_formula(network: GraphNetwork) -> str | None:
    """Why the loss must be computed in torch, if it must."""
    parts = [*_geometry_parts(network), *network.terms(False), *network.terms(True)]
    score = network.objective.score
    if type(network.objective) in _SCORE_LOSSES:
        parts += [score.intersection, score.volume, score] if isinstance(score, LogContainment) else [score]
    return missing_kernel([*parts, network.regularizer] if network.regularizer else parts)


def _geometry_parts(network: GraphNetwork) -> list[Any]:
    geometry = network.geometry
    return [geometry, geometry.parameterization(np.zeros((2, 1)))] if isinstance(geometry, Boxes) else [geometry]


def _floats(*numbers: Any) -> list[float]:
    """A whole number in a config would make Numba compile a second kernel."""
    return [float(number) for number in numbers]


def parameterization(network: GraphNetwork) -> box_tiles.Parameterization:
    geometry, tensor = _geometry_parts(network)
    slope = getattr(tensor, "beta", getattr(tensor, "_slope", 1))
    return box_tiles.Parameterization(_PARAMETERIZATIONS[type(tensor)], geometry.dim, float(slope))


def temperatures(network: GraphNetwork) -> list[float | Learned]:
    """Of the intersection, of the volume, and the one by which the volume shrinks a side. A hard one has 0."""
    score: Any = network.objective.score
    is_own = isinstance(score, TBoxContainment)
    meet, volume = (network.geometry, network.geometry) if is_own else (score.intersection, score.volume)
    names = (meet, "intersection_temperature"), (volume, "volume_temperature"), (volume, "intersection_temperature")
    return [getattr(part, name, 0) for part, name in names]


def box_score(network: GraphNetwork, present_temperatures: list[float], learns: bool) -> BoxScore:
    beta, temperature, shrinking = present_temperatures
    reach = REACH if isinstance(network.objective.score, TBoxContainment) else 0.0
    shortest_side = 0.0 if temperature else SHORTEST_SIDE
    return BoxScore(beta, temperature or 1.0, 2 * np.euler_gamma * shrinking, shortest_side, reach, learns or reach > 0)


def score_loss(objective: Any) -> score_losses.Loss:
    given = {name: getattr(objective, name, None) for name in score_losses.Loss._field_defaults}
    numbers = {name: float(value) for name, value in given.items() if value is not None}
    return score_losses.Loss(_SCORE_LOSSES[type(objective)], **numbers)


def loss_of_any_score(objective: objectives.Objective, geometry: Geometry) -> score_losses.Loss | None:
    """None unless a kernel gives the whole loss from the scores."""
    if type(objective) not in _SCORE_LOSSES:
        return None
    loss = score_loss(objective)  # whose pull is meant for corners, and would scale a whole row
    return loss if loss.parent_pull == 1 or type(geometry) is Boxes else None


def point_terms(network: GraphNetwork, warming_up: bool) -> tuple[Any, ...]:
    geometry: Any = network.geometry
    link, cone = point_losses.Link(), point_losses.Cone()
    for term in network.terms(warming_up):
        if isinstance(term, objectives.Link):
            numbers = term.weight, term.score.radius, term.score.temperature, term.negative_weight
            link = point_losses.Link(*_floats(*numbers))
        else:
            assert isinstance(term, objectives.HCone | objectives.UHCone)
            loss, level_margin = term.loss, term.loss.level_margin if isinstance(term, objectives.UHCone) else -1
            cone = point_losses.Cone(
                *_floats(term.weight, loss.cones.K, loss.margin, loss.negative_weight, level_margin)
            )
    if isinstance(geometry, Poincare):
        return point_losses.Space(geometry.dim, math.sqrt(geometry.curvature), 1 - geometry.margin), link, cone
    return point_losses.Space(geometry.dim, 0.0, 0.0), link, cone


def penalty(network: GraphNetwork) -> tuple[box_tiles.Parameterization, box_penalties.Penalty] | None:
    """None if there is no regulariser, or no kernel for it."""
    regularizer, dim = network.regularizer, network.geometry.dim
    if not regularizer or missing_kernel([*_geometry_parts(network), regularizer]):
        return None
    weight = float(regularizer.weight_of_one(network.nodes))
    if isinstance(regularizer, box.L2SideBoxRegularizer):
        kind = box_penalties.LOG_SIDES if regularizer.log_scale else box_penalties.SQUARED_SIDES
        weight /= dim if regularizer.reduction == "mean" else 1
        return parameterization(network), box_penalties.Penalty(kind, weight)
    assert isinstance(regularizer, box.VolumeBoxRegularizer)
    temperature = regularizer.volume_temperature
    numbers = (
        temperature,
        dim * math.log(regularizer.unit_side / temperature),
        LOG_VOLUME_CEILING,
        regularizer.threshold,
    )
    return parameterization(network), box_penalties.Penalty(box_penalties.VOLUME, weight, *_floats(*numbers))
