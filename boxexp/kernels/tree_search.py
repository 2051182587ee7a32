"""Finds the nodes under which a child scores at least some floor, to float32 accuracy, without scoring every pair.

Nodes that lie near each other form a tile of LANES, and a tile has a hull: a region under which any child scores at
least as well as under a node of the tile. The hulls form tiles in their turn. A search opens only the tiles whose hull
reaches the floor. `boxexp.geometries` is the specification of the scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxexp.kernels.functions import angle_of, log, log1p, softplus, split_softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import (
    LANES,
    Lanes,
    absolute,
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
from boxexp.kernels.tiles import Floats, Nodes

SOFT_BOXES, HARD_BOXES, T_BOXES, CONES, ORDER, DISKS, BALL = range(7)

Doubles = NDArray[np.float64]
Places = NDArray[np.int64]


class Formula(NamedTuple):
    kind: int
    dim: int
    scale: float = 1.0  # of the sides, for boxes; of the points, for cones; of the distance, in the ball
    shrinkage: float = 0.0
    temperature: float = 0.0  # of the intersection, or of a link
    link_radius: float = 0.0


class Tree(NamedTuple):
    """Level 0 has the nodes, and each further level has the hulls of the tiles of the one before."""

    features: Floats  # a row for each feature, and a column for each node or hull
    firsts: Places  # the first column of each level
    sizes: Places
    nodes: Nodes  # of each column of level 0
    columns: Nodes  # of each node


@inline
def _overlap(nodes: Floats, child: int, column: int, k: int, dim: int, temperature: Lanes, is_smooth: bool) -> Lanes:
    """A side of the intersection."""
    z, Z, z_child, Z_child = (
        load(nodes, k, column),
        load(nodes, dim + k, column),
        nodes[k, child],
        nodes[dim + k, child],
    )
    side = minimum(Z_child, Z) - maximum(z_child, z)
    if not is_smooth:
        return side
    cold = -1 / temperature
    return side - temperature * (softplus(absolute(z - z_child) * cold)[0] + softplus(absolute(Z - Z_child) * cold)[0])


@inline
def _boxes(nodes: Floats, child: int, column: int, f: Formula) -> Lanes:
    """Features: z, Z, and the log volume. The logs of four sides are taken at once."""
    total, product = spread(-nodes[2 * f.dim, child]), spread(1)
    for k in range(f.dim):
        side = _overlap(nodes, child, column, k, f.dim, spread(f.temperature), f.temperature > 0)
        if f.kind == HARD_BOXES:
            total += log(maximum(1e-13, side))
            continue
        linear, factor, _ = split_softplus((side - f.shrinkage) * f.scale)
        total, product = total + linear, product * factor
        if k % 4 == 3:
            total, product = total + log(product), spread(1)
    return minimum(0, total + log(product))


@inline
def _tboxes(nodes: Floats, child: int, column: int, dim: int) -> Lanes:
    """Features: z, Z, and the two temperatures."""
    beta = (load(nodes, 2 * dim, column) + nodes[2 * dim, child]) * 0.5
    cold = 2 / (load(nodes, 2 * dim + 1, column) + nodes[2 * dim + 1, child])
    total, shrinkage = spread(0), 2 * np.euler_gamma * beta
    for k in range(dim):
        shared_log, shared, _ = split_softplus((_overlap(nodes, child, column, k, dim, beta, True) - shrinkage) * cold)
        own_log, own, _ = split_softplus((nodes[dim + k, child] - nodes[k, child] - shrinkage) * cold)
        total += shared_log - own_log + log(shared / own)
    return minimum(0, total)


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
def _nearness(nodes: Floats, child: int, column: int, f: Formula) -> Lanes:
    """Features: a centre, a radius, and in the ball the inverse of the ball's radius times 1 - norm²."""
    outside = sqrt(_square_distance(nodes, child, column, f.dim)) - load(nodes, f.dim, column)
    if f.kind == DISKS:
        score = -outside - nodes[f.dim, child]
    else:  # where only a hull has a radius
        outside = maximum(0, outside)
        square = outside * outside * nodes[f.dim + 1, child] * load(nodes, f.dim + 1, column)
        score = -f.scale * log1p(sqrt(square) + square / (1 + sqrt(1 + square)))
    if f.temperature:
        return (f.link_radius - minimum(0, score) * score) * (1 / f.temperature)
    return score


@inline
def _score(nodes: Floats, child: int, column: int, f: Formula) -> Lanes:
    if f.kind <= HARD_BOXES:
        return _boxes(nodes, child, column, f)
    if f.kind == T_BOXES:
        return _tboxes(nodes, child, column, f.dim)
    if f.kind == CONES:
        return _cones(nodes, child, column, f)
    if f.kind == ORDER:
        total = spread(0)
        for k in range(f.dim):
            excess = maximum(0, load(nodes, k, column) - nodes[k, child])
            total -= excess * excess
        return total
    return _nearness(nodes, child, column, f)


@kernel
def _score_tiles(features: Floats, child: int, first: int, tiles: Nodes, formula: Formula, values: Floats) -> None:
    """Tile 0 starts at the column `first`."""
    for i in range(len(tiles)):
        store(values, i, 0, _score(features, child, first + LANES * tiles[i], formula))


@kernel
def search(
    tree: Tree, formula: Formula, children: Nodes, floors: Doubles, starts: Places, parents: Nodes, scores: Doubles
) -> int:
    """Writes the nodes that each child finds, from its place in `starts`. A NaN is always found.

    It stops when the next child's nodes might not fit, and returns how many children are done.
    """
    features, firsts, sizes, nodes, columns = tree
    tiles, values = np.empty(len(nodes) // LANES + 1, np.int32), np.empty((len(nodes) // LANES + 1, LANES), np.float32)
    done, arithmetic = 0, flush_subnormals()
    while done < len(children) and starts[done] + len(nodes) < len(parents):
        child, floor, found = columns[children[done]], floors[done], parents[starts[done] :]
        count = (sizes[-1] + LANES - 1) // LANES
        for tile in range(count):
            found[tile] = tile
        for level in range(len(sizes) - 1, -1, -1):
            opened, count = count, 0
            for i in range(opened):
                tiles[i] = found[i]
            _score_tiles(features, child, firsts[level], tiles[:opened], formula, values)
            for i in range(opened):
                for lane in range(min(LANES, sizes[level] - LANES * tiles[i])):
                    found[np.uint64(count)] = LANES * tiles[i] + lane
                    scores[np.uint64(starts[done] + count)] = values[i, lane]
                    count += not values[i, lane] < floor
        for i in range(count):
            found[i] = nodes[found[i]]
        starts[done + 1] = starts[done] + count
        done += 1
    restore_arithmetic(arithmetic)
    return done


@kernel
def score_sorted_pairs(rows: Floats, formula: Formula, pairs: Nodes, scores: Doubles) -> None:
    """`rows` has the features of each node. The parents of a child are copied to a tile, and the child beside it."""
    tile, values = np.zeros((rows.shape[1], LANES + 1), np.float32), np.empty((1, LANES), np.float32)
    only, first, arithmetic = np.zeros(1, np.int32), 0, flush_subnormals()
    while first < len(pairs):
        child, count = pairs[first, 0], 0
        while count < min(LANES, len(pairs) - first) and pairs[first + count, 0] == child:
            for k in range(len(tile)):
                tile[k, count] = rows[pairs[first + count, 1], k]
            count += 1
        for k in range(len(tile)):
            tile[k, LANES] = rows[child, k]
        _score_tiles(tile, LANES, 0, only, formula, values)
        for lane in range(count):
            scores[first + lane] = values[0, lane]
        first += count
    restore_arithmetic(arithmetic)


@kernel
def locate(cut_starts: Places, cuts: Doubles, starts: Places, scores: Doubles, after_ties: bool) -> Places:
    """`np.searchsorted` of each run of scores in its own run of cuts. The last cut of a run is never passed."""
    places = np.empty(len(scores), np.int64)
    for run in range(len(starts) - 1):
        for i in range(starts[run], starts[run + 1]):
            place, left, score = cut_starts[run], cut_starts[run + 1] - cut_starts[run], scores[i]
            while left > 1:  # with no branch on the score, which would be mispredicted
                half = left >> 1
                cut = cuts[np.uint64(place + half - 1)]
                place, left = place + half * ((cut < score) | (after_ties & (cut == score))), left - half
            places[i] = place
    return places
