"""The link loss and the cone loss of points, with their gradients.

A row is a Euclidean point, or a vector tangent to the Poincaré ball at its origin. The work is done
in the unit ball, on a few scalars of each pair (x, y), and the gradient at either end is a combination
of x and y - x. `boxexp.objectives` is the specification.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from boxexp.kernels.functions import angle_of, exp_and_expm1, log1p, softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import (
    LANES,
    Lanes,
    flush_subnormals,
    load,
    maximum,
    minimum,
    restore_arithmetic,
    spread,
    sqrt,
    store,
    where,
)
from boxexp.kernels.tiles import TILE, Floats, Nodes, gather, new_tile, scatter, share

_TINY = 1e-12


class Space(NamedTuple):
    dim: int
    root_curvature: float  # 0 for Euclidean space
    edge: float  # the largest norm in the unit ball


class Link(NamedTuple):
    weight: float = 0.0
    radius: float = 0.0
    temperature: float = 1.0
    negative_weight: float = 0.0


class Cone(NamedTuple):
    weight: float = 0.0
    K: float = 0.0
    margin: float = 0.0
    negative_weight: float = 0.0
    level_margin: float = -1.0  # negative if the pairs come with their directions


@inline
def _dot(a: Floats, b: Floats, column: int, dim: int) -> Lanes:
    total = spread(0)
    for k in range(dim):
        total += load(a, k, column) * load(b, k, column)
    return total


@inline
def _to_ball(tile: Floats, column: int, space: Space) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The exponential map, in place. Gives |x|, 1 - |x|², and the map's stretch across and along x."""
    size = maximum(_TINY, space.root_curvature * sqrt(_dot(tile, tile, column, space.dim)))
    decay, decay_minus_1 = exp_and_expm1(-2 * size)
    norm = -decay_minus_1 / (1 + decay)
    capped = norm > space.edge
    room = where(capped, 1 - space.edge**2, 4 * decay / ((1 + decay) * (1 + decay)))
    norm = minimum(space.edge, norm)
    across = space.root_curvature * norm / size
    for k in range(space.dim):
        store(tile, k, column, across * load(tile, k, column))
    return norm, room, across, where(capped, 0, space.root_curvature * room)


@inline
def _fermi_dirac(square: Lanes, label: Lanes, s: Link) -> tuple[Lanes, Lanes]:
    """The loss at a squared distance, and its slope."""
    weight = s.weight * where(label < 0, s.negative_weight, label)
    loss, slope = softplus(label * (square - s.radius) * (1 / s.temperature))
    return weight * loss, weight * label * where(slope < _TINY, 0, slope) * (1 / s.temperature)


@inline
def _ball_link(
    gap: Lanes, room_x: Lanes, room_y: Lanes, label: Lanes, space: Space, s: Link
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The loss, and its slopes in gap = |y - x|², in |x|² and in |y|²."""
    scale, per_room = 4 / space.root_curvature**2, 1 / (room_x * room_y)
    square = gap * per_room
    sinh, cosh = maximum(_TINY, sqrt(square)), sqrt(1 + square)
    half = log1p(sinh + square / (1 + cosh))
    loss, slope = _fermi_dirac(scale * half * half, label, s)
    slope *= scale * half / (sinh * cosh) * per_room
    return loss, slope, slope * gap / room_x, slope * gap / room_y


@inline
def _cone(
    norm: Lanes, room: Lanes, forward: Lanes, sideways: Lanes, gap: Lanes, label: Lanes, s: Cone
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """The loss, and its slopes in the parent's norm, the step's two parts, and gap = |step|²."""
    along, across = room * forward - gap * norm, room * sideways
    square = along * along + across * across
    apart = square > 1e-30
    sine = s.K * room / norm
    cosine = sqrt(maximum(0, 1 - sine * sine))
    energy = angle_of(across, where(apart, along, 1)) - angle_of(sine, cosine)

    weight = s.weight * where(label < 0, s.negative_weight, label)
    loss = weight * where(label > 0, maximum(0, energy), maximum(0, s.margin - maximum(0, energy)))
    slope = weight * where(energy > 0, where(label > 0, 1, where(energy < s.margin, -1, 0)), 0)
    per_square = where(apart, slope / square, 0)
    by_along, by_across = -across * per_square, along * per_square
    narrowing = where(cosine > 0, slope * s.K * (2 - room) / (norm * norm * cosine), 0)
    by_norm = narrowing - by_along * gap - 2 * norm * (by_along * forward + by_across * sideways)
    return loss, by_norm, by_along * room, by_across * room, -by_along * norm


@inline
def _euclidean_column(x: Floats, y: Floats, column: int, label: Lanes, space: Space, link: Link) -> Lanes:
    for k in range(space.dim):
        store(y, k, column, load(y, k, column) - load(x, k, column))
    loss, slope = _fermi_dirac(_dot(y, y, column, space.dim), label, link)
    for k in range(space.dim):
        gradient = 2 * slope * load(y, k, column)
        store(x, k, column, -gradient)
        store(y, k, column, gradient)
    return loss


@inline
def _pull_back(
    points: Floats, gradients: Floats, column: int, dim: int, norm: Lanes, across: Lanes, along: Lanes
) -> None:
    """Replaces points by the gradients at their tangent vectors."""
    radial = (along - across) * _dot(points, gradients, column, dim) / (norm * norm)
    for k in range(dim):
        store(points, k, column, across * load(gradients, k, column) + radial * load(points, k, column))


@inline
def _ball_column(
    x: Floats, y: Floats, step: Floats, side: Floats, column: int, label: Lanes, acts: Lanes,
    space: Space, link: Link, cone: Cone,
) -> Lanes:  # fmt: skip
    """x is the parent and y the child. Both are replaced by their gradients."""
    dim = space.dim
    norm, room_x, across_x, along_x = _to_ball(x, column, space)
    norm_y, room_y, across_y, along_y = _to_ball(y, column, space)
    for k in range(dim):
        store(step, k, column, load(y, k, column) - load(x, k, column))
    gap, zero = _dot(step, step, column, dim), spread(0)

    # Each gradient is a sum of x, y, the step, and the step's part across the axis.
    loss, by_gap, by_x, by_y = zero, zero, zero, zero
    if link.weight:
        loss, by_gap, by_x, by_y = _ball_link(gap, room_x, room_y, label, space, link)
    x_of_x, side_of_x, x_of_y, side_of_y = 2 * by_x, zero, zero, zero
    if cone.weight:
        reach = maximum(1e-6, norm)
        forward = _dot(step, x, column, dim) / reach
        for k in range(dim):
            store(side, k, column, load(step, k, column) - forward / reach * load(x, k, column))
        sideways = sqrt(_dot(side, side, column, dim))
        extra, by_norm, by_forward, by_sideways, by_gap_too = _cone(
            reach, room_x, forward, sideways, gap, label * acts, cone
        )
        loss, by_gap = loss + extra, by_gap + by_gap_too
        x_of_y, side_of_y = by_forward / reach, where(sideways > 0, by_sideways / sideways, 0)
        x_of_x += by_norm / reach - x_of_y
        side_of_x = (by_forward - side_of_y * forward) / reach - side_of_y
    for k in range(dim):
        at_x, pull, aside = load(x, k, column), 2 * by_gap * load(step, k, column), load(side, k, column)
        store(step, k, column, x_of_x * at_x + side_of_x * aside - pull)
        store(side, k, column, x_of_y * at_x + side_of_y * aside + pull + 2 * by_y * load(y, k, column))
    _pull_back(x, step, column, dim, norm, across_x, along_x)
    _pull_back(y, side, column, dim, norm_y, across_y, along_y)
    return loss


@kernel
def _pair_losses(
    table: Floats, ends: Nodes, labels: Floats, levels: Floats, space: Space, link: Link, cone: Cone,
    weight: float, losses: Floats, gradients: Floats, part: int, parts: int,
) -> None:  # fmt: skip
    x, y, step, side = new_tile(table), new_tile(table), new_tile(table), new_tile(table)
    children, parents, pairs, acts = ends[0], ends[1], ends.shape[1], np.ones((1, TILE), np.float32)
    link = Link(weight * link.weight, link.radius, link.temperature, link.negative_weight)
    cone = Cone(weight * cone.weight, cone.K, cone.margin, cone.negative_weight, cone.level_margin)
    arithmetic = flush_subnormals()
    for first in share(pairs, part, parts):
        for i in range(first, first + TILE if cone.level_margin >= 0 else first):
            child, parent = children[i], parents[i]
            drop = levels[child] - levels[parent]
            children[i], parents[i] = (parent, child) if drop < 0 else (child, parent)
            acts[0, i - first] = abs(drop) > np.float32(cone.level_margin)
        gather(table, parents, first, x)
        gather(table, children, first, y)
        for column in range(0, TILE, LANES):
            label = load(labels, 0, first + column)
            if space.root_curvature:
                loss = _ball_column(x, y, step, side, column, label, load(acts, 0, column), space, link, cone)
            else:
                loss = _euclidean_column(x, y, column, label, space, link)
            store(losses, 0, first + column, loss)
        scatter(y, gradients, first)
        scatter(x, gradients, pairs + first)
    restore_arithmetic(arithmetic)


@kernel(parallel=True)
def pair_losses(
    table: Floats, ends: Nodes, labels: Floats, levels: Floats, space: Space, link: Link, cone: Cone,
    weight: float, losses: Floats, gradients: Floats, parts: int,
) -> None:  # fmt: skip
    """Writes `weight` times each pair's loss, and its gradient at all the children, then all the parents.

    If the cone term has a level margin, each pair of `ends` is first put in the order of its `levels`.
    """
    for part in prange(parts):
        _pair_losses(table, ends, labels, levels, space, link, cone, weight, losses, gradients, np.int64(part), parts)
