"""From terms to vectors, through any encoder of sentences."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, normalize
from tqdm import tqdm

from boxexp.encoders import SentenceEncoder, TransformerEncoder
from boxexp.encoders.sentences import like_lengths
from boxexp.encoders.vector_cache import VectorCache, digest_of
from boxexp.tasks.placement.taxonomy import Term

NAME, WHOLE, OPENING = range(3)  # a frozen encoder's vectors of a term

_TERMS_AT_ONCE = 1024
_DECAY = 0.7  # of the weight of a token in the opening, from one to the next


class TermEncoder(nn.Module):
    """`vectors` gives what a model keeps of a term, and `forward` makes that as wide as the geometry.

    A frozen transformer gives three unit vectors a term: that of its name alone, of its whole text, and of the
    opening of its definition, which usually names its kind. Any other encoder gives its own output.
    """

    centre: Tensor

    def __init__(self, encoder: SentenceEncoder, cached: bool = False) -> None:
        super().__init__()
        self.encoder, self._cached = encoder, cached
        tuned = any(weight.requires_grad for weight in encoder.body.parameters())
        self.frozen = isinstance(encoder, TransformerEncoder) and not tuned
        self.register_buffer("centre", torch.zeros(3, next(encoder.head.parameters()).shape[1]))

    def forward(self, vectors: Tensor, noisy: bool = False) -> Tensor:
        """With `noisy`, training drops half of the input, or the head would learn each term's parent by heart."""
        vectors = vectors.to(self.centre)
        if not self.frozen:
            return vectors
        summed = 3 * (vectors[:, WHOLE] + vectors[:, OPENING])  # scaled to the size that a layer's start expects
        return self.encoder.head(dropout(summed, 0.5, noisy and self.training)).float()

    def vectors(self, terms: Sequence[Term], centring: bool = False) -> Tensor:
        """With `centring`, the mean of these terms becomes the origin, as much of a vector is common to all texts."""
        if not self.frozen:
            return self._outputs(terms)
        vectors = torch.empty(len(terms), *self.centre.shape, dtype=torch.float16)
        parts = [slice(first, first + _TERMS_AT_ONCE) for first in range(0, len(terms), _TERMS_AT_ONCE)]
        with tqdm(desc="Encoding", total=len(terms), unit=" terms", leave=False, disable=None, delay=1) as bar:
            for part in parts:
                vectors[part] = self._pooled(terms[part], bar)
        if centring:
            sums = [normalize(vectors[part].float(), dim=-1).sum(0) for part in parts]
            self.centre.copy_(torch.stack(sums).sum(0) / len(terms))
        for part in parts:
            vectors[part] = normalize(normalize(vectors[part].float(), dim=-1) - self.centre.cpu(), dim=-1)
        return vectors

    def count_cut(self, terms: Sequence[Term]) -> int:
        """How many are too long to be read to their end."""
        parts = (terms[first : first + _TERMS_AT_ONCE] for first in range(0, len(terms), _TERMS_AT_ONCE))
        return sum(self.encoder.tokenize([term.text for term in part])[1] for part in parts)

    def _outputs(self, terms: Sequence[Term]) -> Tensor:
        tokens, _ = self.encoder.tokenize([term.text for term in terms])
        batches = [*like_lengths(tokens)]
        shown = tqdm(batches, "Encoding", unit=" batches", leave=False, disable=self.training or None, delay=1)
        outputs = torch.cat([self.encoder([tokens[number] for number in batch]) for batch in shown])
        return outputs.index_select(0, torch.from_numpy(np.concatenate(batches).argsort()).to(outputs.device))

    def _pooled(self, terms: Sequence[Term], bar: tqdm) -> Tensor:
        keys = {term: "\t".join(term) for whole in terms for term in (Term(whole.name), whole)}
        known = self._cache.read(keys.values()) if self._cached else {}
        known = {key: value for key, value in known.items() if len(value) == 4 * self.centre.shape[1]}
        new = [term for term, key in keys.items() if key not in known]
        if new:
            fresh = {keys[term]: row.tobytes() for term, row in zip(new, self._read(new), strict=True)}
            known |= fresh
            if self._cached:
                self._cache.write(fresh)
        bar.update(len(terms))
        both = bytearray().join(known[keys[term]] for whole in terms for term in (Term(whole.name), whole))
        return torch.from_numpy(np.frombuffer(both, "<f2").reshape(len(terms), 4, -1)[:, [0, 2, 3]])

    @torch.no_grad()
    def _read(self, terms: list[Term]) -> np.ndarray:
        """(terms, 2, hidden): the whole text and its opening, rounded to what the cache holds."""
        tokens, _ = self.encoder.tokenize([term.text for term in terms])
        names, _ = self.encoder.tokenize([term.name for term in terms])
        pooled, device = np.empty((len(terms), 2, self.centre.shape[1]), "<f2"), self.centre.device
        encoder = cast(TransformerEncoder, self.encoder)
        body = encoder.body.eval()  # or dropout would reach the cache
        for batch in like_lengths(tokens):
            lengths, starts = (torch.tensor([len(side[n]) for n in batch])[:, None] for side in (tokens, names))
            places = torch.arange(len(tokens[batch[-1]]))
            # With no definition to read, the end of the name stands in for its opening.
            steps = torch.where(starts < lengths, places - starts, (lengths - 2).clamp(min=0) - places)
            real = places < lengths
            weights = normalize(torch.stack([real, real * (steps >= 0) * _DECAY ** steps.abs().float()], 1), 1, dim=-1)
            padded = torch.zeros_like(real, dtype=torch.long)
            padded[real] = torch.tensor([token for number in batch for token in tokens[number]])
            with torch.autocast(device.type, enabled=False):
                states = body(input_ids=padded.to(device), attention_mask=real.long().to(device)).last_hidden_state
                means = weights @ states.cpu().float()
                if encoder.pooler.layers:  # the opening passes through them as a text of one token
                    whole = encoder.pooler(states, real.to(device), encoder.prompt_length)
                    opening = encoder.pooler(means[:, 1:].to(states), real[:, :1].to(device))
                    means = torch.stack([whole, opening], 1).cpu().float()
            pooled[batch] = means.numpy()
        return pooled

    @cached_property
    def _cache(self) -> VectorCache:
        return VectorCache(digest_of(cast(TransformerEncoder, self.encoder)))
