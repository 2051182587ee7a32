"""When a traced program may stand in for an objective's score: when nobody could tell it from the score itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any, NoReturn
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor

from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.learned import walk
from boxexp.geometries.scores import Score
from boxexp.kernels.programs import Program
from boxexp.tasks.graph.engines.tracing import Untraceable, probes, require_faithful, trace

_READS_REGIONS = "the objective reads the regions itself"


class _Withheld:
    """Stands for a batch's regions, which no one has computed."""

    def __getattribute__(self, _: str) -> NoReturn:
        raise Untraceable(_READS_REGIONS)


def _formula(geometry: Geometry, score: Score, child: Tensor, parent: Tensor) -> Tensor:
    return score(geometry(child), geometry(parent))


def _attributes(*parts: Any) -> str:
    return repr([getattr(member, "__dict__", member) for _, member in walk(parts)])


def _require_pure(geometry: Geometry, score: Score) -> None:
    """A program could not keep a running mean, draw a random number or train a parameter."""
    child, parent = torch.from_numpy(probes(geometry.width))
    with torch.random.fork_rng([]):
        first, before = _formula(geometry, score, child, parent), _attributes(geometry, score)
        if first.requires_grad:
            raise Untraceable("it has learned numbers")
        _formula(geometry, score, parent.clone().requires_grad_(), child.clone().requires_grad_())
        has_changed = _attributes(geometry, score) != before
        if has_changed or not np.array_equal(first, _formula(geometry, score, child, parent), equal_nan=True):
            raise Untraceable("it is random, or keeps a state")


class TracedScore:
    """A program has every setting of the geometry and the score built in, so `retrace` when one may have changed."""

    program: Program

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, self._verified = geometry, b""
        some = torch.from_numpy(probes(geometry.width)[:, ::8])
        self._probes = torch.cat([some, 30 * some], 1).unbind()

    def retrace(self, score: Score) -> None:
        """It works on copies, which a score with a state may change."""
        parts, width = deepcopy((self._geometry, score)), self._geometry.width
        if not self._verified:
            _require_pure(*parts)
        self.program = trace(partial(_formula, *parts), width)
        if (content := b"".join(array.tobytes() for array in self.program)) != self._verified:
            require_faithful(self.program, partial(_formula, *parts), width)
        self._score, self._verified = score, content
        self._traced_with = self._settings(score)

    def _settings(self, score: Score) -> tuple[str, bytes]:
        """Some may be outside the fields, such as in a global, and those show in the scores of fixed pairs."""
        return repr((self._geometry, score)), _formula(self._geometry, score, *self._probes).numpy().tobytes()

    @contextmanager
    def answering(self, scores: Tensor) -> Iterator[tuple[Regions, Regions]]:
        """Gives a child and a parent, for which the score answers with `scores`. Any other use of them raises.

        The class is patched, since an objective may look into its score or change it, and would notice a wrapper.
        """
        in_torch, child, parent = type(self._score).__call__, _Withheld(), _Withheld()

        def call(score: Score, *regions: Regions, **options: Any) -> Tensor:
            if [*map(id, regions)] != [id(child), id(parent)] or options:
                return in_torch(score, *regions, **options)
            if self._settings(score) != self._traced_with:
                raise Untraceable("the objective changes it from batch to batch")
            return scores.clone()

        with patch.object(type(self._score), "__call__", call):
            try:
                yield child, parent
            except TypeError as error:  # from an operator or a function that was given one of them
                raise Untraceable(_READS_REGIONS) from error
