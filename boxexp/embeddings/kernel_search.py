"""A `Search` by a kernel. It has the built-in scores, and needs no torch."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from boxexp import box, geometries
from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.search import HITS_AT_ONCE, Hits, Search
from boxexp.geometries.lorentz import time_of
from boxexp.geometries.tboxes import TBoxContainment
from boxexp.hierarchy.edges import Edges
from boxexp.hyperbolic.ball import room
from boxexp.hyperbolic.cones import NEAR_ORIGIN
from boxexp.kernels.lanes import LANES
from boxexp.kernels.nesting import tree_order
from boxexp.kernels.tiles import Floats, aligned_zeros, padded
from boxexp.kernels.tree_search import (
    BALL,
    CONES,
    DISKS,
    HARD_BOXES,
    ORDER,
    SOFT_BOXES,
    T_BOXES,
    Formula,
    Tree,
    score_sorted_pairs,
    search,
)

_SOFT = (box.SoftVolume, box.BesselApproxVolume)


def _box_features(score: Any, boxes: box.BoxTensor, dim: int) -> tuple[Formula, list[np.ndarray]] | None:
    meet, volume = score.intersection, score.volume
    if type(meet) is box.HardIntersection and type(volume) is box.HardVolume:
        return Formula(HARD_BOXES, dim), [*boxes.zZ, volume(boxes)]
    if type(meet) not in (box.HardIntersection, box.GumbelIntersection) or type(volume) not in _SOFT:
        return None
    unit = volume.volume_temperature
    numbers = 1 / unit, getattr(volume, "shrinkage", 0), getattr(meet, "intersection_temperature", 0)
    return Formula(SOFT_BOXES, dim, *map(float, numbers)), [*boxes.zZ, volume(boxes) - dim * np.log(unit)]


def _features(model: GraphModel) -> tuple[Formula, list[np.ndarray]] | None:
    """What the kernel needs, if it has this score. A subclass may differ, so types must be exact."""
    score: Any = model.scorer
    space: Any = model.geometry
    x, dim, no_radius = model.precise(np.arange(len(model.names))), space.dim, np.zeros(len(model.names))
    match type(score), type(space):
        case geometries.LogContainment, geometries.Boxes:
            return _box_features(score, x, dim)
        case kind, geometries.TBoxes if kind is TBoxContainment:
            return Formula(T_BOXES, dim, float(1 / x.temperatures[:, 1].min())), [*x.zZ, x.temperatures]
        case geometries.ConeSlack, geometries.Poincare:
            radius, size = score.cones.ball.radius, np.linalg.norm(x, axis=1, keepdims=True)
            shape = x / np.maximum(size, NEAR_ORIGIN * radius), size / radius, room(x / radius), score.cones.aperture(x)
            return Formula(CONES, dim, 1 / radius), [x, *shape]
        case geometries.NegativeEnergy, geometries.Order:
            return Formula(ORDER, dim), [x]
        case geometries.NegativeEnergy, geometries.Disks:
            return Formula(DISKS, dim), [*x]
        case geometries.NegativeEnergy | geometries.FermiDirac, geometries.Euclidean:
            return Formula(DISKS, dim), [x, no_radius]
        case geometries.NegativeEnergy | geometries.FermiDirac, geometries.Poincare:
            radius = space.ball.radius
            return Formula(BALL, dim, 2 * radius), [x, no_radius, 1 / (radius * room(x / radius))]
        case geometries.NegativeEnergy | geometries.FermiDirac, geometries.Lorentz:
            return Formula(BALL, dim, 2.0), [x / (1 + time_of(x)), no_radius, (1 + time_of(x)) / 2]
    return None


def _hulls(features: Floats, formula: Formula) -> Floats:
    """Of each tile. A feature is the least in the tile, unless a larger one would raise a score."""
    firsts, dim = np.arange(0, len(features), LANES), formula.dim
    hulls, most = np.minimum.reduceat(features, firsts), np.maximum.reduceat(features, firsts)
    if formula.kind in (SOFT_BOXES, HARD_BOXES):
        hulls[:, dim:] = most[:, dim:]
    if formula.kind in (DISKS, BALL):
        hulls[:, :dim] = (hulls[:, :dim] + most[:, :dim]) / 2
        offsets = features[:, :dim] - hulls[:, :dim].repeat(LANES, 0)[: len(features)]
        hulls[:, dim] = np.maximum.reduceat(np.linalg.norm(offsets.astype(float), axis=1) + features[:, dim], firsts)
    return hulls


def _tree(features: Floats, formula: Formula) -> Tree:
    count, nodes = len(features), np.arange(len(features))
    has_hulls = formula.kind not in (CONES, T_BOXES)
    if has_hulls:
        halvings = ((count - 1) // LANES).bit_length()
        points = np.full((LANES << halvings, features.shape[1]), np.nan, np.float32)
        points[:count] = features
        nodes = tree_order(points[:, : _axes(formula)], halvings)
        nodes = nodes[nodes < count]
    levels = [features[nodes]]
    while has_hulls and len(levels[-1]) > LANES:
        levels.append(_hulls(levels[-1], formula))

    firsts = np.cumsum([0, *(padded(len(level), LANES) for level in levels)])
    table = aligned_zeros(features.shape[1], firsts[-1])
    for first, level in zip(firsts, levels, strict=False):
        table[:, first : first + len(level)] = level.T
    sizes = np.array([len(level) for level in levels])
    return Tree(table, firsts, sizes, nodes.astype(np.int32), np.argsort(nodes).astype(np.int32))


def _axes(formula: Formula) -> int:
    """How many of the features, from the first, are coordinates."""
    return {ORDER: formula.dim, DISKS: formula.dim + 1, BALL: formula.dim}.get(formula.kind, 2 * formula.dim)


def _find(tree: Tree, formula: Formula, children: np.ndarray, floors: np.ndarray) -> Iterator[Hits]:
    children, done, space = children.astype(np.int32), 0, HITS_AT_ONCE + len(tree.nodes)
    while done < len(children):
        starts, parents, scores = np.zeros(len(children) + 1, np.int64), np.empty(space, np.int32), np.empty(space)
        count = search(tree, formula, children[done:], floors[done:], starts, parents, scores)
        yield Hits(slice(done, done + count), starts[: count + 1], parents[: starts[count]], scores[: starts[count]])
        done += count


def _inputs(model: GraphModel) -> tuple[Formula, Floats, float] | None:
    """The formula, a row of features for each node, and the error. None if the kernel lacks the model's score."""
    if not (inputs := _features(model)):
        return None
    formula, features = inputs[0], np.ascontiguousarray(np.column_stack(inputs[1]), np.float32)
    # Corners and points far from the origin have fewer digits left for their differences.
    reach = 1.0 if formula.kind == HARD_BOXES else float(np.abs(features).max()) * max(formula.scale, 1)
    error = 1e-4 + 1e-6 * reach
    if isinstance(score := model.scorer, geometries.FermiDirac):
        formula = formula._replace(temperature=float(score.temperature), link_radius=float(score.radius))
        # An error of e (1 + d) in the distance is one of 2 e (d + d²) / temperature here, and 2 d is at most 1 + d².
        error *= 1.1 * max(3, (1 + 3 * abs(score.radius)) / score.temperature)
    return formula, features, error


def kernel_search(model: GraphModel) -> Search | None:
    if not (inputs := _inputs(model)):
        return None
    formula, features, error = inputs
    tree = _tree(features, formula)
    return Search(partial(_find, tree, formula), error, skips=len(tree.sizes) > 1)


def likely_listed(model: GraphModel, pairs: Edges) -> Edges:
    """Those of these sorted pairs that the kernel cannot put below the model's threshold."""
    if not (inputs := _inputs(model)):
        return pairs
    (formula, features, error), scores = inputs, np.empty(len(pairs))
    score_sorted_pairs(features, formula, pairs, scores)
    return pairs[~(scores < model.threshold - error * (1 + abs(model.threshold)))]
