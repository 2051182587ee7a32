"""The contract of an objective."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from boxexp.errors import require
from boxexp.geometries.geometry import Regions
from boxexp.geometries.scores import LogContainment, Score


class Pairs(NamedTuple):
    """A batch of labelled pairs."""

    child: Regions
    parent: Regions
    holds: Tensor  # true for a positive pair
    levels: tuple[Tensor, Tensor] | None = None  # of child and parent, for UHCone
    positive: Tensor | None = None  # for each pair, the place in the batch of the positive that it belongs to
    items: Tensor | None = None  # (2, pairs): the numbers of the children and the parents, as in `Items`


class Items(NamedTuple):
    """What the coming pairs are drawn from: a graph's nodes before each epoch, or the images of an episode."""

    embed: Callable[[], Regions]  # gives the region of each, with no gradient
    pairs: np.ndarray  # (pairs, 2) of their numbers: a graph's training edges, or the pairs drawn from the episode
    directed: bool
    warming_up: bool  # if so, another loss is training and this objective will not be called yet
    degrees: np.ndarray | None = None  # in a graph, how many training edges leave each node


class Objective(nn.Module, ABC):
    """The base class of objectives. It has a `score` of (child, parent), and `forward` gives the loss of `Pairs`.

    A subclass is built with the geometry, and raises a ValueError if it cannot train that one.
    """

    with_directions = True  # can it learn from pairs whose parent is known?
    without_directions = False  # and from pairs in no order?
    needs_own_negatives = False  # does it read `Pairs.positive`, which only graphs have?
    needs_warmup = False  # does it keep the warm-up of an experiment whose objective it replaces?
    progress = 1.0  # from 0 in the first epoch to 1 in the last, for an objective that changes as it goes

    def __init__(self, score: Score, weight: float = 1.0) -> None:
        super().__init__()
        require(weight >= 0, f"weight cannot be negative, as {weight} is.")
        self.score, self.weight = score, weight
        self.logged: list[tuple[str, float | Tensor, str]] = []  # which the module collects after each step

    @abstractmethod
    def forward(self, pairs: Pairs) -> Tensor:
        """The mean loss of a pair. The task multiplies it by `weight`."""

    def unused_keys(self) -> list[str]:
        """A loss of any score is given the parts of a box model, whatever the geometry."""
        takes_any = type(self).__module__.startswith("boxexp.")
        return ["intersection", "volume"] if takes_any and not isinstance(self.score, LogContainment) else []

    def prepare(self, items: Items) -> None:
        """Updates any state that depends on all the items, and not on one batch."""

    def log(self, name: str, value: float | Tensor, unit: str = "") -> None:
        """Reports a metric of its own. The mean over an epoch is recorded as `train/NAME`."""
        self.logged.append((name, value.detach() if isinstance(value, Tensor) else float(value), unit))

    def summary(self, metrics: dict[str, float]) -> list[str]:
        """Sentences to print with the metrics of a finished run."""
        return []

    def failure(self, history: list[dict[str, float]]) -> str | None:
        """Why a run with these metrics by epoch did not train this objective, if it did not. That fails the run."""
        return None
