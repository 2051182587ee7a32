"""Learning which sentences entail which (Chheda et al. 2021, section 3.3)."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import interval_95
from boxexp.box import BoxRegularizer
from boxexp.data.entailment import SentencePairs, SentenceSplit
from boxexp.encoders.sentences import Tokens
from boxexp.errors import require
from boxexp.objectives import Objective, Pairs
from boxexp.runs.sentences import SentenceModel, save_sentence_model
from boxexp.tasks import metrics
from boxexp.tasks.network import NetworkTask
from boxexp.tasks.schedule import Schedule

log = logging.getLogger(__name__)

_BATCHES_A_POOL = 50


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


class EntailmentTask(NetworkTask):
    model: SentenceModel

    def __init__(
        self,
        split: SentenceSplit,
        model: SentenceModel,
        objective: Objective,
        regularizer: BoxRegularizer | None,
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        batch_size: int,
        seed: int,
        processes: int = 1,
    ) -> None:
        require(batch_size > 0, f"data.batch_size must be positive, not {batch_size}.")
        super().__init__(model, optimizer, schedule, -(-len(split.train) // batch_size), seed, processes)
        self.split, self.objective, self.regularizer = split, objective, regularizer
        self.chosen_on = "train/accuracy" if split.valid is split.train else "val/accuracy"
        self._batch_size, self._batched_for = batch_size, -1

        sentences = split.train.premises + split.train.hypotheses
        numbers = {sentence: number for number, sentence in enumerate(dict.fromkeys(sentences))}
        self._pairs = np.array([numbers[sentence] for sentence in sentences]).reshape(2, -1)
        self._tokens, cut = model.encoder.tokenize(list(numbers))
        if cut:
            log.info(f"{cut:,} training sentences are cut to their first {model.encoder.max_length} tokens.")

    def training_step(self, _: Any, step: int) -> Tensor:
        if self._batched_for != self.current_epoch:
            rng = np.random.default_rng([self.seed, 1, self.current_epoch])
            self._rows = bucketed(self._pairs[0], np.array([*map(len, self._tokens)]), self._batch_size, rng)
            self._batched_for = self.current_epoch
        rows = self._rows[self.begin_batch(step)[0] % len(self._rows)]  # the last step may have processes to spare
        child, parent = self.model.child_and_parent(*(self._encode(side) for side in self._pairs[:, rows]))
        holds = torch.from_numpy(self.split.train.entails[rows]).to(self.device)
        self.objective.progress = self.progress
        loss = self.objective.weight * self.objective(Pairs(child, parent, holds))
        if self.regularizer:
            loss = loss + (self.regularizer(child) + self.regularizer(parent)) / 2
        self.add_loss(loss.item())
        return loss

    def _encode(self, sentences: np.ndarray) -> Tensor:
        distinct, places = np.unique(sentences, return_inverse=True)
        tokens: Tokens = [self._tokens[number] for number in distinct]
        return self.model.encoder(tokens).index_select(0, torch.from_numpy(places).to(self.device))

    def _scores(self, pairs: SentencePairs) -> np.ndarray:
        self.model.eval()
        scores = self.model.score(pairs.premises, pairs.hypotheses)
        self.model.train()
        self.require_finite(bool(np.isfinite(scores).all()), "A score")
        return scores

    def validate(self) -> tuple[dict[str, float], float]:
        scores, entails = self._scores(self.split.valid), self.split.valid.entails
        threshold = metrics.best_threshold(scores[entails], scores[~entails], metrics.margin_of_counts)
        return {self.chosen_on: float(((scores >= threshold) == entails).mean())}, threshold

    def save_best(self, folder: Path) -> None:
        save_sentence_model(self.model, self.best_weights, self._threshold, folder)

    def test(self) -> dict[str, float]:
        measured: dict[str, float] = {}
        for name, pairs in self.split.tests.items():
            right = (self._scores(pairs) >= self._threshold) == pairs.entails
            key = "test/accuracy" if name == "test" else f"test/{name}_accuracy"
            measured |= {key: float(right.mean()), f"{key}_ci95": interval_95(right)}
        if test := self.split.tests.get("test"):
            majority = self.split.train.entails.mean() > 0.5
            coins = np.random.default_rng(self.seed).random(len(test)) < 0.5
            measured["test/majority_accuracy"] = float((test.entails == majority).mean())
            measured["test/random_accuracy"] = float((test.entails == coins).mean())
        return measured
