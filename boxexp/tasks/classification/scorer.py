"""From items to the probabilities of their labels. Validation, the test and a saved model all score in this way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.metrics.calibration import probabilities
from boxexp.tasks.classification.heads import Head, LabelSet, Scores
from boxexp.tasks.classification.text_vectors import meanings

if TYPE_CHECKING:
    from boxexp.tasks.classification.neighbours import Neighbours

_SCORES_AT_ONCE = 4_000_000


class Network(nn.Module):
    """`encoder` is made from its width and that of the inputs. Vectors of text go straight to the head."""

    def __init__(
        self,
        inputs: int,
        width: int,
        encoder: Callable[..., nn.Module] | None,
        head: Callable[..., Head],
        labels: LabelSet,
    ) -> None:
        super().__init__()
        self.encoder: Any = encoder(width, inputs) if encoder else nn.Identity()
        self.head: Any = head(width if encoder else inputs, labels)


class Inputs(NamedTuple):
    given: np.ndarray  # texts, or rows of numbers
    vectors: Tensor  # what a network reads of them

    def parts(self, size: int) -> Iterator["Inputs"]:
        for first in range(0, len(self.given), size):
            yield Inputs(self.given[first : first + size], self.vectors[first : first + size])


@dataclass(frozen=True)
class Scorer:
    """The mean of some networks. With `neighbours`, each softmax also weighs their evidence, by `weights`."""

    networks: Sequence[Network]
    labels: int
    neighbours: "Neighbours | None"
    weights: Tensor

    @property
    def batch_size(self) -> int:
        return max(1, _SCORES_AT_ONCE // max(self.labels, len(self.neighbours.texts) if self.neighbours else 0))

    @torch.no_grad()
    def __call__(self, inputs: Inputs) -> Scores:
        """Uncalibrated, and on the CPU."""
        vectors = inputs.vectors.to(next(self.networks[0].parameters()))
        if self.neighbours:
            evidence = self.neighbours.evidence(inputs.given.tolist(), meanings(inputs.vectors))
            weights = self.weights.tolist()
            added = torch.zeros((), dtype=torch.float32)
            for weight, kind in zip(weights[1:], evidence, strict=True):
                added = added.add(kind, alpha=weight)
            heads = [network.head for network in self.networks]
            each = [head.scores_of(weights[0] * head.logits(vectors) + added.to(vectors)) for head in heads]
        else:
            each = [network.head.scores(network.encoder(vectors)) for network in self.networks]
        return Scores(*(torch.stack(scores).float().mean(0).cpu() for scores in zip(*each, strict=True)))

    @torch.no_grad()
    def shortlist(self, inputs: Inputs, count: int) -> tuple[Tensor, Tensor]:
        """The likeliest choices of each item, and all the evidence on each: (items, count, kinds)."""
        assert self.neighbours
        head = self.networks[0].head
        logits = head.logits(inputs.vectors.to(head.weight)).float().cpu()
        evidence = torch.stack([logits, *self.neighbours.evidence(inputs.given.tolist(), meanings(inputs.vectors))], -1)
        choices = (evidence @ self.weights.float().cpu()).topk(min(count, logits.shape[1])).indices
        return choices, evidence.take_along_dim(choices[..., None], 1)


def calibrated(raw: np.ndarray, platt_params: np.ndarray) -> np.ndarray:
    """It keeps the order of the probabilities, and so keeps a child below its parent."""
    return probabilities(np.log(raw.astype(np.float64).clip(1e-30, 1)), platt_params).astype(np.float32)
