"""Learning which sentences entail which (Chheda et al. 2021, section 3.3)."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.box import BoxRegularizer
from boxexp.data.entailment import SentencePairs, SentenceSplit
from boxexp.encoders.sentences import Tokens
from boxexp.errors import require
from boxexp.objectives import Objective, Pairs
from boxexp.runs.sentences import SentenceModel, save_sentence_model
from boxexp.tasks import metrics
from boxexp.tasks.base import Steps, Task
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


class EntailmentTask(Task):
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
    ) -> None:
        require(batch_size > 0, f"data.batch_size must be positive, not {batch_size}.")
        self.steps = Steps(-(-len(split.train) // batch_size))
        super().__init__(optimizer, schedule, self.steps.count)
        self.split, self.model, self.objective, self.regularizer = split, model, objective, regularizer
        self.chosen_on = "train/accuracy" if split.valid is split.train else "val/accuracy"
        self._batch_size, self._seed, self._batched_for = batch_size, seed, -1
        self._best_weights: dict[str, Tensor] = {}

        sentences = split.train.premises + split.train.hypotheses
        numbers = {sentence: number for number, sentence in enumerate(dict.fromkeys(sentences))}
        self._pairs = np.array([numbers[sentence] for sentence in sentences]).reshape(2, -1)
        self._tokens, cut = model.encoder.tokenize(list(numbers))
        if cut:
            log.info(f"{cut:,} training sentences are cut to their first {model.encoder.max_length} tokens.")

    def get_extra_state(self) -> Any:
        return super().get_extra_state(), self._best_weights

    def set_extra_state(self, state: Any) -> None:
        super().set_extra_state(state[0])
        self._best_weights = state[1]

    def training_step(self, _: Any, index: int) -> Tensor:
        if self._batched_for != self.current_epoch:
            rng, lengths = (
                np.random.default_rng([self._seed, 1, self.current_epoch]),
                np.array([*map(len, self._tokens)]),
            )
            self._batched_for, self._rows = (
                self.current_epoch,
                bucketed(self._pairs[0], lengths, self._batch_size, rng),
            )
        torch.manual_seed(np.random.default_rng([self._seed, 3, self.current_epoch, index]).integers(2**63))  # dropout
        rows = self._rows[index]
        child, parent = self.model.child_and_parent(*(self._encode(side) for side in self._pairs[:, rows]))
        holds = torch.from_numpy(self.split.train.entails[rows]).to(self.device)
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

    def keep(self) -> None:
        learned = ((name, weight) for name, weight in self.model.named_parameters() if weight.requires_grad)
        self._best_weights = {name: weight.detach().cpu().clone() for name, weight in learned}

    def save_best(self, folder: Path) -> None:
        save_sentence_model(self.model, self._best_weights, self._threshold, folder)

    def conclude(self) -> dict[str, float]:
        self.model.load_state_dict(self._best_weights, strict=False)
        self.model.to(self.trainer.strategy.root_device)  # Lightning moves it to the CPU after fitting
        measured = self.best_metrics()
        for name, pairs in self.split.tests.items():
            right = (self._scores(pairs) >= self._threshold) == pairs.entails
            key = "test/accuracy" if name == "test" else f"test/{name}_accuracy"
            measured |= {key: float(right.mean()), f"{key}_ci95": float(1.96 * right.std() / np.sqrt(len(right)))}
        if test := self.split.tests.get("test"):
            majority, coins = (
                self.split.train.entails.mean() > 0.5,
                np.random.default_rng(self._seed).random(len(test)) < 0.5,
            )
            measured["test/majority_accuracy"] = float((test.entails == majority).mean())
            measured["test/random_accuracy"] = float((test.entails == coins).mean())
        return measured

    def facts(self) -> dict[str, Any]:
        setting = {"device": self.trainer.strategy.root_device.type, "precision": self.trainer.precision}
        return {"engine": "autograd", "protocol": "learned", "data": self.split.summary(), "hardware": setting}
