"""Pairs of sentences in batches, labelled by whether the first entails the second."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from boxexp.encoders.sentences import SentenceEncoder, Tokens
from boxexp.errors import require
from boxexp.tasks.entailment.pairs import SentencePairs
from boxexp.tasks.entailment.splits import MNLI_CHECKSUM, MNLI_URL, SentenceSplit, fingerprint, load_sentences
from boxexp.training.base_datamodule import TaskDataModule

_BATCHES_A_POOL = 50
_PAIRS_A_BATCH = 1000  # in validation and test


def bucketed(premises: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Batches of pairs, in random order, whose premises have much the same length.

    `premises` numbers each pair's premise. Pairs that share one stay together, so that it is encoded once.
    """
    rank = rng.permutation(len(lengths))[premises]
    order = np.argsort(rank, kind="stable")
    pool = np.arange(len(order)) // (size * _BATCHES_A_POOL)
    order = order[np.lexsort((rank[order], lengths[premises[order]], pool))]
    batches = np.split(order, range(size, len(order), size))
    return [batches[number] for number in rng.permutation(len(batches))]


@dataclass
class TokenBatch:
    sentences: tuple[Tokens, ...]  # the distinct premises, and the distinct hypotheses
    places: Tensor  # (2, pairs): which of those each pair has
    entails: Tensor

    def to(self, device: torch.device, **how: Any) -> "TokenBatch":
        return replace(self, places=self.places.to(device, **how), entails=self.entails.to(device, **how))


class TextBatch(NamedTuple):
    premises: list[str]
    hypotheses: list[str]
    entails: np.ndarray


class EntailmentDataModule(TaskDataModule):
    """MNLI, or a user's pairs in `path`. Training batches are tokenized by the encoder that is given to `tokenize`."""

    def __init__(
        self,
        path: str | None = None,
        max_pairs: int | None = None,
        validation_pairs: int = 5000,
        batch_size: int = 128,
        entails: int | None = None,
        encoding: str | None = None,
        url: str = MNLI_URL,
        checksum: str = MNLI_CHECKSUM,
        split_seed: int = 0,
        seed: int = 0,
    ) -> None:
        super().__init__()
        require(batch_size > 0, f"data.batch_size must be positive, not {batch_size}.")
        self._load = partial(
            load_sentences,
            self.checked_split_seed(split_seed),
            path,
            max_pairs,
            validation_pairs,
            entails,
            encoding,
            url,
            checksum,
        )
        self.batch_size, self.seed, self._epoch = batch_size, seed, -1
        self._tokens: Tokens = []

    @cached_property
    def split(self) -> SentenceSplit:
        return self._load()

    @property
    def sentences(self) -> list[str]:
        """Those of the training pairs, from which an encoder may make its vocabulary."""
        return self.split.train.premises + self.split.train.hypotheses

    @property
    def batches(self) -> int:
        return -(-len(self.split.train) // self.batch_size)

    def summary(self) -> dict[str, Any]:
        return self.split.summary

    def test_fingerprint(self) -> str:
        return fingerprint(self.split.tests.values())

    def describe(self) -> str:
        held = "validated on {val:,}; tested on {test:,}".format_map({"val": 0, "test": 0} | self.summary())
        return f"Trained on {len(self.split.train):,} of the {self.split.available:,} pairs given; {held}."

    def tokenize(self, encoder: SentenceEncoder) -> None:
        numbers = {sentence: number for number, sentence in enumerate(dict.fromkeys(self.sentences))}
        self._pairs = np.array([numbers[sentence] for sentence in self.sentences]).reshape(2, -1)
        (self._tokens, cut), self._epoch = encoder.tokenize(list(numbers)), -1
        if cut:
            logging.getLogger(__name__).info(
                f"{cut:,} training sentences are cut to their first {encoder.max_length} tokens."
            )

    def train_dataloader(self) -> DataLoader:
        if not self._tokens:
            require(self.trainer, "Give the encoder to datamodule.tokenize first, or leave that to a Trainer.")
            self.tokenize(self.trainer.lightning_module.model.encoder)  # type: ignore[union-attr,arg-type]
        return self.train_loader(self.batch, self.batches)

    def batch(self, epoch: int, number: int) -> TokenBatch:
        if epoch != self._epoch:
            rng, lengths = np.random.default_rng([self.seed, 1, epoch]), np.array([*map(len, self._tokens)])
            self._epoch, self._rows = epoch, bucketed(self._pairs[0], lengths, self.batch_size, rng)
        rows = self._rows[number]
        distinct, places = zip(*(np.unique(side, return_inverse=True) for side in self._pairs[:, rows]), strict=True)
        tokens = tuple([self._tokens[sentence] for sentence in side] for side in distinct)
        return TokenBatch(tokens, torch.from_numpy(np.stack(places)), torch.from_numpy(self.split.train.entails[rows]))

    def val_dataloader(self) -> DataLoader:
        return self._in_batches(self.split.valid)

    def test_dataloader(self) -> list[DataLoader]:
        return [self._in_batches(pairs) for pairs in self.split.tests.values()]

    def _in_batches(self, pairs: SentencePairs) -> DataLoader:
        parts = (slice(first, first + _PAIRS_A_BATCH) for first in range(0, len(pairs), _PAIRS_A_BATCH))
        return self.evaluation_loader(
            [TextBatch(pairs.premises[s], pairs.hypotheses[s], pairs.entails[s]) for s in parts]
        )
