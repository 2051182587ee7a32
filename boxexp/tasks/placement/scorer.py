"""What the two ways of placing share: a text's region, and the ranking that they give."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.scores import Score
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.taxonomy import Numbers
from boxexp.tasks.placement.term_encoder import TermEncoder

IMPOSSIBLE = -1e4  # a logit; finite, so that a row of them has a softmax and a gradient


class Ranking(NamedTuple):
    """(terms, candidates), best first."""

    nodes: Numbers  # -1 where a small taxonomy has no more
    log_p: np.ndarray  # of a softmax over the term's candidates, not yet calibrated

    @classmethod
    def of(cls, nodes: Tensor, log_p: Tensor) -> "Ranking":
        ordered, order = log_p.cpu().float().sort(dim=1, descending=True, stable=True)
        return cls(nodes.cpu().gather(1, order).numpy(), ordered.double().numpy())


class Scored(NamedTuple):
    """Some terms against their candidates, in training."""

    logits: Tensor  # (terms, candidates)
    right: Tensor  # is the candidate a true parent?

    def loss(self) -> Tensor:
        """Minus the log of the probability of the true parents together. A term with none to choose adds nothing."""
        losses = self.logits.logsumexp(1) - self.logits.masked_fill(~self.right, IMPOSSIBLE).logsumexp(1)
        return (losses * self.right.any(1)).mean()


class Fold(NamedTuple):
    """Training nodes that are taken out together and placed again, with or without their definitions."""

    nodes: Numbers
    names_alone: bool


class Scorer(nn.Module, ABC):
    """`score` is an objective's, of a child's region and a parent's."""

    def __init__(self, terms: TermEncoder, geometry: Geometry, score: Score) -> None:
        super().__init__()
        self.terms, self.geometry, self.score = terms, geometry, score

    def prepare(self, index: Index, queries: Queries) -> Any:
        """The part of ranking that does not depend on what training changes."""
        return queries

    @abstractmethod
    def rank(self, index: Index, prepared: Any) -> Ranking: ...

    @abstractmethod
    def training_set(self, index: Index, folds: list[Fold]) -> Callable[[Numbers], Scored]:
        """Gives a function that scores some of the folds' terms, which are numbered from the first fold to the last."""

    def region_scores(self, children: Regions, parents: Regions, places: Tensor) -> Tensor:
        """(children, candidates): each child against the parents at its row of `places`."""
        rows = torch.arange(len(places), device=places.device).repeat_interleave(places.shape[1])
        scores = self.score(self._take(children, rows), self._take(parents, places.flatten()))
        return scores.view(places.shape).clamp(min=IMPOSSIBLE / 10)

    def _take(self, regions: Regions, rows: Tensor) -> Regions:
        return self.geometry.map(lambda array: array.index_select(0, rows), regions)
