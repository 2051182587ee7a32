"""A bidirectional LSTM over words, with max pooling."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.encoders.pretrained import input_embeddings
from boxexp.encoders.sentences import SentenceEncoder
from boxexp.encoders.word_vectors import read_vectors
from boxexp.errors import require

log = logging.getLogger(__name__)

_WORD = re.compile(r"n't\b|\w+?(?=n't\b)|\w+|[^\w\s]")
_SCALE = 0.1  # of a coordinate of a word's first vector


def _words(sentence: str, most: int | None = None) -> list[str]:
    return [match[0] for match in islice(_WORD.finditer(sentence.lower().replace("’", "'")), most)]


class LSTMEncoder(SentenceEncoder):
    """A bidirectional LSTM over words.

    Its vocabulary is the words seen `min_count` times in `sentences`, or once if they have a pretrained vector.

    `vectors` is a GloVe or word2vec text file, or a hub model or folder whose input embeddings to use.
    Vectors wider than `embedding_dim` keep their principal components.
    """

    body: nn.Embedding
    unknown = 0

    def __init__(
        self,
        width: int,
        sentences: Sequence[str],
        embedding_dim: int = 128,
        hidden: int = 64,
        dropout: float = 0.0,
        min_count: int = 2,
        max_length: int = 128,
        vectors: str | None = None,
        head_hidden: int = 0,
    ) -> None:
        require(min(embedding_dim, hidden, min_count) >= 1, "embedding_dim, hidden and min_count must be at least 1.")
        require(head_hidden >= 0, f"head_hidden cannot be negative, as {head_hidden} is.")
        super().__init__(width, 2 * hidden, head_hidden, max_length)
        counts = Counter(word for sentence in sentences for word in _words(sentence))
        pretrained = _pretrained(vectors, counts) if vectors else {}
        words = [word for word, count in counts.items() if count >= min_count or word in pretrained]
        self.numbers = {word: number for number, word in enumerate(words, start=1)}
        self._sizes = {
            "embedding_dim": embedding_dim,
            "hidden": hidden,
            "head_hidden": head_hidden,
            "max_length": max_length,
        }
        self.body = nn.Embedding(1 + len(words), embedding_dim, sparse=True)
        self.dropout = nn.Dropout(dropout)
        # Two LSTMs on padded batches are several times faster on a CPU than one on packed sequences.
        self.rightwards, self.leftwards = (nn.LSTM(embedding_dim, hidden, batch_first=True) for _ in range(2))
        with torch.no_grad():
            self.body.weight *= _SCALE
            if pretrained:
                known = _narrowed(np.stack(list(pretrained.values())), embedding_dim)
                self.body.weight[[self.numbers[word] for word in pretrained], : known.shape[1]] = known
                log.info(f"{len(pretrained):,} of {len(words):,} words start from pretrained vectors.")

    def blueprint(self) -> dict[str, Any]:
        return {"width": self.width, "words": list(self.numbers), **self._sizes}

    @classmethod
    def rebuild(cls, width: int, words: list[str], **sizes: Any) -> Self:
        encoder = cls(width, [], **sizes)
        encoder.numbers = {word: number for number, word in enumerate(words, start=1)}
        encoder.body = nn.Embedding(1 + len(words), encoder.body.embedding_dim)
        return encoder

    def tokenize(self, sentences: Sequence[str]) -> tuple[list[list[int]], int]:
        split = [_words(sentence, self.max_length + 1) for sentence in sentences]
        tokens = [[self.numbers.get(word, 0) for word in words[: self.max_length]] or [0] for words in split]
        return tokens, sum(len(words) > self.max_length for words in split)

    def pool(self, tokens: Tensor, real: Tensor) -> Tensor:
        places = torch.arange(tokens.shape[1], device=tokens.device)
        backwards = tokens.gather(1, (real.sum(1, keepdim=True) - 1 - places).clamp(min=0))  # padding stays last
        readings = (self.rightwards, tokens), (self.leftwards, backwards)
        with torch.autocast("cpu", enabled=False):  # oneDNN has no such LSTM for a processor without bfloat16
            states = torch.cat([lstm(self.dropout(self.body(words)))[0] for lstm, words in readings], -1)
        return self.dropout(states.masked_fill(~real[..., None], -1).max(1).values)


def _pretrained(source: str, counts: Counter[str]) -> dict[str, np.ndarray]:
    path = Path(source).expanduser()
    if path.is_file() or path.suffix in (".txt", ".vec"):
        require(path.is_file(), f"there is no file {path}.")
        return read_vectors(path, counts)
    return input_embeddings(source, list(counts))


def _narrowed(vectors: np.ndarray, width: int) -> Tensor:
    """Centred, on the first principal components, at the scale of the vectors that start at random."""
    centred = vectors - vectors.mean(0) if len(vectors) > 1 else vectors
    if vectors.shape[1] > width:
        centred = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -width:]
    return torch.from_numpy(centred * (_SCALE / max(float(centred.std()), 1e-12)))
