"""The built-in scores of some children against every node, to float32 accuracy.

`nodes` has a column for each node, padded to whole lanes, and a row for each of its features.
`boxexp.geometries` is the specification.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from boxexp.kernels.functions import angle_of, log, log1p, softplus, split_softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import LANES, Lanes, absolute, load, maximum, minimum, spread, sqrt, store, where
from boxexp.kernels.tiles import Floats, Nodes

SOFT_BOXES, HARD_BOXES, CONES, ORDER, DISKS, BALL = range(6)
_PARENTS = 2048  # at a time, so that they stay in the cache for all the children


class Formula(NamedTuple):
    kind: int
    dim: int
    scale: float = 1.0  # of the sides, for boxes; of the points, for cones; of the distance, in the ball
    shrinkage: float = 0.0
    temperature: float = 0.0  # of the intersection


@inline
def _boxes(nodes: Floats, child: int, column: int, f: Formula) -> Lanes:
    """Features: z, Z, and the log volume. The logs of four sides are taken at once."""
    total, product = spread(-nodes[2 * f.dim, child]), spread(1)
    for k in range(f.dim):
        z, Z = load(nodes, k, column), load(nodes, f.dim + k, column)
        z_child, Z_child = nodes[k, child], nodes[f.dim + k, child]
        side = minimum(Z_child, Z) - maximum(z_child, z)
        if f.kind == HARD_BOXES:
            total += log(maximum(1e-13, side))
            continue
        if f.temperature:
            cold = np.float32(-1 / f.temperature)
            side -= f.temperature * (
                softplus(absolute(z - z_child) * cold)[0] + softplus(absolute(Z - Z_child) * cold)[0]
            )
        linear, factor, _ = split_softplus((side - f.shrinkage) * f.scale)
        total, product = total + linear, product * factor
        if k % 4 == 3:
            total, product = total + log(product), spread(1)
    return minimum(0, total + log(product))


@inline
def _square_distance(nodes: Floats, child: int, column: int, dim: int) -> Lanes:
    total = spread(0)
    for k in range(dim):
        step = load(nodes, k, column) - nodes[k, child]
        total += step * step
    return total


@inline
def _cones(nodes: Floats, child: int, column: int, f: Formula) -> Lanes:
    """Features: the point, its axis, and in the unit ball its norm, 1 - norm² and its aperture."""
    forward, sideways, dim = spread(0), spread(0), f.dim
    for k in range(dim):
        forward += (nodes[k, child] - load(nodes, k, column)) * load(nodes, dim + k, column)
    for k in range(dim):
        aside = nodes[k, child] - load(nodes, k, column) - forward * load(nodes, dim + k, column)
        sideways += aside * aside
    norm, room = load(nodes, 2 * dim, column), load(nodes, 2 * dim + 1, column)
    along = room * forward - _square_distance(nodes, child, column, dim) * f.scale * norm
    across = room * sqrt(sideways)
    return load(nodes, 2 * dim + 2, column) - angle_of(across, where(along * along + across * across > 1e-30, along, 1))


@inline
def _score(nodes: Floats, child: int, column: int, f: Formula) -> Lanes:
    if f.kind <= HARD_BOXES:
        return _boxes(nodes, child, column, f)
    if f.kind == CONES:
        return _cones(nodes, child, column, f)
    if f.kind == ORDER:
        total = spread(0)
        for k in range(f.dim):
            excess = maximum(0, load(nodes, k, column) - nodes[k, child])
            total -= excess * excess
        return total
    square, own, theirs = _square_distance(nodes, child, column, f.dim), nodes[f.dim, child], load(nodes, f.dim, column)
    if f.kind == DISKS:  # the last feature is the radius
        return theirs - own - sqrt(square)
    square = square * own * theirs  # in the ball it is the inverse of the radius times 1 - norm²
    return -f.scale * log1p(sqrt(square) + square / (1 + sqrt(1 + square)))


@kernel
def _score_parents(nodes: Floats, children: Nodes, first: int, formula: Formula, scores: Floats) -> None:
    for row in range(len(children)):
        for column in range(first, min(first + _PARENTS, nodes.shape[1]), LANES):
            store(scores, row, column, _score(nodes, children[row], column, formula))


@kernel(parallel=True)
def score_all(nodes: Floats, children: Nodes, formula: Formula, scores: Floats) -> None:
    """Writes the score of each child under each node to `scores`, which has a row for each child."""
    for block in prange((nodes.shape[1] + _PARENTS - 1) // _PARENTS):
        _score_parents(nodes, children, np.int64(block) * _PARENTS, formula, scores)
