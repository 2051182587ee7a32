"""Training a scorer on a taxonomy's own nodes, and judging it on held-out terms."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.encoders import SentenceEncoder
from boxexp.errors import require
from boxexp.geometries import Geometry
from boxexp.metrics.calibration import UNCHANGED, fit_platt
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.objectives import Objective
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.metrics import METRICS, PlacementPredictions, baselines
from boxexp.tasks.placement.model import PlacementModel, build_scorer, calibrated
from boxexp.tasks.placement.scorer import Ranking, Scored
from boxexp.tasks.placement.splits import HeldOut, Split
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy
from boxexp.tasks.placement.term_encoder import TermEncoder
from boxexp.training.pair_module import TaskModule


def require_suited(objective: Objective) -> None:
    fits = objective.with_directions and not objective.needs_own_negatives
    require(fits, f"{type(objective).__name__} is not for placement. Use objective=containment, hcone or margin.")


class PlacementModule(TaskModule):
    """Trains a model that ranks the parents of a term. `split` is that of a `PlacementDataModule`.

    Build the encoder with the geometry's width and the datamodule's `texts`. The objective gives only the score
    of two regions, and the loss is a softmax over a term's candidates. `options` are those of `TaskModule`.
    """

    distributable = False
    platt_params: Tensor

    def __init__(
        self,
        split: Split,
        encoder: SentenceEncoder,
        geometry: Geometry,
        objective: Objective,
        *,
        scorer: str = "both",
        negatives: int = 256,
        **options: Any,
    ) -> None:
        super().__init__(METRICS, "mrr", **options)
        require(not self.schedule.warmup_share, "schedule.warmup_share is for the link loss of graphs.")
        require(negatives >= 0, f"placement.negatives cannot be negative, as {negatives} is.")
        require_suited(objective)
        self.split, self._kind, terms = split, scorer, TermEncoder(encoder, cached=True)
        self.scorer = build_scorer(scorer, terms, geometry, objective.score, negatives).train()
        self.register_buffer("platt_params", torch.tensor([UNCHANGED, UNCHANGED]))
        self._kept: dict[Any, Any] = {}

    def build_optimizer(self) -> torch.optim.Optimizer:
        """A transformer that is tuned has a learning rate of its own."""
        encoder = self.scorer.terms.encoder
        body = {weight: None for weight in encoder.body.parameters() if weight.requires_grad}
        optimizer = self.make_optimizer([w for w in self.parameters() if w.requires_grad and w not in body])
        if body:
            optimizer.add_param_group({"params": [*body], "lr": encoder.lr_factor * optimizer.defaults["lr"]})
        return optimizer

    # Vectors

    def _once(self, key: Any, make: Callable[[], Any]) -> Any:
        """What comes from a frozen encoder is made once, and what comes from another once for its present weights."""
        step = None if self.scorer.terms.frozen else self.batches_done
        if key not in self._kept or self._kept[key][0] != step:
            training = self.scorer.training
            with torch.inference_mode(False), torch.no_grad():  # so that training may use it later
                self.scorer.eval()
                self._kept[key] = step, make()
                self.scorer.train(training)
        return self._kept[key][1]

    def _index(self, taxonomy: Taxonomy) -> Index:
        training = taxonomy is self.split.train
        if not training and self.scorer.terms.frozen:
            self._index(self.split.train)  # which sets the origin
        return self._once(training, lambda: Index(taxonomy, self.scorer.terms.vectors(taxonomy.terms, training).cpu()))

    def _part(self, name: str, names_alone: bool) -> HeldOut:
        part: HeldOut = getattr(self.split, name)
        return part.names_alone() if names_alone or not self.split.train.has_definitions else part

    def _rank(self, name: str, names_alone: bool = False) -> Ranking:
        index, terms = self._index(self.split.train), self._part(name, names_alone).terms

        def prepare() -> Any:
            return self.scorer.prepare(index, Queries(terms, self.scorer.terms.vectors(terms), index.taxonomy.edges))

        with torch.autocast(self.device.type, enabled=False):
            return self.scorer.rank(index, self._once((name, names_alone), prepare))

    # Training

    @cached_property
    def _training_set(self) -> Callable[[Numbers], Scored]:
        folds = self.trainer.datamodule.folds  # type: ignore[attr-defined]
        frozen, taxonomy = self.scorer.terms.frozen, self.split.train
        index = self._index(taxonomy) if frozen else Index(taxonomy, torch.empty(0))
        return self.scorer.training_set(index, folds)

    def on_fit_start(self) -> None:
        require(getattr(self.trainer, "datamodule", None), "Placement needs its datamodule: trainer.fit(module, data).")
        _ = self._training_set

    def training_step(self, numbers: Numbers, index: int) -> Tensor:
        return self.log_loss(self._training_set(numbers).loss())

    # Validation and test

    def score_batch(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        self._latest = ranking = self._rank(name)
        right = self._part(name, False).are_parents(ranking.nodes)
        return ranking.log_p[right], ranking.log_p[~right]

    def choose_threshold(self, positives: np.ndarray, negatives: np.ndarray) -> float:
        """Calibrates too, and apart for names alone, of which a model is less often right."""
        alone = self._rank("valid", names_alone=True) if self.split.train.has_definitions else self._latest
        platt_params = [fit_platt(one.log_p, self.split.valid.are_parents(one.nodes)) for one in (alone, self._latest)]
        self.platt_params.copy_(torch.tensor(np.array(platt_params), dtype=torch.float32))
        return super().choose_threshold(positives, negatives)

    def predictions(self, part: str, outputs: Any) -> PlacementPredictions:
        return self._judged(self._part("test" if part == "test" else "valid", False), self._latest)

    def _judged(self, part: HeldOut, ranking: Ranking) -> PlacementPredictions:
        right, chances = part.are_parents(ranking.nodes), calibrated(ranking, part.terms, self._platt_params())
        return PlacementPredictions(ranking.log_p[right], ranking.log_p[~right], self.threshold, right, chances)

    def _platt_params(self) -> np.ndarray:
        return self.platt_params.cpu().double().numpy()

    def on_test_epoch_end(self) -> None:
        super().on_test_epoch_end()
        others = {name: self.split.test.hits1(choices) for name, choices in self.split.published.items()}
        if self.scorer.terms.frozen:
            parts = (self._part(name, False) for name in ("valid", "test"))
            valid, test = ((part, self.scorer.terms.vectors(part.terms)) for part in parts)
            others = baselines(self._index(self.split.train), valid, test) | others
        if self.split.train.has_definitions:
            alone = self._judged(self._part("test", True), self._rank("test", names_alone=True))
            for name in ("hits1", "sure_share", "sure_hits1"):
                scale = MetricInfo(FRACTION, note=METRICS[name].note(alone))
                self.log_value(f"test/name_alone_{name}", METRICS[name](alone), scale)
        for name, hits1 in others.items():
            self.log_value(f"test/{name}_hits1", hits1, MetricInfo(FRACTION))

    def to_model(self) -> PlacementModel:
        return PlacementModel(self._kind, self.scorer, self._index(self.split.saved), self._platt_params())
