"""From texts to vectors: the meaning, by a pretrained encoder that does not train, and then the hashed words."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from boxexp.encoders import FrozenEncoder
from boxexp.encoders.sentences import like_lengths
from boxexp.encoders.vector_cache import VectorCache, digest_of

_TEXTS_AT_ONCE = 2048
_WORDS_WIDTH, _WORDS_LENGTH = 1024, 0.7


def meanings(vectors: Tensor) -> Tensor:
    """Their part that comes from the encoder, which has unit length."""
    return vectors[:, :-_WORDS_WIDTH]


class TextVectors(nn.Module):
    """The mean of the training texts is the origin, as much of a vector is common to all texts."""

    centre: Tensor

    def __init__(self, encoder: FrozenEncoder) -> None:
        super().__init__()
        self.encoder, self.pooled_width = encoder, encoder.pooler.width(encoder.body.config.hidden_size)
        self.width = self.pooled_width + _WORDS_WIDTH
        self.register_buffer("centre", torch.zeros(self.pooled_width))

    def forward(self, texts: Sequence[str], pooled: np.ndarray | None = None) -> Tensor:
        """`pooled` is what `cached` gave for these texts."""
        from boxexp.tasks.classification.spelling import hashed_words  # only text needs scikit-learn and NLTK

        pooled = self._pooled(texts) if pooled is None else pooled
        meaning = normalize(torch.from_numpy(pooled).float() - self.centre.cpu(), dim=1)
        return torch.cat([meaning, _WORDS_LENGTH * hashed_words(texts, _WORDS_WIDTH)], 1)

    def cached(self, texts: Sequence[str]) -> np.ndarray:
        """Before centring. A run that is repeated or resumed finds them in the cache."""
        cache = VectorCache(f"items-{digest_of(self.encoder)}")
        known = {text: row for text, row in cache.read(set(texts)).items() if len(row) == 2 * self.pooled_width}
        new = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        with tqdm(desc="Encoding", total=len(new), unit=" texts", leave=False, disable=None, delay=1) as bar:
            for first in range(0, len(new), _TEXTS_AT_ONCE):
                part = new[first : first + _TEXTS_AT_ONCE]
                rows = {text: row.tobytes() for text, row in zip(part, self._pooled(part), strict=True)}
                cache.write(rows)
                known |= rows
                bar.update(len(part))
        return np.frombuffer(bytearray().join(known[text] for text in texts), "<f2").reshape(-1, self.pooled_width)

    @torch.no_grad()
    def _pooled(self, texts: Sequence[str]) -> np.ndarray:
        """Of unit length, and rounded to what the cache holds."""
        tokens, _ = self.encoder.eval().tokenize(texts)
        pooled, device = np.empty((len(texts), self.pooled_width), "<f2"), self.centre.device
        for batch in like_lengths(tokens):
            padded = pad_sequence([torch.tensor(tokens[number]) for number in batch], True, -1).to(device)
            with torch.autocast(device.type, enabled=False):
                pooled[batch] = normalize(self.encoder.pool(padded.clamp(min=0), padded >= 0), dim=1).cpu()
        return pooled
