"""Learning a graph from its edges, on either engine."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.box import BoxRegularizer
from boxexp.encoders import NodeEncoder, ShallowEncoder
from boxexp.errors import require
from boxexp.geometries import Boxes
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.hierarchy.closure import transitive_closure
from boxexp.hierarchy.edges import distinct, to_keys
from boxexp.metrics.metric import FRACTION, Scale
from boxexp.objectives import Items, Link, Objective
from boxexp.tasks.graph import metrics
from boxexp.tasks.graph.engine_choice import counts_batches, missing_formula, unsupported_reason
from boxexp.tasks.graph.fused import FusedEngine
from boxexp.tasks.graph.hybrid import HybridEngine
from boxexp.tasks.graph.mining import Mining
from boxexp.tasks.graph.model import GraphModel
from boxexp.tasks.graph.names import Names
from boxexp.tasks.graph.network import GraphNetwork, Penalty
from boxexp.tasks.graph.provenance import LEARNED, STRUCTURE_AWARE, Provenance, pair_keys
from boxexp.tasks.graph.ranking import PartRanking, Ranking, Truth, own_metrics
from boxexp.tasks.graph.sampler import Batch, Batches
from boxexp.tasks.graph.splits import WHOLE, Examples, Split
from boxexp.tasks.graph.starts import Initializer, inherited, initial_vectors
from boxexp.tasks.graph.threads import set_kernel_threads
from boxexp.training.base_module import TaskModule

log = logging.getLogger(__name__)

_BATCHES_A_STEP = 1000  # a step of Lightning costs about as much as a fused batch


class GraphModule(TaskModule):
    """Trains embeddings of a graph's nodes. `split` is that of a `GraphDataModule`.

    `encoder` is a class, which is called with the initial vectors and the training edges. `start_from` is a
    loaded model. With `log_test`, each validation logs the test metrics too, for display; they choose nothing.
    `options` are those of `TaskModule`.
    """

    validates_start, distributable = True, False

    def __init__(
        self,
        split: Split,
        geometry: Geometry,
        objective: Objective,
        *,
        encoder: Callable[..., NodeEncoder] = ShallowEncoder,
        initializer: Initializer | None = None,
        start_from: GraphModel | None = None,
        link: Link | None = None,
        regularizer: BoxRegularizer | None = None,
        lazy_regularizer: bool = False,
        mining: Mining | None = None,
        engine: str = "auto",
        log_test: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(own_metrics(split), "f1" if split.directed else "auc", bool(split.test), **options)
        require(engine in ("auto", "autograd", "hybrid", "fused"), "engine is auto, autograd, hybrid or fused.")
        if not split.test and split.origin != WHOLE:
            log.info("The graph is too small to split, so training uses all of it and no figure is held out.")
        self.split, self.engine, self.log_test, self.names = split, engine, log_test, Names.of(split.graph)

        initial = torch.from_numpy(initial_vectors(split, geometry, initializer, start_from, self.seed)).float()
        self.protocol, self._seen = inherited(start_from, split) if start_from else (LEARNED, np.empty(0, np.uint64))
        self.starts_trained = bool(start_from)
        self.draws_a_start = not (start_from and set(split.graph.names) <= start_from.index.rows.keys())
        wants_texts = "texts" in inspect.signature(encoder).parameters
        texts = {"texts": [*map(self.names.shown, range(len(initial)))]} if wants_texts else {}
        penalty = Penalty(regularizer, lazy_regularizer) if regularizer else None
        nodes = encoder(initial.clone() if start_from else initial, split.train, **texts)
        self.network = GraphNetwork(len(initial), split.directed, nodes, geometry, objective, link, penalty)
        if start_from:
            self.network.start_at(initial)
        if nodes.structure_aware:
            self.protocol = STRUCTURE_AWARE
        self.mining = mining
        self._ranking: Ranking | None = None
        if mining:
            require(
                isinstance(geometry, Boxes), "Mining looks for nested boxes, so it needs geometry=box. Use mining=none."
            )
            self._implied = to_keys(transitive_closure(given := distinct(split.train), len(initial)))
            if len(self._implied) > len(given):  # it must walk the graph to tell what is false
                self.protocol = STRUCTURE_AWARE
        if self.network.link in (None, objective):
            self.schedule = replace(self.schedule, warmup_share=0.0)
        else:
            self.warmup_loss = "the link loss"
        self.fused: FusedEngine | None = None
        self._kernel_threads_before: int | None = None
        self.fixed_vectors: Tensor | None = None  # the best epoch in a checkpoint of format 1, which lacks its weights

    def get_extra_state(self) -> dict[str, Any]:
        return super().get_extra_state() | {"fixed_vectors": self.fixed_vectors}

    def forget_start(self) -> None:
        """For a run that resumes without the model that it started from. Its checkpoint may say more."""
        self.protocol, self._seen, self.starts_trained = STRUCTURE_AWARE, None, True

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        seen = None if self._seen is None else torch.from_numpy(self._seen.view(np.int64).copy())
        checkpoint["start"] = {"protocol": self.protocol, "seen": seen, "offset": self.network.offset}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if start := checkpoint.get("start"):
            self.protocol, self.network.offset = start["protocol"], start["offset"]
            self._seen = None if start["seen"] is None else start["seen"].cpu().numpy().view(np.uint64)
            self.network.to(self.device)

    def objectives(self) -> list[Objective]:
        return [self.network.objective]

    def setup(self, stage: str) -> None:
        super().setup(stage)
        self._kernel_threads_before = set_kernel_threads(torch.get_num_threads())

    def teardown(self, stage: str) -> None:
        super().teardown(stage)
        if self._kernel_threads_before:
            set_kernel_threads(self._kernel_threads_before)

    def on_fit_start(self) -> None:
        rows, formula = unsupported_reason(self.network, self.trainer), missing_formula(self.network)
        reason = {"fused": rows or formula, "hybrid": rows}.get(self.engine)
        require(not reason, f"engine={self.engine} cannot run this: {reason}. Use engine=auto.")
        if self.engine == "auto" and rows:
            log.info(f"Training with autograd. The compiled engines do not apply: {rows}.")
        kind = HybridEngine if formula or self.engine == "hybrid" else FusedEngine
        self.fused = None if rows or self.engine == "autograd" else kind(self.network, self.trainer.optimizers[0])
        if datamodule := self.trainer.datamodule:  # type: ignore[attr-defined]
            datamodule.batches_a_step = _BATCHES_A_STEP if self.fused and not counts_batches(self.trainer) else 1

    def on_train_start(self) -> None:
        if self.fused:
            self.fused.adopt_state()

    def training_step(self, batch: Batch | Batches, index: int) -> Tensor:
        if index == 0:
            split = self.split
            with metrics.one_thread():
                self.network.objective.prepare(
                    Items(self._regions, split.train, split.directed, self.warming_up, split.degrees)
                )
        if not self.fused:
            assert isinstance(batch, Batch)
            return self.log_loss(self.network.loss(batch, self.batches_done, self.warming_up))
        self.fused.read_settings(self.warming_up)
        losses = [self.fused.step(batch, self.batches_done)] if isinstance(batch, Batch) else self._run(batch)
        # The kernels have made the update. Lightning finds no gradient to apply, but counts the step.
        return self.log_loss(torch.tensor(np.mean(losses), requires_grad=True), len(losses))

    def _run(self, batches: Batches) -> list[float]:
        """Many batches in one step, with the learning rate that each would have had as a step of its own."""
        assert self.fused
        losses, [group], each = [], self.trainer.optimizers[0].param_groups, batches.sampler.batches
        total, first = each * self.epochs or float("inf"), self.batches_done
        for count, (number, batch) in enumerate(zip(batches.numbers, batches, strict=True)):
            group["lr"] = group["initial_lr"] * self.schedule.lr_factor(
                (batches.epoch * each + number) / total, batches.epoch
            )
            losses.append(self.fused.step(batch, first + count))
            self.check_loss(losses[-1])
        self.batches_done += len(losses) - 1
        return losses

    def on_train_epoch_end(self) -> None:
        super().on_train_epoch_end()
        if self.mining and self.mining.is_due(self.current_epoch + 1, self.epochs):
            datamodule: Any = getattr(self.trainer, "datamodule", None)
            require(datamodule, "Mining changes the batches, so give the Trainer the datamodule and not its loaders.")
            pairs = self.mining.false_pairs(self._current_model().embeddings, self._implied, torch.get_num_threads())
            datamodule.sampler.use_mined(pairs, self.mining.repeats)

    @torch.no_grad()
    def _regions(self) -> Regions:
        vectors = self.network.vectors() if self.fixed_vectors is None else self.fixed_vectors
        with metrics.one_thread():
            return self.network.geometry(vectors.float())

    def to_model(self) -> GraphModel:
        """Its threshold is chosen on validation data, over all pairs. During training, fewer children choose it."""
        return self._calibrated(self._current_model())

    def _calibrated(self, model: GraphModel) -> GraphModel:
        if ranking := self._ranking_of(model):
            return replace(ranking.calibrated, provenance=self._provenance)
        state = self._trainer and self._trainer.state
        if state and state.fn == "fit" and not state.finished and self.split.directed:
            return replace(Ranking(model, self._quick_truth).calibrated, provenance=self._provenance)
        self._ranking = Ranking(model, self.truth if self.split.directed else Truth.of_links(self.split, model.depths))
        return replace(self._ranking.calibrated, provenance=self._provenance)

    @cached_property
    def _provenance(self) -> Provenance | None:
        if self._seen is None:
            return None
        pairs = np.union1d(self._seen, pair_keys(self.split.graph.names, self.split.train))
        return Provenance(self.protocol, self.split.summary["fingerprint"], pairs)

    def compare_scores(self, saved: GraphModel) -> tuple[np.ndarray, np.ndarray]:
        geometry, regions, rows = self.network.geometry, self._regions(), saved.sample_pairs()
        child = geometry.map(lambda array: array.cpu()[rows[0]].double(), regions)
        parent = geometry.map(lambda array: array.cpu()[rows[1]].double(), regions)
        return self.network.score(child, parent).numpy(), saved.score_rows(*rows)

    def _ranking_of(self, model: GraphModel) -> Ranking | None:
        ranked = self._ranking and self._ranking.model.arrays
        return (
            self._ranking if ranked and all(np.array_equal(ranked[key], model.arrays[key]) for key in ranked) else None
        )

    @cached_property
    def truth(self) -> Truth:
        return Truth.of(self.split)

    @cached_property
    def _quick_truth(self) -> Truth:
        return replace(self.truth, quick=True)

    def _rank(self, part: str) -> PartRanking:
        if not self._ranking or self._ranking.model is not self._model:
            self._ranking = self._ranking_of(self._model) or Ranking(self._model, self.truth)
            self._ranking.model = self._model
        return self._ranking.part(part)

    def _current_model(self) -> GraphModel:
        geometry, training = self.network.geometry, self.network.training
        self.network.eval()
        regions = geometry.map(lambda array: array.cpu().numpy().copy(), self._regions())
        self.network.train(training)
        model = GraphModel.of(self.names, geometry, regions, self.network.score, self.threshold)
        return replace(model, directed=self.split.directed)

    def start_scoring(self, part: str) -> None:
        self._model, self._pairs = self._current_model(), list[Examples]()
        self.require_finite(all(np.isfinite(array).all() for array in self._model.arrays.values()), "An embedding")

    def score_batch(self, batch: Examples) -> tuple[np.ndarray, np.ndarray]:
        self._pairs.append(batch)
        return metrics.score_pairs(self._model, batch.positives), metrics.score_pairs(self._model, batch.negatives)

    def predictions(self, part: str, positives: np.ndarray, negatives: np.ndarray) -> metrics.GraphPredictions:
        pairs = Examples(*map(np.concatenate, zip(*self._pairs, strict=True)))
        ranking, calibrate = partial(self._rank, part), cache(partial(self._calibrated, self._model))
        scores = positives, negatives, self.threshold
        return metrics.GraphPredictions(*scores, self._model, pairs, self.split, ranking, calibrate)

    def find_degeneracy(self) -> str | None:
        return (
            self._model.geometry.degeneracy(self._model.precise(np.arange(len(self._model.names))))
            or super().find_degeneracy()
        )

    def on_validation_epoch_end(self) -> None:
        super().on_validation_epoch_end()
        if self.log_test and self.split.test:
            self._pairs = []
            self.log_metrics("test/", self.predictions("test", *self.score_batch(self.split.test)))

    def on_test_epoch_end(self) -> None:
        predictions = self.predictions("test", *self.scores())
        if self.split.test:
            self.log_metrics("test/", predictions)
        else:
            self.measure_groups("train/", predictions)
        if self.split.directed:
            scale = Scale(FRACTION, headline=True, note="sampled" if metrics.samples_all_pairs(self.split) else "")
            self.log_value("test/all_pairs_f1", metrics.all_pairs_f1(predictions.model, self.split), scale)
        elif self.split.test:
            for name, value in metrics.degree_baseline(self.split, predictions.pairs).items():
                self.log_value(f"test/{name}", value, Scale(FRACTION))

    def run_metadata(self) -> dict[str, Any]:
        return super().run_metadata() | {
            "engine": self.fused.name if self.fused else "autograd",
            "parameters_per_node": self.network.geometry.width,
            "protocol": self.protocol,
            "f1_threshold": self.threshold,
            "warnings": self.to_model().defects,
            "data": {"all_pairs_sampled": metrics.samples_all_pairs(self.split)} if self.split.directed else {},
        }
