"""The fused engine: `GraphNetwork.loss`, its gradient and Adam's step, in compiled kernels on the CPU."""

import math
from dataclasses import is_dataclass
from typing import Any

import numba
import numpy as np
import torch

from boxexp import box
from boxexp.box.regularizers import LOG_VOLUME_CEILING
from boxexp.encoders import GraphEncoder, ShallowEncoder
from boxexp.geometries import Boxes, Euclidean, LogContainment, Poincare
from boxexp.geometries.learned import learned_numbers
from boxexp.kernels import box_losses, point_losses, rows
from boxexp.kernels.lanes import BLOCK
from boxexp.kernels.tiles import aligned_zeros, padded
from boxexp.objectives import Containment, HCone, Link, UHCone
from boxexp.tasks.graph.engines.propagation import Propagation
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.tasks.graph.sampler import Batch
from boxexp.training.optimizers import MOMENTS, LazyAdam, corrected

_HAVE_KERNELS = {
    *(ShallowEncoder, GraphEncoder, Boxes, Poincare, Euclidean, Containment, Link, HCone, UHCone, *MOMENTS),
    *(box.MinDeltaBoxTensor, box.HardIntersection, box.GumbelIntersection, box.SoftVolume, box.BesselApproxVolume),
    box.VolumeBoxRegularizer,
}


def missing_kernel(parts: list[Any]) -> str | None:
    """A subclass may differ, so types must be exact."""
    for part in parts:
        if type(part) not in _HAVE_KERNELS:
            return f"it has no kernel for {type(part).__name__}"
        if is_dataclass(part) and learned_numbers(part):
            return f"it has no kernel for the learned numbers of {type(part).__name__}"
    return None


def box_parts(network: GraphNetwork) -> list[Any]:
    geometry = network.geometry
    return [geometry, geometry.parameterization(np.zeros((2, 1)))] if isinstance(geometry, Boxes) else [geometry]


def set_kernel_threads(count: int) -> int:
    """Gives the count that the kernels had before."""
    threads = torch.get_num_threads()
    before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    torch.set_num_threads(threads)  # Numba's first call sets the OpenMP count, which torch shares, to every core
    return before


class FusedEngine:
    """Works in place on the encoder's table and the optimiser's moments, so either engine can resume a checkpoint."""

    name = "fused"

    def __init__(self, network: GraphNetwork, optimizer: torch.optim.Optimizer) -> None:
        self._network, self._optimizer, self._penalty = network, optimizer, _penalty_settings(network)
        self._every_row = not isinstance(optimizer, LazyAdam) or network.penalizes_every_row
        set_kernel_threads(torch.get_num_threads())  # the benchmarks use an engine with no module to do it
        self._parts = numba.get_num_threads()
        self._stride, self._most_pairs = padded(network.geometry.width, BLOCK), 0

    def adopt_state(self) -> None:
        """Moves those tensors into the padded arrays that the kernels need, and leaves views in their place."""
        network, stride = self._network, self._stride
        self._weights, self._moments = aligned_zeros(network.nodes, stride), aligned_zeros(network.nodes, 2 * stride)
        encoder = network.encoder
        self._propagation = Propagation(encoder, stride, self._parts) if isinstance(encoder, GraphEncoder) else None
        self._table = self._propagation.vectors if self._propagation else self._weights  # what the losses read
        self._marks = np.zeros((network.nodes, 2), np.int32)
        table, width = next(network.encoder.parameters()), network.geometry.width
        table.data = torch.from_numpy(self._weights)[:, :width].copy_(table.data)
        network.last_paid = torch.from_numpy(self._marks)[:, 0].copy_(network.last_paid)
        self._state = self._optimizer.state[table]
        self._state.setdefault("step", 0 if isinstance(self._optimizer, LazyAdam) else torch.tensor(0.0))
        for key, half in zip(MOMENTS[type(self._optimizer)], torch.from_numpy(self._moments).chunk(2, 1), strict=True):
            self._state[key] = half[:, :width].copy_(self._state.get(key, 0))

    def read_settings(self, warming_up: bool) -> None:
        """Those of the objective, which may change from epoch to epoch."""
        self._terms, objective = _settings(self._network, warming_up), self._network.objective
        has_levels = isinstance(objective, UHCone) and not warming_up
        self._levels = np.asarray(objective.levels) if has_levels else np.zeros(self._network.nodes, np.float32)

    def loss(self, batch: Batch, step: int) -> float:
        """The loss of a batch at a step, counted from 1. It leaves the encoder's `gradient`."""
        if (pairs := batch.labels.shape[1]) > self._most_pairs:
            self._losses, self._gradients = aligned_zeros(1, pairs), aligned_zeros(2 * pairs, self._stride)
            room = len(self._table) if self._every_row else min(len(self._table), 2 * pairs)
            self.touched, self._most_pairs = rows.Touched.empty(self._parts, room + 1, self._stride), pairs
        if self._propagation:
            self._propagation.forward(self._weights)
            if (offset := self._network.offset) is not None:
                self._table[:, : offset.shape[1]] += offset.numpy()
        loss = self.pair_loss(batch)
        rows.collect(*batch, self._gradients, self._marks, step, self._every_row, self.touched)
        loss += self.penalty_loss()
        self.gradient = self._propagation.backward(self.touched) if self._propagation else self.touched
        return loss

    def pair_loss(self, batch: Batch) -> float:
        """Leaves its gradient at all the children, then at all the parents, in `_gradients`."""
        results = 1 / np.count_nonzero(batch.labels != 0), self._losses, self._gradients, self._parts
        if isinstance(self._terms, box_losses.Containment):
            box_losses.containment(self._table, *batch, self._terms, *results)
        else:
            point_losses.pair_losses(self._table, *batch, self._levels, *self._terms, *results)
        return float(self._losses[0, : batch.labels.shape[1]].sum())

    def penalty_loss(self) -> float:
        """Adds its gradient to `touched`."""
        return box_losses.volume_penalty(self._table, self.touched, self._penalty) if self._penalty else 0.0

    def step(self, batch: Batch, step: int) -> float:
        """Trains on a batch, at the optimiser's present learning rate. Gives its loss."""
        loss, [adam] = self.loss(batch, step), self._optimizer.param_groups
        self._state["step"] += 1
        rate, eps = corrected(adam["lr"], adam["betas"], adam["eps"], int(self._state["step"]))
        rows.adam(self._weights, self._moments, self.gradient, rows.Adam(*_floats(rate, *adam["betas"], eps)))
        return loss


def _beta(geometry: Any) -> float:
    return geometry.parameterization(np.zeros((2, 1))).beta


def _floats(*numbers: float) -> list[float]:
    """A whole number in a config would make Numba compile a second kernel."""
    return [float(number) for number in numbers]


def _settings(network: GraphNetwork, warming_up: bool) -> Any:
    geometry: Any = network.geometry
    link, cone = point_losses.Link(), point_losses.Cone()
    for term in network.terms(warming_up):
        if isinstance(term, Containment):
            assert isinstance(term.score, LogContainment)
            intersection, volume = term.score.intersection, term.score.volume
            assert isinstance(volume, box.SoftVolume)
            beta, shrinkage = getattr(intersection, "intersection_temperature", 0), getattr(volume, "shrinkage", 0)
            shape = _beta(geometry), beta, volume.volume_temperature, shrinkage
            weights = term.negative_weight, term.negative_cap, term.stiffness, term.parent_pull
            return box_losses.Containment(geometry.dim, *_floats(*shape, *weights))
        if isinstance(term, Link):
            link = point_losses.Link(
                *_floats(term.weight, term.score.radius, term.score.temperature, term.negative_weight)
            )
        else:
            assert isinstance(term, HCone | UHCone)
            loss, level_margin = term.loss, term.loss.level_margin if isinstance(term, UHCone) else -1
            cone = point_losses.Cone(
                *_floats(term.weight, loss.cones.K, loss.margin, loss.negative_weight, level_margin)
            )
    if isinstance(geometry, Poincare):
        return point_losses.Space(geometry.dim, math.sqrt(geometry.curvature), 1 - geometry.margin), link, cone
    return point_losses.Space(geometry.dim, 0.0, 0.0), link, cone


def _penalty_settings(network: GraphNetwork) -> box_losses.VolumePenalty | None:
    if not network.regularizer or missing_kernel([*box_parts(network), network.regularizer]):
        return None
    geometry, regularizer = network.geometry, network.regularizer
    assert isinstance(geometry, Boxes)
    assert isinstance(regularizer, box.VolumeBoxRegularizer)
    temperature, weight = regularizer.volume_temperature, regularizer.weight_of_one(network.nodes)
    log_unit = geometry.dim * math.log(regularizer.unit_side / temperature)
    numbers = _beta(geometry), temperature, log_unit, LOG_VOLUME_CEILING, regularizer.threshold, weight
    return box_losses.VolumePenalty(geometry.dim, *_floats(*numbers))
