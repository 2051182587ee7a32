"""Training and judging a model of entailment."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import interval_95
from boxexp.box import BoxRegularizer
from boxexp.encoders import SentenceEncoder
from boxexp.errors import require
from boxexp.geometries import Geometry
from boxexp.metrics import Accuracy
from boxexp.metrics.classification import best_threshold, margin_of_counts
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.objectives import Objective, Pairs
from boxexp.tasks.entailment.datamodule import TextBatch, TokenBatch
from boxexp.tasks.entailment.model import Roles, SentenceModel
from boxexp.tasks.entailment.splits import SentenceSplit
from boxexp.training.pair_module import TaskModule

_COMPARED = 16  # pairs, between the trained model and the saved one


class EntailmentModule(TaskModule):
    """Trains an encoder of sentences. `split` is that of an `EntailmentDataModule`.

    Build the encoder with the width `roles.width(geometry)` and the datamodule's `sentences`. `options` are those
    of `TaskModule`.
    """

    def __init__(
        self,
        split: SentenceSplit,
        encoder: SentenceEncoder,
        geometry: Geometry,
        objective: Objective,
        *,
        roles: Roles | None = None,
        regularizer: BoxRegularizer | None = None,
        **options: Any,
    ) -> None:
        super().__init__({"accuracy": Accuracy()}, held_out=split.valid is not split.train, **options)
        require(not self.schedule.warmup_share, "schedule.warmup_share is for the link loss of graphs.")
        require_directed(objective)
        self.model = SentenceModel(encoder, geometry, objective.score, roles or Roles()).train()
        self.split, self.objective, self.regularizer = split, objective, regularizer

    def setup(self, stage: str) -> None:
        super().setup(stage)
        for table in self.modules():
            if isinstance(table, torch.nn.Embedding) and self.trainer.world_size > 1:
                table.sparse = False  # GPUs cannot average sparse gradients

    def build_optimizer(self) -> torch.optim.Optimizer:
        return self.optimizer_with_body(self.model.encoder)

    def training_step(self, batch: TokenBatch, index: int) -> Tensor:
        sides = zip(batch.sentences, batch.places, strict=True)
        child, parent = self.model.child_and_parent(
            *(self.model.encoder(side).index_select(0, at) for side, at in sides)
        )
        loss = self.objective.weight * self.objective(Pairs(child, parent, batch.entails))
        if self.regularizer:
            loss = loss + (self.regularizer(child) + self.regularizer(parent)) / 2
        return self.log_loss(loss)

    def score_batch(self, batch: TextBatch) -> tuple[np.ndarray, np.ndarray]:
        scores = self.model.score_lists(batch.premises, batch.hypotheses, strict=False)
        self.require_finite(bool(np.isfinite(scores).all()), "A score")
        return scores[batch.entails], scores[~batch.entails]

    def choose_threshold(self, positives: np.ndarray, negatives: np.ndarray) -> float:
        return best_threshold(positives, negatives, margin_of_counts)

    def on_test_epoch_end(self) -> None:
        for number, name in enumerate(self.split.tests):
            (positives, negatives), prefix = self.outputs(number), "test/" if name == "test" else f"test/{name}_"
            self.log_metrics(prefix, self.predictions("test", (positives, negatives)), headline=name == "test")
            right = np.concatenate([positives >= self.threshold, negatives < self.threshold])
            self.log_value(f"{prefix}accuracy_ci95", interval_95(right), MetricInfo(FRACTION, higher_is_better=False))
        if test := self.split.tests.get("test"):
            majority = self.split.train.entails.mean() > 0.5
            coins = np.random.default_rng(self.seed).random(len(test)) < 0.5
            for name, guess in {"majority": majority, "random": coins}.items():
                self.log_value(f"test/{name}_accuracy", (test.entails == guess).mean(), MetricInfo(FRACTION))

    def compare_scores(self, saved: SentenceModel) -> tuple[np.ndarray, np.ndarray]:
        pairs = self.split.valid.premises[:_COMPARED], self.split.valid.hypotheses[:_COMPARED]
        return self.model.score_lists(*pairs, strict=False), saved.score_lists(*pairs, strict=False)

    def to_model(self) -> SentenceModel:
        self.model.threshold = self.threshold
        return self.model


def require_directed(objective: Objective) -> None:
    fix = "Use objective=containment, hcone or classifier."
    require(objective.with_directions, f"Entailment has a direction, which {type(objective).__name__} ignores. {fix}")
    require(not objective.needs_own_negatives, f"{type(objective).__name__} needs a graph's negatives. {fix}")
