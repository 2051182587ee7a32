"""The fused engine: `GraphModel.loss`, its gradient and Adam's step, in compiled kernels on the CPU."""

import math
from functools import partial
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn

from boxexp import box
from boxexp.box.regularizers import LOG_VOLUME_CEILING
from boxexp.data.sampling import Batch
from boxexp.encoders import ShallowEncoder
from boxexp.geometries import Boxes, Euclidean, Poincare
from boxexp.kernels import boxes, points, rows
from boxexp.kernels.lanes import BLOCK
from boxexp.kernels.tiles import aligned_zeros, padded
from boxexp.objectives import Containment, HCone, Link, UHCone
from boxexp.tasks.model import GraphModel
from boxexp.tasks.optimizers import LazyAdam, corrected

_KNOWN = {
    *(ShallowEncoder, Boxes, Poincare, Euclidean, Containment, Link, HCone, UHCone, LazyAdam, torch.optim.Adam),
    *(box.MinDeltaBoxTensor, box.HardIntersection, box.GumbelIntersection, box.SoftVolume, box.BesselApproxVolume),
    box.VolumeBoxRegularizer,
}


def _sample_box(geometry: Boxes) -> Any:
    return geometry.parameterization(np.zeros((2, geometry.dim)))


def obstacle(model: GraphModel, optimizer: torch.optim.Optimizer) -> str | None:
    """Why the kernels cannot train this model, if they cannot. A subclass may differ, so types must be exact."""
    parts: list[Any] = [model.encoder, model.geometry, model.objective, optimizer]
    if isinstance(model.geometry, Boxes):
        parts.append(_sample_box(model.geometry))
    if isinstance(model.objective, Containment):
        parts += [model.objective.score.intersection, model.objective.score.volume]
    if model.penalty:
        parts.append(model.penalty.regularizer)
    for part in parts:
        if type(part) not in _KNOWN:
            return f"it has no kernel for {type(part).__name__}"
    if any(optimizer.defaults.get(option) for option in ("weight_decay", "amsgrad", "maximize")):
        return "its Adam has only lr, betas and eps"
    if model.penalty and model.penalty.lazy and not isinstance(optimizer, LazyAdam):
        return "a lazy regulariser needs optimizer=lazy_adam"
    return None


class FusedEngine(nn.Module):
    """Trains a padded copy of the encoder's table. Its state is in buffers, so checkpoints carry it."""

    def __init__(self, model: GraphModel, optimizer: torch.optim.Optimizer, most_pairs: int) -> None:
        super().__init__()
        self._adam = optimizer.defaults
        self._every_row = not isinstance(optimizer, LazyAdam) or bool(model.penalty and not model.penalty.lazy)
        self._width, stride = model.geometry.width, padded(model.geometry.width, BLOCK)
        self._table, self._moments = aligned_zeros(model.nodes, stride), aligned_zeros(model.nodes, 2 * stride)
        self._marks = np.zeros((model.nodes, 2), np.int32)
        for name in ("table", "moments", "marks"):
            self.register_buffer(name, torch.from_numpy(getattr(self, f"_{name}")))
        self.vectors().copy_(model.vectors().detach())

        self._parts = numba.get_num_threads()
        self._losses, self._gradients = aligned_zeros(1, most_pairs), aligned_zeros(2 * most_pairs, stride)
        room = model.nodes if self._every_row else min(model.nodes, 2 * most_pairs)
        self.touched = rows.Touched.empty(self._parts, room + 1, stride)
        self._levels = model.levels.numpy()
        self._settings = partial(_settings, model)
        self.read_settings()
        self._penalty = _penalty_settings(model)

    def read_settings(self) -> None:
        """Those of the objective, which may change from epoch to epoch."""
        self._terms = {warming_up: self._settings(warming_up) for warming_up in (False, True)}

    def vectors(self) -> Tensor:
        return torch.from_numpy(self._table)[:, : self._width]

    def loss(self, batch: Batch, step: int, warming_up: bool) -> float:
        """The loss of a batch. Its gradient is left in `touched`."""
        pairs, terms = batch.labels.shape[1], self._terms[warming_up]
        results = 1 / np.count_nonzero(batch.labels != 0), self._losses, self._gradients, self._parts
        if isinstance(terms, boxes.Containment):
            boxes.containment(self._table, *batch, terms, *results)
        else:
            points.pair_losses(self._table, *batch, self._levels, *terms, *results)
        rows.collect(*batch, self._gradients, self._marks, step, self._every_row, self.touched)
        penalty = boxes.volume_penalty(self._table, self.touched, self._penalty) if self._penalty else 0.0
        return float(self._losses[0, :pairs].sum()) + penalty

    def update(self, step: int, lr_factor: float) -> None:
        betas = self._adam["betas"]
        rate, eps = corrected(lr_factor * self._adam["lr"], betas, self._adam["eps"], step)
        rows.adam(self._table, self._moments, self.touched, rows.Adam(*_floats(rate, *betas, eps)))


def _floats(*numbers: float) -> list[float]:
    """A whole number in a config would make Numba compile a second kernel."""
    return [float(number) for number in numbers]


def _settings(model: GraphModel, warming_up: bool) -> Any:
    geometry: Any = model.geometry
    link, cone = points.Link(), points.Cone()
    for term in model.terms(warming_up):
        if isinstance(term, Containment):
            intersection, volume = term.score.intersection, term.score.volume
            assert isinstance(volume, box.SoftVolume)
            beta, shrinkage = getattr(intersection, "intersection_temperature", 0), getattr(volume, "shrinkage", 0)
            shape = _sample_box(geometry).beta, beta, volume.volume_temperature, shrinkage
            weights = term.negative_weight, term.negative_cap, term.stiffness, term.parent_pull
            return boxes.Containment(geometry.dim, *_floats(*shape, *weights))
        if isinstance(term, Link):
            link = points.Link(*_floats(term.weight, term.score.radius, term.score.temperature, term.negative_weight))
        else:
            assert isinstance(term, HCone | UHCone)
            loss, level_margin = term.loss, term.loss.level_margin if isinstance(term, UHCone) else -1
            cone = points.Cone(*_floats(term.weight, loss.cones.K, loss.margin, loss.negative_weight, level_margin))
    if isinstance(geometry, Poincare):
        return points.Space(geometry.dim, math.sqrt(geometry.curvature), 1 - geometry.margin), link, cone
    return points.Space(geometry.dim, 0.0, 0.0), link, cone


def _penalty_settings(model: GraphModel) -> boxes.VolumePenalty | None:
    if not model.penalty:
        return None
    geometry, regularizer = model.geometry, model.penalty.regularizer
    assert isinstance(geometry, Boxes)
    assert isinstance(regularizer, box.VolumeBoxRegularizer)
    temperature, weight = regularizer.volume_temperature, regularizer.weight_of_one(model.nodes)
    log_unit = geometry.dim * math.log(regularizer.unit_side / temperature)
    numbers = _sample_box(geometry).beta, temperature, log_unit, LOG_VOLUME_CEILING, regularizer.threshold, weight
    return boxes.VolumePenalty(geometry.dim, *_floats(*numbers))
