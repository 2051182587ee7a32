"""A pretrained transformer, pooled as its own files say."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from boxexp.encoders.pooler import Pooler, Recipe, load_recipe
from boxexp.encoders.pretrained import load_pretrained, model_config, transformers
from boxexp.encoders.sentences import SentenceEncoder
from boxexp.errors import optional, require

_CHARACTERS_A_TOKEN = 100  # bounds the work on a huge input, of which only the start is kept


class TransformerEncoder(SentenceEncoder):
    """A pretrained transformer, such as RoBERTa, that is fine-tuned.

    `name` is a hub name or a folder. With `layers`, those above are left out.

    With `frozen_layers`, the embeddings and that many layers stay as they are.

    A model of sentence-transformers brings its own pooling, dense layers and default prompt, and reads at most its own
    length. Any other model is pooled by the mean, and so is every model with `pooling="mean"`.
    """

    def __init__(
        self,
        width: int,
        sentences: Sequence[str],
        name: str = "FacebookAI/roberta-base",
        layers: int | None = None,
        frozen_layers: int = 0,
        keep_dropout: bool = True,
        lr_factor: float = 0.02,
        max_length: int = 128,
        pooling: str = "auto",
    ) -> None:
        require(layers is None or layers >= 1, f"layers must be at least 1, not {layers}.")
        require(pooling in ("auto", "mean"), f"pooling is auto or mean, not {pooling!r}.")
        body, tokenizer = load_pretrained(name, layers)
        with torch.random.fork_rng([]):  # loading draws weights that it then replaces
            recipe = load_recipe(name) if pooling == "auto" else Recipe(Pooler())
        if recipe.tokenizer:
            tokenizer.normalizer = recipe.tokenizer.normalizer
        self._setup(width, body, tokenizer, min(max_length, recipe.max_length or max_length), recipe)
        self.lr_factor, self._dropout = lr_factor, keep_dropout
        count = self.body.config.num_hidden_layers
        require(0 <= frozen_layers <= count, f"{name} has {count} layers, so frozen_layers cannot be {frozen_layers}.")
        if frozen_layers:
            stacks = (m for m in self.body.modules() if isinstance(m, nn.ModuleList) and len(m) == count)
            stack: Any = next(stacks, None)
            require(stack, f"the layers of {name} cannot be told apart. Use encoder.frozen_layers=0.")
            self.body.requires_grad_(False)
            stack[frozen_layers:].requires_grad_(True)

    def _setup(self, width: int, body: Any, tokenizer: Any, max_length: int, recipe: Recipe) -> None:
        require(not body.config.is_encoder_decoder, "this takes an encoder, not an encoder-decoder model.")
        positions = getattr(body.config, "max_position_embeddings", max_length + 2) - 2  # RoBERTa reserves two
        pooled = recipe.pooler.width(body.config.hidden_size)
        SentenceEncoder.__init__(self, width, pooled, pooled, min(max_length, positions))
        self.body: Any = body
        self._tokenizer, self._dropout = tokenizer, False
        self.pooler, self._prompt = recipe.pooler, recipe.prompt
        tokenizer.enable_truncation(self.max_length)
        marks = tokenizer.encode(self._prompt).special_tokens_mask
        self.prompt_length = len(marks) - marks[-1] if self._prompt else 0  # without the token that ends a text
        fix = "Raise encoder.max_length."
        require(self.prompt_length < self.max_length - 1, f"the model's prompt leaves no room for a text. {fix}")

    def blueprint(self) -> dict[str, Any]:
        config = {key: value for key, value in self.body.config.to_dict().items() if not key.startswith("_")}
        recipe = {"pooler": self.pooler.blueprint(), "prompt": self._prompt}
        return {key: value for key, value in recipe.items() if value} | {
            "width": self.width,
            "config": config,
            "tokenizer": self._tokenizer.to_str(),
            "max_length": self.max_length,
        }

    @classmethod
    def rebuild(
        cls,
        width: int,
        config: dict[str, Any],
        tokenizer: str,
        max_length: int,
        pooler: Sequence[dict[str, Any]] = (),
        prompt: str = "",
    ) -> Self:
        encoder = cls.__new__(cls)
        body = transformers().AutoModel.from_config(model_config(config), trust_remote_code=False)
        splitter = optional("tokenizers", "transformers").Tokenizer.from_str(tokenizer)
        encoder._setup(width, body.float(), splitter, max_length, Recipe(Pooler.rebuild(pooler), prompt))
        return encoder

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.body.train(mode and self._dropout)
        return self

    def tokenize(self, sentences: Sequence[str]) -> tuple[list[list[int]], int]:
        most = _CHARACTERS_A_TOKEN * self.max_length
        starts = [self._prompt + sentence[:most].encode(errors="replace").decode() for sentence in sentences]
        encoded = self._tokenizer.encode_batch(starts)
        cut = (bool(one.overflowing) or len(sentence) > most for one, sentence in zip(encoded, sentences, strict=True))
        rows = self.body.get_input_embeddings().num_embeddings
        return [[token for token in one.ids if token < rows] or [0] for one in encoded], sum(cut)

    def pool(self, tokens: Tensor, real: Tensor) -> Tensor:
        states = self.body(input_ids=tokens, attention_mask=real.long()).last_hidden_state
        return self.pooler(states, real, self.prompt_length)
