"""The containment loss and the volume penalty of min-delta boxes, with their gradients.

A row holds z and then the parameters of the sides. `boxexp.objectives` is the specification.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from boxexp.kernels.functions import exp, exp_and_expm1, log, softplus, split_softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import BLOCK, LANES, Lanes, absolute, load, load_block, maximum, minimum, spread, store, where
from boxexp.kernels.rows import Touched
from boxexp.kernels.tiles import TILE, Floats, Nodes, gather, new_tile, scatter, share

_NEGLIGIBLE = 1e-20


class Containment(NamedTuple):
    dim: int
    beta: float  # of the softplus that makes a side
    intersection_temperature: float  # 0 for the hard intersection
    volume_temperature: float
    shrinkage: float  # 0 for the soft volume
    negative_weight: float
    negative_cap: float
    stiffness: float
    parent_pull: float


class VolumePenalty(NamedTuple):
    dim: int
    beta: float
    volume_temperature: float
    log_unit: float  # the log of the volume that counts as 1, with sides in units of the temperature
    log_ceiling: float
    threshold: float
    weight: float


@inline
def _larger(a: Lanes, b: Lanes, temperature: float) -> tuple[Lanes, Lanes]:
    """The hard or smooth maximum, and its slope in `a`."""
    if temperature == 0:
        return maximum(a, b), where(a > b, 1, where(a < b, 0, 0.5))
    excess, lesser = softplus(absolute(a - b) * (-1 / temperature))
    return maximum(a, b) + temperature * excess, where(a > b, 1 - lesser, lesser)


@inline
def _to_sides(tile: Floats, slopes: Floats, dim: int, beta: float) -> None:
    """Replaces the parameters of the sides by the sides, and keeps their slopes."""
    for k in range(dim, 2 * dim):
        for column in range(0, TILE, LANES):
            side, slope = softplus(beta * load(tile, k, column))
            store(tile, k, column, side * (1 / beta))
            store(slopes, k, column, slope)


@inline
def _add_dimension(
    child: Floats, parent: Floats, child_slopes: Floats, parent_slopes: Floats, k: int, column: int, s: Containment
) -> Lanes:  # fmt: skip
    """One dimension's term of log P. Its gradient is left in the tiles of slopes."""
    side, cold = s.dim + k, 1 / s.volume_temperature
    z_child, z_parent = load(child, k, column), load(parent, k, column)
    Z_child, Z_parent = z_child + load(child, side, column), z_parent + load(parent, side, column)
    z, z_from_child = _larger(z_child, z_parent, s.intersection_temperature)
    minus_Z, Z_from_child = _larger(-Z_child, -Z_parent, s.intersection_temperature)
    shared_log, shared, shared_slope = split_softplus((-minus_Z - z - s.shrinkage) * cold)
    own_log, own, own_slope = split_softplus((Z_child - z_child - s.shrinkage) * cold)

    shift = shared_slope * (Z_from_child - z_from_child)
    store(child_slopes, k, column, shift)
    store(parent_slopes, k, column, -shift)
    child_growth, parent_growth = shared_slope * Z_from_child - own_slope, shared_slope * (1 - Z_from_child)
    store(child_slopes, side, column, load(child_slopes, side, column) * child_growth)
    store(parent_slopes, side, column, load(parent_slopes, side, column) * parent_growth)
    return shared_log - own_log + log(shared / own)


@inline
def _cross_entropy(log_p: Lanes, label: Lanes, s: Containment) -> tuple[Lanes, Lanes]:
    """The loss, and its slope in log P."""
    p, p_minus_1 = exp_and_expm1(log_p)
    room = s.negative_cap - p_minus_1
    loss = where(
        label > 0, log_p * (s.stiffness / 2 * log_p - 1), -s.negative_weight * log(room * (1 / (1 + s.negative_cap)))
    )
    slope = where(label > 0, s.stiffness * log_p - 1, s.negative_weight * where(p < _NEGLIGIBLE, 0, p) / room)
    return loss * absolute(label), slope * absolute(label)


@kernel
def _containment(
    table: Floats, ends: Nodes, labels: Floats, s: Containment, weight: float,
    losses: Floats, gradients: Floats, part: int, parts: int,
) -> None:  # fmt: skip
    child, parent, child_slopes, parent_slopes = new_tile(table), new_tile(table), new_tile(table), new_tile(table)
    children, parents, pairs = ends[0], ends[1], ends.shape[1]
    for first in share(pairs, part, parts):
        gather(table, children, first, child)
        gather(table, parents, first, parent)
        _to_sides(child, child_slopes, s.dim, s.beta)
        _to_sides(parent, parent_slopes, s.dim, s.beta)
        for column in range(0, TILE, LANES):
            log_p = spread(0)
            for k in range(s.dim):
                log_p += _add_dimension(child, parent, child_slopes, parent_slopes, k, column, s)
            label = load(labels, 0, first + column)
            loss, slope = _cross_entropy(minimum(0, log_p), label, s)
            store(losses, 0, first + column, weight * loss)
            slope *= weight / s.volume_temperature
            at_parent = slope * where(label > 0, s.parent_pull, 1)
            for k in range(2 * s.dim):
                store(child_slopes, k, column, slope * load(child_slopes, k, column))
                store(parent_slopes, k, column, at_parent * load(parent_slopes, k, column))
        scatter(child_slopes, gradients, first)
        scatter(parent_slopes, gradients, pairs + first)


@kernel(parallel=True)
def containment(
    table: Floats, ends: Nodes, labels: Floats, settings: Containment, weight: float,
    losses: Floats, gradients: Floats, parts: int,
) -> None:  # fmt: skip
    """Writes `weight` times each pair's loss, and its gradient at all the children, then all the parents."""
    for part in prange(parts):
        _containment(table, ends, labels, settings, weight, losses, gradients, np.int64(part), parts)


@kernel
def _volume_penalty(table: Floats, rows: Nodes, waited: Floats, count: int, s: VolumePenalty, sums: Floats) -> float:
    boxes, slopes, cold = new_tile(table), new_tile(table), 1 / s.volume_temperature
    gradients, losses = np.empty((TILE, table.shape[1]), np.float32), np.empty((1, TILE), np.float32)
    total = 0.0
    for first in range(0, count, TILE):
        gather(table, rows, first, boxes)
        _to_sides(boxes, slopes, s.dim, s.beta)
        for column in range(0, TILE, LANES):
            log_volume = spread(-s.log_unit)
            for k in range(s.dim, 2 * s.dim):
                _, side, slope = split_softplus(load(boxes, k, column) * cold)
                store(slopes, k, column, load(slopes, k, column) * slope)
                log_volume += log(side)
            capped = minimum(s.log_ceiling, log_volume)
            growth, weight = exp(capped), s.weight * load(waited, 0, first + column)
            excess = growth * (1 + (log_volume - capped)) - s.threshold
            store(losses, 0, column, weight * maximum(0, excess))
            slope = where(excess < 0, 0, weight * growth * cold)
            for k in range(s.dim, 2 * s.dim):
                store(slopes, k, column, slope * load(slopes, k, column))
        scatter(slopes, gradients, 0)
        for i in range(min(TILE, count - first)):
            total += losses[0, i]
            for k in range(0, table.shape[1], BLOCK):
                store(sums, first + i, k, load_block(sums, first + i, k) + load_block(gradients, i, k))
    return total


@kernel(parallel=True)
def volume_penalty(table: Floats, touched: Touched, settings: VolumePenalty) -> float:
    """Adds to each touched row's gradient the penalty for the steps that it waited. Returns their total."""
    rows, waited, counts, sums = touched.rows, touched.waited, touched.counts, touched.sums
    total = 0.0
    for part in prange(len(counts)):
        total += _volume_penalty(table, rows[part], waited[part], counts[part], settings, sums[part])
    return total
