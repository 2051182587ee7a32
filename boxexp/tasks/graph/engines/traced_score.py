"""When a traced program may stand in for an objective's score."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any
from unittest.mock import patch

import numpy as np
from torch import Tensor

from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.learned import is_tensor, plain_settings, walk
from boxexp.geometries.scores import Score
from boxexp.kernels.programs import Program
from boxexp.tasks.graph.engines.tracing import Untraceable, trace


class TracedScore:
    """A program has the settings of the geometry and the score built in, so it serves only while they are unchanged."""

    def __init__(self, geometry: Geometry, score: Score) -> None:
        self._geometry, self._score = geometry, score
        has_arrays = any(is_tensor(member) or isinstance(member, np.ndarray) for _, member in walk([geometry, score]))
        self._is_plain = is_dataclass(score) and not has_arrays  # or a change could go unseen
        self._settings = plain_settings([geometry, score])

    @cached_property
    def _program(self) -> Program | None:
        geometry = self._geometry
        try:
            return trace(lambda child, parent: self._score(geometry(child), geometry(parent)), geometry.width)
        except Untraceable as reason:
            logging.getLogger(__name__).info(f"The score runs in torch, which is slower, as {reason}.")
            return None

    def program_for(self, score: Score) -> Program | None:
        if not self._is_plain or score is not self._score:
            return None
        return self._program if self._settings.items() <= plain_settings([self._geometry, score]).items() else None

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

        with patch.object(type(self._score), "__call__", call) if self._is_plain else nullcontext():
            yield
