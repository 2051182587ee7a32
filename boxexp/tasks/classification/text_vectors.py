"""From texts to unit vectors, through a pretrained encoder that does not train."""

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


class TextVectors(nn.Module):
    """The mean of the training texts is the origin, as much of a vector is common to all texts."""

    centre: Tensor

    def __init__(self, encoder: FrozenEncoder) -> None:
        super().__init__()
        self.encoder, self.width = encoder, encoder.pooler.width(encoder.body.config.hidden_size)
        self.register_buffer("centre", torch.zeros(self.width))

    def forward(self, texts: Sequence[str]) -> Tensor:
        return self.centred(self._pooled(texts))

    def centred(self, pooled: np.ndarray) -> Tensor:
        return normalize(torch.from_numpy(pooled).float() - self.centre.cpu(), dim=1)

    def cached(self, texts: Sequence[str]) -> np.ndarray:
        """Before centring. A run that is repeated or resumed finds them in the cache."""
        cache = VectorCache(f"items-{digest_of(self.encoder)}")
        known = {text: row for text, row in cache.read(set(texts)).items() if len(row) == 2 * self.width}
        new = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        with tqdm(desc="Encoding", total=len(new), unit=" texts", leave=False, disable=None, delay=1) as bar:
            for first in range(0, len(new), _TEXTS_AT_ONCE):
                part = new[first : first + _TEXTS_AT_ONCE]
                rows = {text: row.tobytes() for text, row in zip(part, self._pooled(part), strict=True)}
                cache.write(rows)
                known |= rows
                bar.update(len(part))
        return np.frombuffer(bytearray().join(known[text] for text in texts), "<f2").reshape(-1, self.width)

    @torch.no_grad()
    def _pooled(self, texts: Sequence[str]) -> np.ndarray:
        """Of unit length, and rounded to what the cache holds."""
        tokens, _ = self.encoder.eval().tokenize(texts)
        pooled, device = np.empty((len(texts), self.width), "<f2"), self.centre.device
        for batch in like_lengths(tokens):
            padded = pad_sequence([torch.tensor(tokens[number]) for number in batch], True, -1).to(device)
            with torch.autocast(device.type, enabled=False):
                pooled[batch] = normalize(self.encoder.pool(padded.clamp(min=0), padded >= 0), dim=1).cpu()
        return pooled
