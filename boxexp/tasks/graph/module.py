"""Learning a graph from its edges, on any engine."""

import inspect
import logging
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.box import BoxRegularizer
from boxexp.embeddings import GraphModel
from boxexp.embeddings.names import Names
from boxexp.embeddings.provenance import LEARNED, STRUCTURE_AWARE, Provenance, pair_keys
from boxexp.embeddings.scoring import one_thread
from boxexp.encoders import NodeEncoder, ShallowEncoder
from boxexp.errors import require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.learned import snapshot
from boxexp.hierarchy.closure import transitive_closure
from boxexp.hierarchy.edges import among, distinct, to_keys
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.objectives import Items, Link, Objective
from boxexp.tasks.graph import metrics
from boxexp.tasks.graph.directions import Directions
from boxexp.tasks.graph.engines.choice import ENGINES, choose_engine, counts_batches
from boxexp.tasks.graph.engines.fused import FusedEngine, set_kernel_threads
from boxexp.tasks.graph.mining import Mining
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.tasks.graph.node_texts import TextNodes, text_baselines
from boxexp.tasks.graph.sampler import Batch, Batches
from boxexp.tasks.graph.splits import ALL_EDGES, WHOLE, Examples, Split
from boxexp.tasks.graph.starts import Initializer, inherit_learned, inherited, initial_vectors
from boxexp.training.pair_module import TaskModule

log = logging.getLogger(__name__)

_BATCHES_A_STEP = 1000  # a step of Lightning costs about as much as a fused batch

_MOST_GRADIENT = 5.0  # of one number, summed over a batch's pairs


class GraphModule(TaskModule):
    """Trains embeddings of a graph's nodes. `split` is that of a `GraphDataModule`.

    `encoder` is a class, which is called with the initial vectors and the training edges. `start_from` is a
    loaded model. With `log_test`, each validation logs the test metrics too, for display; they choose nothing.
    With `infers_directions`, the split has none, and `use_directions` must be called before training.
    `options` are those of `TaskModule`.
    """

    validates_start, distributable = True, False
    remembered = (*TaskModule.remembered, "offset")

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
        infers_directions: bool = False,
        rate_factor: float = 1,
        engine: str = "auto",
        log_test: bool = False,
        **options: Any,
    ) -> None:
        main_metric = "f1" if split.directed else "auc"
        super().__init__(metrics.own_metrics(split), main_metric, bool(split.test), **options)
        require(engine in ENGINES, f"engine is one of {', '.join(ENGINES)}.")
        if not split.test and split.origin not in (WHOLE, ALL_EDGES):
            log.info("The graph is too small to split, so training uses all of it and no figure is held out.")
        self.split, self.engine, self.log_test, self.mining = split, engine, log_test, mining
        self.names, self.rankings = Names.of(split.graph), metrics.Rankings(split)
        self.edges, self.rate_factor = split.train, rate_factor
        self.directions: Directions | None = None

        if start_from:
            inherit_learned(start_from, geometry, objective.score)
        initial = torch.from_numpy(initial_vectors(split, geometry, initializer, start_from, self.seed)).float()
        self.protocol, self._seen = inherited(start_from, split) if start_from else (LEARNED, np.empty(0, np.uint64))
        self.starts_trained = bool(start_from)
        self.draws_a_start = not (start_from and set(split.graph.names) <= start_from.index.rows.keys())

        wants_texts = "texts" in inspect.signature(encoder).parameters
        texts = {"texts": [*map(self.names.shown, range(len(initial)))]} if wants_texts else {}
        nodes = encoder(initial.clone() if start_from else initial, split.train, **texts)
        losses = objective, link, regularizer, lazy_regularizer
        self.network = GraphNetwork(len(initial), split.directed or infers_directions, nodes, geometry, *losses)
        self.network.known = split.known_nodes
        if start_from:
            self.network.start_at(initial)
        if nodes.structure_aware:
            self.protocol = STRUCTURE_AWARE

        if mining:
            mining.require_suited(geometry)
            require(not split.unseen, "Mining would train on the held-out nodes. Use mining=none.")
            if infers_directions or len(self._implied) > len(distinct(self.edges)):  # it walks the graph
                self.protocol = STRUCTURE_AWARE
        if self.network.link in (None, objective):
            self.schedule = replace(self.schedule, warmup_share=0.0)
        else:
            self.warmup_loss = "the link loss"

        self.compiled: FusedEngine | None = None
        self._progress: tuple[float, int] | None = None  # as of the latest batch, if a step has many
        self._kernel_threads_before: int | None = None

    def objectives(self) -> list[Objective]:
        return [self.network.objective]

    def build_optimizer(self) -> torch.optim.Optimizer:
        nodes = self.network.encoder
        has_body = isinstance(nodes, TextNodes) and nodes.encoder is not None
        optimizer = self.optimizer_with_body(nodes.encoder) if has_body else super().build_optimizer()
        for group in optimizer.param_groups:
            group["lr"] *= self.rate_factor
        return optimizer

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """At a rate for each pair, the sum of a hub's many pairs would throw it far away."""
        if self.rate_factor > 1:
            self.configure_gradient_clipping(optimizer, _MOST_GRADIENT / self.rate_factor, "value")

    def use_directions(self, directions: Directions) -> None:
        self.directions, self.edges = directions, directions.edges
        self.rankings = metrics.Rankings(self.split, inferred=directions.edges)

    @cached_property
    def _implied(self) -> np.ndarray:
        """The keys of the pairs that mining must not take for false."""
        return to_keys(transitive_closure(distinct(self.edges), len(self.split.graph)))

    # State

    @property
    def offset(self) -> Tensor | None:
        return self.network.offset

    @offset.setter
    def offset(self, offset: Tensor | None) -> None:
        self.network.offset = None if offset is None else offset.to(self.device)

    def forget_start(self) -> None:
        """For a run that resumes without the model that it started from. Its checkpoint may say more."""
        self.protocol, self._seen, self.starts_trained = STRUCTURE_AWARE, None, True

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        seen = None if self._seen is None else torch.from_numpy(self._seen.view(np.int64).copy())
        checkpoint["start"] = {"protocol": self.protocol, "seen": seen}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        if start := checkpoint.get("start"):
            self.protocol = start["protocol"]
            self._seen = None if start["seen"] is None else start["seen"].cpu().numpy().view(np.uint64)

    # Training

    def setup(self, stage: str) -> None:
        super().setup(stage)
        self._kernel_threads_before = set_kernel_threads(torch.get_num_threads())

    def teardown(self, stage: str) -> None:
        super().teardown(stage)
        if self._kernel_threads_before:
            set_kernel_threads(self._kernel_threads_before)

    def on_fit_start(self) -> None:
        self.compiled, self._progress = choose_engine(self.engine, self.network, self.trainer), None
        if datamodule := self.trainer.datamodule:  # type: ignore[attr-defined]
            datamodule.batches_a_step = _BATCHES_A_STEP if self.compiled and not counts_batches(self.trainer) else 1

    def on_train_start(self) -> None:
        if self.compiled:
            self.compiled.adopt_state()

    def training_step(self, batch: Batch | Batches, index: int) -> Tensor:
        if index == 0:
            items = Items(self._regions, self.edges, self.network.directed, self.warming_up, self.split.degrees)
            with one_thread():
                self.network.objective.prepare(items)
        if not self.compiled:
            assert isinstance(batch, Batch)
            return self.log_loss(self.network.loss(batch, self.batches_done, self.warming_up))
        self.compiled.read_settings(self.warming_up, 1 if isinstance(batch, Batch) else len(batch.numbers))
        losses = [self.compiled.step(batch, self.batches_done)] if isinstance(batch, Batch) else self._train_on(batch)
        return self.log_loss(torch.tensor(np.mean(losses)), len(losses))

    def _train_on(self, batches: Batches) -> list[float]:
        """Many batches in one step. Lightning steps the scheduler after the last, and this does after the others."""
        assert self.compiled
        losses: list[float] = []
        scheduler: Any = self.lr_schedulers()
        each, epoch, epochs = batches.sampler.batches, self.current_epoch, self.epochs or math.inf
        for number, batch in zip(batches.numbers, batches, strict=True):
            if losses:
                scheduler.step()
            losses.append(self.compiled.step(batch, self.batches_done + len(losses)))
            done = epoch * each + number + 1
            self._progress = done / (each * epochs), done // each
        self.batches_done += len(losses) - 1
        self.check_losses(losses)
        return losses

    def progress(self) -> tuple[float, int]:
        return self._progress or super().progress()

    def backward(self, loss: Tensor, *given: Any, **named: Any) -> None:
        if not self.compiled:  # whose kernels have already found the gradient, and applied it
            super().backward(loss, *given, **named)

    def on_train_epoch_end(self) -> None:
        super().on_train_epoch_end()
        if self.mining and self.mining.is_due(self.current_epoch + 1, self.epochs):
            datamodule: Any = getattr(self.trainer, "datamodule", None)
            require(datamodule, "Mining changes the batches, so give the Trainer the datamodule and not its loaders.")
            pairs = self.mining.false_pairs(self._current_model().embeddings, self._implied, torch.get_num_threads())
            datamodule.sampler.use_mined(pairs, self.mining.repeats)

    # The model

    @torch.no_grad()
    def _regions(self) -> Regions:
        vectors = self.network.vectors()
        with one_thread():
            return self.network.geometry(vectors.float())

    def _current_model(self) -> GraphModel:
        """With no threshold of its own."""
        geometry, was_training = self.network.geometry, self.network.training
        self.network.eval()
        regions = geometry.map(lambda array: array.cpu().numpy().copy(), self._regions())
        self.network.train(was_training)
        model = GraphModel.of(self.names, geometry, regions, self.network.score, self.threshold)
        return replace(model, directed=self.network.directed, inferred=self.directions is not None)

    def to_model(self) -> GraphModel:
        """Its threshold is chosen on validation data, over all pairs. During training, fewer children choose it."""
        return self._calibrated(self._current_model())

    def _calibrated(self, model: GraphModel) -> GraphModel:
        state = self._trainer.state if self._trainer else None
        is_fitting = state is not None and state.fn == "fit" and not state.finished
        return replace(self.rankings.of(model, quick=is_fitting).calibrated, provenance=self._provenance)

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
        return snapshot(self.network.score)(child, parent).numpy(), saved.score_rows(*rows)

    # Validation and test

    def start_scoring(self, part: str) -> None:
        self._model = self._current_model()
        self.require_finite(all(np.isfinite(array).all() for array in self._model.arrays.values()), "An embedding")

    def score_batch(self, batch: Examples) -> tuple[np.ndarray, np.ndarray]:
        return metrics.score_examples(self._model, self.split, batch)

    def predict_batch(self, batch: Examples) -> tuple[Any, ...]:
        return *self.score_batch(batch), batch

    def predictions(self, part: str, outputs: Any) -> metrics.GraphPredictions:
        (positives, negatives, pairs), model = outputs, self._model
        ranking = cache(lambda: self.rankings.of(model).part(part))
        calibrated = cache(lambda: self._calibrated(model))
        scores = positives, negatives, self.threshold
        return metrics.GraphPredictions(*scores, model, pairs, self.split, ranking, calibrated)

    def find_degeneracy(self, outputs: Any) -> str | None:
        regions = self._model.precise(np.arange(len(self._model.names)))
        return self._model.geometry.degeneracy(regions) or super().find_degeneracy(outputs)

    def on_validation_epoch_end(self) -> None:
        super().on_validation_epoch_end()
        if self.log_test and self.split.test:
            self.log_metrics("test/", self.predictions("test", self.predict_batch(self.split.test)))

    def on_test_epoch_end(self) -> None:
        predictions = self.predictions("test", self.outputs())
        if self.split.test:
            self.log_metrics("test/", predictions)
        else:
            self.measure_groups("train/", predictions)
        if self.split.directed:
            scale = MetricInfo(FRACTION, headline=True, note="sampled" if metrics.samples_all_pairs(self.split) else "")
            self.log_value("test/all_pairs_f1", metrics.all_pairs_f1(predictions.model, self.split), scale)
        elif self.split.test:
            for name, value in metrics.degree_baseline(self.split, predictions.pairs).items():
                self.log_value(f"test/{name}", value, MetricInfo(FRACTION))
        if isinstance(self.network.encoder, TextNodes):
            untrained = self.network.encoder.untrained.cpu().float().numpy()
            for name, value in text_baselines(self.split, untrained).items():
                self.log_value(f"test/{name}", value, MetricInfo(FRACTION))
        if self.directions and self.split.graph.directed:
            are_right = among(self.edges, self.split.graph.closure)
            self.log_value("test/training_direction_accuracy", are_right.mean(), MetricInfo(FRACTION, headline=True))

    def run_metadata(self) -> dict[str, Any]:
        return super().run_metadata() | {
            "engine": self.compiled.name if self.compiled else "autograd",
            "parameters_per_node": self.network.geometry.width,
            "protocol": self.protocol,
            "f1_threshold": self.threshold,
            "warnings": self.to_model().defects,
            "data": {"all_pairs_sampled": metrics.samples_all_pairs(self.split)} if self.split.directed else {},
        }
