"""The losses of a batch's scores, with their slopes. `boxexp.objectives` is the specification."""

import math
from typing import NamedTuple

import numpy as np

from boxexp.kernels.functions import exp, exp_and_expm1, log, softplus
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import (
    LANES,
    Lanes,
    absolute,
    flush_subnormals,
    load,
    maximum,
    restore_arithmetic,
    store,
    where,
)
from boxexp.kernels.tiles import Floats

CONTAINMENT, MARGIN, CROSS_ENTROPY, SOFTMAX = range(4)


class Loss(NamedTuple):
    """Each kind reads the settings that its objective has."""

    kind: int
    negative_weight: float = 1.0
    negative_cap: float = 0.0
    stiffness: float = 0.0
    parent_pull: float = 1.0
    margin: float = 0.0
    radius: float = 0.0
    temperature: float = 1.0
    floor: float = -math.inf
    anchor: float = math.inf


@inline
def _pair_loss(score: Lanes, label: Lanes, s: Loss) -> tuple[Lanes, Lanes]:
    """The loss, and its slope in the score."""
    holds, weight = label > 0, where(label > 0, 1, s.negative_weight)
    if s.kind == MARGIN:
        shortfall = where(holds, -score, s.margin + score)
        return weight * maximum(0, shortfall), where(shortfall > 0, -label * weight, 0)
    if s.kind == CROSS_ENTROPY:
        loss, slope = softplus(-label * (s.radius + score) * (1 / s.temperature))
        return weight * loss, -label * weight * slope * (1 / s.temperature)
    p, p_minus_1 = exp_and_expm1(score)
    room = s.negative_cap - p_minus_1
    loss = where(holds, score * (s.stiffness / 2 * score - 1), -log(room * (1 / (1 + s.negative_cap))))
    return weight * loss, where(holds, s.stiffness * score - 1, weight * p / room)


@kernel
def softmax(scores: Floats, labels: Floats, s: Loss, losses: Floats, slopes: Floats) -> None:
    """Of each edge and the negatives after it. It leaves the loss at the edge, and the slopes, for `score_losses`."""
    pairs, cold = labels.shape[1], 1 / s.temperature
    firsts = np.append(np.flatnonzero(labels[0] > 0), pairs)
    terms, totals = slopes[0], np.ones((1, pairs), np.float32)
    for group in range(len(firsts) - 1):
        edge, stop = np.uint64(firsts[group]), np.uint64(firsts[group + 1])
        own = largest = min(scores[0, edge], -s.floor)
        for pair in range(edge + np.uint64(1), stop):
            largest = max(largest, scores[0, pair] if labels[0, pair] else own)
        largest = max(largest, -s.anchor)
        for pair in range(edge, stop):
            terms[pair], losses[0, pair] = (scores[0, pair] - largest) * cold, 0
        terms[edge], losses[0, edge] = (own - largest) * cold, (largest - own) * cold
        totals[0, edge] = math.exp((-s.anchor - largest) * cold) if s.anchor < math.inf else 0
    for first in range(0, pairs, LANES):
        store(slopes, 0, first, exp(load(slopes, 0, first)) * absolute(load(labels, 0, first)))
    for group in range(len(firsts) - 1):
        edge, stop = np.uint64(firsts[group]), np.uint64(firsts[group + 1])
        for pair in range(edge, stop):
            totals[0, edge] += terms[pair]
        for pair in range(edge, stop):
            terms[pair] *= cold / totals[0, edge]
        terms[edge] = 0 if scores[0, edge] > -s.floor else terms[edge] - cold
    for first in range(0, pairs, LANES):
        store(losses, 0, first, load(losses, 0, first) + log(load(totals, 0, first)))


@kernel
def score_losses(
    scores: Floats, labels: Floats, s: Loss, weight: float, unit: float, losses: Floats, slopes: Floats
) -> None:
    """Writes `weight` times each pair's loss, and that one's slope over `unit`, for all the children, then parents."""
    pairs, arithmetic = labels.shape[1], flush_subnormals()
    for first in range(0, pairs, LANES):
        label = load(labels, 0, first)
        if s.kind == SOFTMAX:
            loss, slope = load(losses, 0, first), load(slopes, 0, first)
        else:
            loss, slope = _pair_loss(load(scores, 0, first), label, s)
        slope = slope * absolute(label) * (weight / unit)
        store(losses, 0, first, weight * (loss * absolute(label)))
        store(slopes, 0, first, slope)
        store(slopes, 0, pairs + first, slope * where(label > 0, s.parent_pull, 1))
    restore_arithmetic(arithmetic)
