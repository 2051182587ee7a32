"""Heads, which turn an item's vector into a probability for every label."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from boxexp.box.label_layer import BoxLabelLayer, Relatives, rates_given_parents
from boxexp.errors import require
from boxexp.hierarchy.edges import Edges

_ALMOST_SURE = 1e-7  # keeps log(1 - p) finite


class LabelSet(NamedTuple):
    """What a head is told about the labels."""

    edges: Edges  # (child, parent)
    rates: np.ndarray  # the share of the training items that have each, smoothed so that none is 0 or 1
    choices: np.ndarray  # those that can be an item's narrowest label: the leaves, and any that an example has

    @property
    def size(self) -> int:
        return len(self.rates)


class Targets(NamedTuple):
    """Both are (items, labels), of 0 and 1."""

    narrowest: Tensor
    within: Tensor  # with all their ancestors


class Scores(NamedTuple):
    within: Tensor  # (items, labels): the probability that an item belongs to a label, or to one below it
    narrowest: Tensor  # (items, choices): that it belongs to the label, and to none below it


class Head(nn.Module, ABC):
    """The base class of heads. A subclass is built from the width of a vector and a `LabelSet`, and has `forward`."""

    edges: Tensor
    choices: Tensor

    def __init__(self, labels: LabelSet) -> None:
        super().__init__()
        self.register_buffer("edges", torch.from_numpy(labels.edges).long(), persistent=False)
        self.register_buffer("choices", torch.from_numpy(labels.choices).long(), persistent=False)

    @abstractmethod
    def forward(self, vectors: Tensor) -> Tensor:
        """The log probability that each item belongs to each label: (items, width) to (items, labels)."""

    def loss(self, vectors: Tensor, targets: Targets) -> Tensor:
        """Cross-entropy, summed over the labels and averaged over the items."""
        log_p = self(vectors).float()
        log_q = torch.log(_ALMOST_SURE - torch.expm1(log_p))
        return -torch.lerp(log_q, log_p, targets.within).sum() / len(vectors)

    def scores(self, vectors: Tensor) -> Scores:
        """An item that belongs to a label is taken to belong to each of its children independently."""
        log_p, (child, parent) = self(vectors).T.contiguous(), self.edges.T
        not_below = torch.log(_ALMOST_SURE - torch.expm1((log_p[child] - log_p[parent]).clamp(max=0))).clamp(max=0)
        return Scores(log_p.exp().T, log_p.index_add(0, parent, not_below)[self.choices].exp().T)

    def rate_factors(self) -> dict[nn.Parameter, float]:
        """Parameters that have a multiple of the learning rate, and no weight decay."""
        return {}


class _Logits(nn.Linear):
    """Starts at these rates. Its output is laid out label by label, as the targets are and as `Relatives` needs."""

    def __init__(self, width: int, rates: Tensor) -> None:
        super().__init__(width, len(rates))
        self.bias.data = rates.logit().float()

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.addmm(self.bias[:, None], self.weight, vectors.T).T


def _cross_entropy(logits: Tensor, targets: Targets) -> Tensor:
    return binary_cross_entropy_with_logits(logits.T, targets.within.T, reduction="sum") / len(logits)


class FlatHead(Head):
    """A sigmoid for each label. It ignores the hierarchy, so a child may be likelier than its parent."""

    def __init__(self, width: int, labels: LabelSet) -> None:
        super().__init__(labels)
        self.linear = _Logits(width, torch.from_numpy(labels.rates))

    def forward(self, vectors: Tensor) -> Tensor:
        return logsigmoid(self.linear(vectors))

    def loss(self, vectors: Tensor, targets: Targets) -> Tensor:
        return _cross_entropy(self.linear(vectors).float(), targets)


class ProductHead(Head):
    """A label's probability is the product of a sigmoid of its own and those of all its ancestors."""

    def __init__(self, width: int, labels: LabelSet) -> None:
        super().__init__(labels)
        self.linear = _Logits(width, rates_given_parents(labels.rates, labels.edges))
        self.ancestors = Relatives(labels.edges, labels.size)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.ancestors(logsigmoid(self.linear(vectors).T)).T


class MaxHead(FlatHead):
    """A label has the largest sigmoid among itself and its descendants. Each sigmoid trains on its own label."""

    def __init__(self, width: int, labels: LabelSet) -> None:
        super().__init__(width, labels)
        self.descendants = Relatives(labels.edges, labels.size, descendants=True)

    def _largest(self, logits: Tensor) -> Tensor:
        return self.descendants(logits.T, "max").T

    def forward(self, vectors: Tensor) -> Tensor:
        return logsigmoid(self._largest(self.linear(vectors)))


class ConstrainedHead(MaxHead):
    """C-HMCNN (Giunchiglia and Lukasiewicz 2020), which takes the largest sigmoid in training too."""

    def loss(self, vectors: Tensor, targets: Targets) -> Tensor:
        """A true label takes the largest among its true descendants, so that it never raises a false one."""
        logits, is_true = self.linear(vectors).float(), targets.within > 0
        largest = torch.where(is_true, self._largest(logits.masked_fill(~is_true, -1e30)), self._largest(logits))
        return _cross_entropy(largest, targets)


class BoxHead(Head):
    """Labels are nested Gumbel boxes, as `boxexp.box.BoxLabelLayer` has them."""

    def __init__(
        self, width: int, labels: LabelSet, dim: int = 256, lr_factor: float = 6.0, focus: float = 10.0
    ) -> None:
        super().__init__(labels)
        require(lr_factor >= 0, f"lr_factor cannot be negative, as {lr_factor} is.")
        self.layer = BoxLabelLayer(width, labels.size, labels.edges, dim, labels.rates, focus)
        self.lr_factor = lr_factor

    def forward(self, vectors: Tensor) -> Tensor:
        return self.layer(vectors)

    def rate_factors(self) -> dict[nn.Parameter, float]:
        return {self.layer.corners: self.lr_factor}


class SoftmaxHead(Head):
    """One softmax over the labels that can be narrowest, for items that mostly have a single one.

    A label's weights are the sum of its own and its ancestors', so a label with few examples learns from its relatives.
    """

    def __init__(self, width: int, labels: LabelSet, scale: float = 1.0) -> None:
        super().__init__(labels)
        self.weight, self.scale = nn.Parameter(torch.zeros(labels.size, width)), scale
        self.ancestors = Relatives(labels.edges, labels.size)
        self.descendants = Relatives(labels.edges, labels.size, descendants=True)

    def logits(self, vectors: Tensor) -> Tensor:
        """(items, choices)."""
        return self.scale * vectors @ self.ancestors(self.weight)[self.choices].T

    def scores_of(self, logits: Tensor) -> Scores:
        narrowest = logits.softmax(1)
        by_label = narrowest.new_zeros(len(self.weight), len(logits)).index_copy(0, self.choices, narrowest.T)
        return Scores(self.descendants(by_label).T.clamp(max=1), narrowest)

    def scores(self, vectors: Tensor) -> Scores:
        return self.scores_of(self.logits(vectors))

    def forward(self, vectors: Tensor) -> Tensor:
        return self.scores(vectors).within.log()

    def loss(self, vectors: Tensor, targets: Targets) -> Tensor:
        log_p = self.logits(vectors).float().log_softmax(1)
        return -(targets.narrowest[:, self.choices] * log_p).sum() / len(vectors)
