"""How near a text is to each label's examples, in meaning and in spelling. A label's own texts are examples too."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize

from boxexp.tasks.classification.spelling import READINGS, Spelling

# The weight of each kind of evidence, until validation data says otherwise. They are rounded from those that the
# validation items of NAICS gave.
USUAL_WEIGHTS = {
    "head": 0.5,
    "centre": 5.0,
    "definition": 2.5,
    "nearest": 0.5,
    "examples": 0.3,
    "words/nearest": -1.5,
    "words/pooled": -1.0,
    "words/covered": 1.5,
    "pairs/nearest": 0.7,
    "pairs/pooled": 3.5,
    "pairs/covered": 0.5,
    "letters/nearest": 1.5,
    "letters/pooled": 0.5,
    "letters/covered": 3.5,
}


class Neighbours:
    """`marks` is (examples, choices). The first examples are the choices' own texts with their definitions."""

    def __init__(self, texts: Sequence[str], vectors: Tensor, marks: csr_array) -> None:
        self.texts, self.vectors, self.marks = texts, vectors.half().float(), marks  # as they are stored
        self._members = marks.T.astype(np.float32).tocsr()
        self._centres = normalize(torch.from_numpy(self._members @ self.vectors.numpy()), dim=1)
        self._examples, self._choices = (torch.from_numpy(side).long() for side in marks.nonzero())

    @cached_property
    def spellings(self) -> list[Spelling]:
        return [Spelling(reading, self.texts, self._members) for reading in READINGS]

    def _nearest(self, cosines: Tensor) -> Tensor:
        nearest, choices = cosines.new_zeros(len(cosines), len(self._centres)), self._choices.expand(len(cosines), -1)
        return nearest.scatter_reduce_(1, choices, cosines.index_select(1, self._examples), "amax")

    def evidence(self, texts: Sequence[str], vectors: Tensor) -> Iterator[Tensor]:
        """Each is (texts, choices). They come in the order of `USUAL_WEIGHTS`, after the head's."""
        cosines = vectors @ self.vectors.T
        yield vectors @ self._centres.T
        yield cosines[:, : len(self._centres)]
        yield self._nearest(cosines)
        yield torch.bincount(self._choices).float().log().expand(len(texts), -1)
        for spelling in self.spellings:
            by_example, pooled, covered = spelling.compare(texts)
            yield from (self._nearest(by_example), pooled, covered)


def fit_weights(evidence: Tensor, are_right: Tensor, prior: float = 0.5) -> Tensor:
    """From (items, candidates, kinds), by the likelihood of the right ones. With few items they stay near the usual."""
    usual, has_right = evidence.new_tensor([*USUAL_WEIGHTS.values()]), are_right.any(1)
    with torch.inference_mode(False), torch.enable_grad():
        evidence, are_wrong = evidence[has_right].clone(), ~are_right[has_right]
        weights = usual.clone().requires_grad_()
        optimizer = torch.optim.LBFGS([weights], max_iter=50, line_search_fn="strong_wolfe")

        def cost() -> Tensor:
            optimizer.zero_grad()
            log_p = (evidence @ weights).log_softmax(1).masked_fill(are_wrong, -torch.inf).logsumexp(1)
            total = (prior * (weights - usual).square().sum() - log_p.sum()) / (len(log_p) + 1)
            total.backward()
            return total

        optimizer.step(cost)
    return weights.detach()
