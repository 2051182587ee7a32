"""What every encoder of sentences does."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from boxexp.errors import require

Tokens = Sequence[Sequence[int]]

_WORTH_A_CALL = 100  # tokens of padding
_TOKENS_AT_ONCE = 1024


class SentenceEncoder(nn.Module, ABC):
    """The base class of encoders of text. It pools a sentence's tokens, and passes the result through a head.

    A subclass is built from a width and the training sentences. The head has a layer of `hidden` units, or none
    if that is 0. `body` is the part that may be pretrained, and its learning rate is `lr_factor` times the
    optimiser's.
    """

    body: nn.Module
    unknown: int | None = None  # the token of a word that it has never seen
    lr_factor = 1.0

    def __init__(self, width: int, pooled: int, hidden: int, max_length: int) -> None:
        super().__init__()
        require(max_length >= 4, f"max_length must be at least 4, not {max_length}.")
        layer = [nn.Linear(pooled, hidden), nn.ReLU()] if hidden else []
        self.head = nn.Sequential(*layer, nn.Linear(hidden or pooled, width))
        self.width, self.max_length = width, max_length

    @abstractmethod
    def tokenize(self, sentences: Sequence[str]) -> tuple[list[list[int]], int]:
        """From 1 to `max_length` tokens for each sentence, and how many sentences were cut short."""

    @abstractmethod
    def pool(self, tokens: Tensor, real: Tensor) -> Tensor:
        """(batch, length) tokens, padded on the right where `real` is false, to (batch, pooled)."""

    @abstractmethod
    def blueprint(self) -> dict[str, Any]:
        """JSON from which `rebuild` makes this encoder again, bar its weights."""

    @classmethod
    @abstractmethod
    def rebuild(cls, *given: Any, **blueprint: Any) -> Self: ...

    def forward(self, sentences: Tokens) -> Tensor:
        """(batch, width), in float32."""
        device = next(self.parameters()).device
        order = sorted(range(len(sentences)), key=lambda number: len(sentences[number]))
        in_order = [sentences[number] for number in order]
        groups = _groups(in_order) if device.type == "cpu" else [in_order]
        padded = (torch.tensor([[*one, *[-1] * (len(g[-1]) - len(one))] for one in g], device=device) for g in groups)
        pooled = torch.cat([self.pool(tokens.clamp(min=0), tokens >= 0) for tokens in padded])
        return self.head(pooled.index_select(0, torch.tensor(order, device=device).argsort())).float()


def _groups(sentences: Tokens) -> list[Tokens]:
    """Splits sentences, which are sorted by length, wherever that spares a CPU enough padding."""
    savings = [(count * (len(sentences[-1]) - len(last)), count) for count, last in enumerate(sentences, start=1)]
    saved, cut = max(savings)
    return [sentences] if saved < _WORTH_A_CALL else _groups(sentences[:cut]) + _groups(sentences[cut:])


def like_lengths(tokens: Tokens) -> Iterator[list[int]]:
    """The numbers of texts that have much the same length, so that little is spent on padding."""
    waiting = sorted(range(len(tokens)), key=lambda number: len(tokens[number]))
    while waiting:
        size = max(1, _TOKENS_AT_ONCE // len(tokens[waiting[-1]]))
        batch, waiting[-size:] = waiting[-size:], []
        yield batch
