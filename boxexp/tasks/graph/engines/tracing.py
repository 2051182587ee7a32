"""From a score in torch to a `Program`, by watching torch score one pair and take its gradient.

Each number that depends on the pair is a symbol: a float32 NaN whose spare bits say which step made it. So whatever
only moves numbers, such as slicing or stacking, runs in torch as it is.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from boxexp.kernels.lanes import BLOCK
from boxexp.kernels.programs import OPERATIONS, Program, program_scores
from boxexp.kernels.tiles import TILE, Floats, aligned_zeros, padded
from boxexp.tasks.graph.engines.rewrites import REWRITES

Formula = Callable[[Tensor, Tensor], Tensor]  # from the vectors of children and of parents to their scores
Step = tuple[int, int, int, int]  # an operation and its operands, each the bits of a symbol or of a constant

MOST_STEPS = 100_000
_FIRST_SYMBOL, _ZERO, _ONE = 0x7FC00001, 0, 0x3F800000
_MOVES = {"clone", "copy", "_to_copy", "_unsafe_view", "cat", "stack", "flip", "roll", "repeat", "fill", "zero"}
_MOVES |= {"index", "index_select", "slice_backward", "select_backward", "constant_pad_nd"}


class Untraceable(Exception):
    """Its message ends the sentence "The score runs in torch, as ..."."""


def _bits(value: Any) -> np.ndarray:
    return torch.as_tensor(value).detach().float().numpy().view(np.int32)


def _has_symbols(values: Any) -> bool:
    return any((_bits(value) >= _FIRST_SYMBOL).any() for value in tree_leaves(values) if isinstance(value, Tensor))


def _tensor(bits: Any) -> Tensor:
    return torch.from_numpy(np.array(bits, np.int32).view(np.float32))


class _Methods(TorchFunctionMode):
    """Those that look at a tensor before torch dispatches anything."""

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(function, "__name__", "")
        if name in ("numpy", "tolist", "__array__") and _has_symbols(args):
            raise Untraceable("it reads its numbers outside torch")
        is_mask = name == "__invert__" and args[0].is_floating_point()
        return (torch.logical_not if is_mask else function)(*args, **(kwargs or {}))


class _Recorder(TorchDispatchMode):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.inputs = range(_FIRST_SYMBOL, _FIRST_SYMBOL + inputs)
        self.steps: dict[Step, int] = {}  # in order, each with the symbol of its result

    def __torch_dispatch__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = function.overloadpacket.__name__, kwargs or {}
        plain = name.removesuffix("_")
        if torch.Tag.nondeterministic_seeded in function.tags:
            raise Untraceable("it is random")
        if plain.endswith("_like") or plain.startswith("new_") or not _has_symbols(args):
            return function(*args, **kwargs)
        if function.is_view or plain in _MOVES:
            result = function(*args, **kwargs)
        else:
            options = {key: value for key, value in kwargs.items() if value not in (None, torch.float32)}
            result = self._compute(plain, *args, **options)
            result = result if name == plain else args[0].copy_(result)
        if any(tensor.dtype != torch.float32 for tensor in tree_leaves(result)):
            raise Untraceable("it leaves float32")
        return result

    def _compute(self, name: str, *args: Any, **options: Any) -> Tensor:
        if "alpha" in options and name in ("add", "sub"):
            args = args[0], self._compute("mul", args[1], options.pop("alpha"))
        if options:
            raise Untraceable(f"the kernels lack {name} with {', '.join(options)}")
        if name in REWRITES:
            with self:
                return REWRITES[name](*args)
        if name in OPERATIONS:
            return _tensor(np.frompyfunc(self._record, 1 + len(args), 1)(OPERATIONS.index(name), *map(_bits, args)))
        if name in ("_local_scalar_dense", "_is_all_true", "_is_any_true"):
            raise Untraceable("it branches on its numbers")
        other = f", though they have a{name}" if name in ("max", "min") else ""
        raise Untraceable(f"the kernels lack {name}{other}")

    def _record(self, operation: int, a: int, b: int = _ZERO, c: int = _ZERO) -> int:
        neutral = {"add": _ZERO, "mul": _ONE}.get(OPERATIONS[operation])
        if neutral in (a, b):
            return b if a == neutral else a
        if len(self.steps) >= MOST_STEPS:
            raise Untraceable(f"a pair takes over {MOST_STEPS:,} steps")
        return self.steps.setdefault((operation, a, b, c), self.inputs.stop + len(self.steps))

    def program(self, results: list[int]) -> Program:
        """Goes backwards, leaving out what no result needs. Once a step has made a value, its register is free."""
        values = dict.fromkeys([*self.inputs, *results, *(value for step in self.steps for value in step[1:])])
        fixed = [value for value in values if value < self.inputs.stop]  # the inputs, then the constants
        registers, steps = {value: number for number, value in enumerate(fixed)}, []
        free = list(range(len(fixed) + len(self.steps)))[: len(fixed) - 1 : -1]

        def register(value: int) -> int:
            if value not in registers:
                registers[value] = free.pop()
            return registers[value]

        outputs = [*map(register, results)]
        for (operation, *operands), value in reversed(self.steps.items()):
            if value in registers:
                free.append(target := registers.pop(value))
                steps.append([operation, target, *map(register, operands)])
        table = np.array(steps[::-1], np.int32).reshape(-1, 5)
        start = np.zeros(max(len(fixed), 1 + table[:, 1].max(initial=0)), np.int32)
        start[: len(fixed)] = fixed
        return Program(start.view(np.float32), table, np.array(outputs, np.int32))


def _scores_and_slopes(formula: Formula, vectors: Tensor, width: int, weight: float = 1.0) -> tuple[Tensor, Tensor]:
    """`vectors` has the padded rows of the children, and of the parents. The slopes are of `weight` times a score."""
    with torch.enable_grad():
        scores = formula(*vectors.requires_grad_()[..., :width])
        return scores.detach(), torch.autograd.grad(scores, vectors, torch.full_like(scores, weight))[0]


def probes(width: int) -> Floats:
    """The vectors of a tile of children, and of their parents. Their lengths go from about 0.1 to 3."""
    lengths = np.geomspace(0.1, 3, TILE)[:, None]
    return (np.random.default_rng(0).normal(size=(2, TILE, width)) * lengths / np.sqrt(width)).astype(np.float32)


def require_faithful(program: Program, formula: Formula, width: int) -> None:
    """One pair cannot show that a formula mixes the pairs of a batch, nor one weight that it clips its gradient."""
    stride = padded(width, BLOCK)
    table, gradients, scores = aligned_zeros(2 * TILE, stride), aligned_zeros(2 * TILE, stride), aligned_zeros(1, TILE)
    table[:, :width] = probes(width).reshape(-1, width)
    ends = np.arange(2 * TILE, dtype=np.int32).reshape(2, TILE)
    program_scores(table, ends, np.ones_like(scores), program, scores, gradients, 1)
    for weight in (2.0**-20, -(2.0**20)):
        expected, slopes = _scores_and_slopes(formula, torch.tensor(table).view(2, TILE, stride), width, weight)
        for ours, theirs in (scores[0], expected), (gradients, slopes.flatten(0, 1) / weight):
            slack = 1e-4 * float(theirs.nan_to_num(0, 0, 0).abs().max())
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, 1e-3, slack, equal_nan=True):
                raise Untraceable("the traced steps gave other scores or gradients than torch")


def trace(formula: Formula, width: int) -> Program:
    stride = padded(width, BLOCK)
    recorder = _Recorder(2 * stride)
    symbols = _tensor(recorder.inputs).view(2, 1, stride)
    with _Methods(), recorder:
        score, slopes = _scores_and_slopes(formula, symbols, width)
    return recorder.program([*_bits(slopes).ravel().tolist(), *_bits(score).ravel().tolist()])
