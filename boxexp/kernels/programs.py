"""Runs a score that has no kernel of its own, from a list of the steps that compute it and its gradient.

A step works on a whole tile of pairs, in registers that stay in the cache. So a new formula needs no compiling.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import prange

from boxexp.kernels.functions import angle_of, exp, exp_and_expm1, log
from boxexp.kernels.jit import inline, kernel
from boxexp.kernels.lanes import LANES, Lanes, absolute, load, power_of_two, sqrt, store, where
from boxexp.kernels.tiles import TILE, Floats, Nodes, gather, scatter, share

OPERATIONS = ("add", "sub", "mul", "div", "lt", "eq", "where", "sqrt", "exp", "expm1", "log", "atan2")  # torch's names
_ADD, _SUB, _MUL, _DIV, _LT, _EQ, _WHERE, _SQRT, _EXP, _EXPM1, _LOG, _ATAN2 = range(len(OPERATIONS))


class Program(NamedTuple):
    """The registers hold the child's padded row, then the parent's, and then anything. True is 1 and false is 0."""

    start: Floats  # the number that each register starts with
    steps: Nodes  # (steps, 5): the operation, the register for its result, and those of three operands
    results: Nodes  # the registers of the slopes in both rows, and then of the score


@inline
def _function(operation: int, a: Lanes, b: Lanes) -> Lanes:
    """Over the whole range of float32, since a user's formula may rely on an infinity or a subnormal number."""
    if operation == _SQRT:
        return sqrt(a)
    if operation == _LOG:
        shift = where(a < 1e-30, 64, where(a > 1e30, -64, 0))
        finite = log(a * power_of_two(shift)) - shift * math.log(2)
        return where(a > 0, where(a < math.inf, finite, a), where(a == 0, -math.inf, math.nan))
    if operation == _ATAN2:
        angle = angle_of(absolute(a), where(absolute(a) + absolute(b) == 0, 1, b)) + 0 * (a + b)
        return where(a < 0, -angle, angle)
    root = exp(a * 0.5)
    return root * root if operation == _EXP else where(a > 20, root * root, exp_and_expm1(a)[1])


@inline
def _run(steps: Nodes, registers: Floats) -> None:
    """The loops are inside the branches, since a branch would cost more than most operations."""
    columns = range(0, TILE, LANES)
    for i in range(len(steps)):
        operation, target, a, b, c = steps[i, 0], steps[i, 1], steps[i, 2], steps[i, 3], steps[i, 4]
        if operation == _ADD:
            for j in columns:
                store(registers, target, j, load(registers, a, j) + load(registers, b, j))
        elif operation == _SUB:
            for j in columns:
                store(registers, target, j, load(registers, a, j) - load(registers, b, j))
        elif operation == _MUL:
            for j in columns:
                store(registers, target, j, load(registers, a, j) * load(registers, b, j))
        elif operation == _DIV:
            for j in columns:
                store(registers, target, j, load(registers, a, j) / load(registers, b, j))
        elif operation == _LT:
            for j in columns:
                store(registers, target, j, where(load(registers, a, j) < load(registers, b, j), 1, 0))
        elif operation == _EQ:
            for j in columns:
                store(registers, target, j, where(load(registers, a, j) == load(registers, b, j), 1, 0))
        elif operation == _WHERE:
            for j in columns:
                is_false = load(registers, a, j) == 0
                store(registers, target, j, where(is_false, load(registers, c, j), load(registers, b, j)))
        else:
            for j in columns:
                store(registers, target, j, _function(operation, load(registers, a, j), load(registers, b, j)))


@kernel
def _program_scores(
    table: Floats, ends: Nodes, labels: Floats, program: Program, scores: Floats, gradients: Floats,
    part: int, parts: int,
) -> None:  # fmt: skip
    (start, steps, results), pairs, stride = program, ends.shape[1], table.shape[1]
    registers, slopes = start.repeat(TILE).reshape(-1, TILE), np.empty((stride, TILE), np.float32)
    rows = registers[:stride], registers[stride : 2 * stride]
    for first in share(pairs, part, parts):
        for end in range(2):
            gather(table, ends[end], first, rows[end])
        _run(steps, registers)
        for column in range(0, TILE, LANES):
            is_void = load(labels, 0, first + column) == 0  # and its score may be NaN
            store(scores, 0, first + column, where(is_void, 0, load(registers, results[2 * stride], column)))
        for end in range(2):
            for k in range(stride):
                for column in range(0, TILE, LANES):
                    store(slopes, k, column, load(registers, results[end * stride + k], column))
            scatter(slopes, gradients, end * pairs + first)


@kernel(parallel=True)
def program_scores(
    table: Floats, ends: Nodes, labels: Floats, program: Program, scores: Floats, gradients: Floats, parts: int
) -> None:
    """Writes each pair's gradient at all the children, then all the parents, and its score to row 0 of `scores`."""
    start, steps, results = program  # Numba cannot carry a tuple of arrays into a parallel loop
    for part in prange(parts):
        _program_scores(table, ends, labels, Program(start, steps, results), scores, gradients, np.int64(part), parts)
