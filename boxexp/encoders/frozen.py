"""A pretrained transformer that stays as it is, under a linear head that trains."""

from collections.abc import Sequence
from typing import Any

from torch import nn

from boxexp.encoders.pooler import Recipe
from boxexp.encoders.transformer import TransformerEncoder


class FrozenEncoder(TransformerEncoder):
    """A pretrained transformer that does not train, under a linear head that does.

    `name` is a hub name or a folder. With `layers`, those above are left out. It pools as `TransformerEncoder` does.
    """

    def __init__(
        self,
        width: int,
        sentences: Sequence[str],
        name: str = "sentence-transformers/all-MiniLM-L6-v2",
        layers: int | None = None,
        max_length: int = 64,
        pooling: str = "auto",
    ) -> None:
        super().__init__(width, sentences, name, layers, keep_dropout=False, max_length=max_length, pooling=pooling)

    def _setup(self, width: int, body: Any, tokenizer: Any, max_length: int, recipe: Recipe) -> None:
        super()._setup(width, body.requires_grad_(False), tokenizer, max_length, recipe)
        self.head = nn.Sequential(nn.Linear(self.pooler.width(body.config.hidden_size), width))
