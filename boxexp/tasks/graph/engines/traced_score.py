"""When a traced program may stand in for an objective's score."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import is_dataclass
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.learned import learned_numbers
from boxexp.geometries.scores import Score
from boxexp.kernels.programs import Program
from boxexp.tasks.graph.engines.tracing import Untraceable, probes, trace


class TracedScore:
    """A program has the settings of the geometry and the score built in, so it serves only while they are unchanged."""

    def __init__(self, geometry: Geometry, score: Score) -> None:
        self._geometry, self._score, self._program = geometry, score, None
        try:
            if learned_numbers([geometry, score]):
                raise Untraceable("it has learned numbers")
            if not is_dataclass(score):
                raise Untraceable("it is not a dataclass")
            self._program = trace(self._formula, geometry.width)
        except Untraceable as reason:
            logging.getLogger(__name__).info(f"The score runs in torch, which is slower, as {reason}.")
            return
        self._probes = torch.from_numpy(probes(geometry.width)[:, ::4].copy()).unbind()
        self._traced_with = self._settings()

    def _formula(self, child: Tensor, parent: Tensor) -> Tensor:
        return self._score(self._geometry(child), self._geometry(parent))

    def _settings(self) -> tuple[str, bytes]:
        """Some may be outside the fields, such as in a global, and those show in the scores of fixed pairs."""
        return repr((self._geometry, self._score)), self._formula(*self._probes).detach().numpy().tobytes()

    def program_for(self, score: Score) -> Program | None:
        is_unchanged = self._program and score is self._score and self._settings() == self._traced_with
        return self._program if is_unchanged else None

    @contextmanager
    def answering(self, child: Regions, parent: Regions, run: Callable[[Program], Tensor]) -> Iterator[None]:
        """In the block, `score(child, parent)` is answered by `run`. Any other call of the score goes to torch.

        The class is patched, since an objective may look into its score or change it, and would notice a wrapper.
        """
        in_torch = type(self._score).__call__

        def call(score: Any, *regions: Regions, **options: Any) -> Tensor:
            is_batch = [*map(id, regions)] == [id(child), id(parent)] and not options
            program = self.program_for(score) if is_batch else None
            return run(program) if program else in_torch(score, *regions, **options)

        with patch.object(type(self._score), "__call__", call) if self._program else nullcontext():
            yield
