"""A trained model of entailment between any two sentences."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from boxexp.encoders import FrozenEncoder, LSTMEncoder, SentenceEncoder, TransformerEncoder
from boxexp.errors import UserError, require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.scores import Score
from boxexp.io.table import clean_text
from boxexp.objectives.classifier import PairNetwork
from boxexp.runs.descriptions import describe, name_of
from boxexp.runs.networks import NetworkModel, rebuild_all
from boxexp.runs.storage import Arrays, Description

log = logging.getLogger(__name__)

_TOKENS_AT_ONCE, _PAIRS_AT_ONCE = 2048, 20_000
_BUILT_IN: list[Any] = [FrozenEncoder.rebuild, LSTMEncoder.rebuild, TransformerEncoder.rebuild, PairNetwork]


@dataclass(frozen=True)
class Roles:
    """How two sentences become a child and a parent.

    The child is the `denominator` of P = Vol(premise ∩ hypothesis) / Vol(child). With separate `heads`
    the encoder is twice as wide, and each role reads its own half; entailment is then not transitive.
    """

    denominator: str = "premise"
    heads: str = "shared"

    def __post_init__(self) -> None:
        require(self.denominator in ("premise", "hypothesis"), "denominator is 'premise' or 'hypothesis'.")
        require(self.heads in ("shared", "separate"), "heads is 'shared' or 'separate'.")

    def width(self, geometry: Geometry) -> int:
        return geometry.width * (2 if self.heads == "separate" else 1)


class SentenceModel(NetworkModel):
    """A trained model of entailment between sentences, as `boxexp.load` returns it."""

    usage = (
        "This model encodes any sentence, so it has no fixed set of names to list, export, draw or start from. "
        "It answers `boxexp query RUN --pairs FILE`, and boxexp.load(RUN).embed(sentences) gives their embeddings."
    )
    pair_columns = ("premise", "hypothesis")

    def __init__(self, encoder: SentenceEncoder, geometry: Geometry, scorer: Score, roles: Roles) -> None:
        super().__init__()
        self.encoder, self.geometry, self.scorer, self.roles = encoder, geometry, scorer, roles

    def state(self) -> tuple[Description, Arrays]:
        encoder = {"_target_": name_of(self.encoder.rebuild)} | self.encoder.blueprint()
        parts = {"geometry": describe(self.geometry), "score": describe(self.scorer), "encoder": encoder}
        return {"roles": vars(self.roles)} | parts, self.weights()

    @classmethod
    def from_state(cls, description: Description, arrays: Arrays, trust: bool) -> Self:
        encoder, geometry, score = rebuild_all(
            [description[key] for key in ("encoder", "geometry", "score")], trust, _BUILT_IN
        )
        return cls(encoder, geometry, score, Roles(**description["roles"])).with_weights(arrays)

    @torch.no_grad()
    def embed(self, sentences: str | Iterable[str], role: str = "premise") -> Regions:
        """The region of a sentence, or of several, in NumPy. The role matters only with separate heads."""
        require(role in ("premise", "hypothesis"), f"role is 'premise' or 'hypothesis', not {role!r}.")
        vectors = self._vectors(_texts(sentences))
        regions = self._as_role(vectors[0] if isinstance(sentences, str) else vectors, role)
        return self.geometry.map(lambda array: array.cpu().numpy(), regions)

    def score(self, premise: str | Iterable[str], hypothesis: str | Iterable[str]) -> NDArray[np.float64]:
        """How strongly each premise entails its hypothesis; higher is better. One sentence goes with any number."""
        premises, hypotheses = _texts(premise), _texts(hypothesis)
        premises *= len(hypotheses) if isinstance(premise, str) else 1
        hypotheses *= len(premises) if isinstance(hypothesis, str) else 1
        require(
            len(premises) == len(hypotheses), f"There are {len(premises)} premises for {len(hypotheses)} hypotheses."
        )
        scores = self.score_lists(premises, hypotheses)
        return scores[0] if isinstance(premise, str) and isinstance(hypothesis, str) else scores

    @torch.no_grad()
    def score_lists(self, premises: list[str], hypotheses: list[str], strict: bool = True) -> NDArray[np.float64]:
        """A benchmark counts every pair, so it is not `strict` about sentences that the model cannot read."""
        scores = np.empty(len(premises))
        for start in range(0, len(premises), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            vectors = self._vectors(premises[part] + hypotheses[part], strict)
            scores[part] = self.scorer(*self.child_and_parent(*vectors.chunk(2))).cpu().numpy()
        return scores

    def holds(self, premise: str | Iterable[str], hypothesis: str | Iterable[str]) -> NDArray[np.bool_]:
        """Whether each premise entails its hypothesis, by the model's `threshold`."""
        return self.score(premise, hypothesis) >= self.threshold

    def child_and_parent(self, premises: Tensor, hypotheses: Tensor) -> tuple[Regions, Regions]:
        """From the encoder's outputs."""
        pair = self._as_role(premises, "premise"), self._as_role(hypotheses, "hypothesis")
        return pair if self.roles.denominator == "premise" else (pair[1], pair[0])

    def _as_role(self, vectors: Tensor, role: str) -> Regions:
        width = self.geometry.width
        return self.geometry(vectors[..., :width] if role == "premise" else vectors[..., -width:])

    @torch.no_grad()
    def _vectors(self, sentences: list[str], strict: bool = True) -> Tensor:
        """Encodes each distinct sentence once, among others of its length."""
        numbers = {sentence: number for number, sentence in enumerate(dict.fromkeys(sentences))}
        tokens, cut = self.encoder.tokenize(list(numbers))
        if cut and strict:
            log.warning(
                f"{cut:,} of {len(tokens):,} sentences were cut to their first {self.encoder.max_length} tokens."
            )
        for text, ids in zip(numbers, tokens, strict=True) if strict else ():
            if not text or set(ids) == {self.encoder.unknown}:
                raise UserError(f"The model knows no word of {text!r:.80}, so it cannot score that. Leave it out.")

        vectors = torch.empty(
            len(tokens), self.encoder.width, dtype=torch.float32, device=next(self.parameters()).device
        )
        waiting = sorted(range(len(tokens)), key=lambda number: len(tokens[number]))
        while waiting:
            size = max(1, _TOKENS_AT_ONCE // len(tokens[waiting[-1]]))
            batch, waiting[-size:] = waiting[-size:], []
            vectors[batch] = self.encoder([tokens[number] for number in batch])
        return vectors[[numbers[sentence] for sentence in sentences]]


def _texts(sentences: str | Iterable[str]) -> list[str]:
    texts = [sentences] if isinstance(sentences, str) else list(sentences)
    require(all(isinstance(text, str) for text in texts), "Sentences must be text.")
    return [clean_text(text) for text in texts]
