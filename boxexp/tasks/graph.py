"""Learning a graph from its edges, on either engine."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from boxexp.data.sampling import PairSampler
from boxexp.data.splits import Split
from boxexp.geometries import Embedded, Points, convert
from boxexp.hyperbolic import normalize_levels, relation
from boxexp.objectives import UHCone
from boxexp.objectives.cones import ConeObjective
from boxexp.runs.model import Model
from boxexp.runs.names import Names
from boxexp.runs.storage import save_model
from boxexp.tasks.base import Steps, Task
from boxexp.tasks.evaluation import Evaluation, training_degrees
from boxexp.tasks.fused import FusedEngine
from boxexp.tasks.model import GraphModel
from boxexp.tasks.schedule import Schedule

_FUSED_BATCHES_A_STEP = 1000  # a step of Lightning costs about as much as a fused batch


class GraphTask(Task):
    """`structure_aware` says that the model knows more of the graph than the pairs that it is given.

    With `shows_test` the history has the test metrics too, for display. They choose nothing.
    """

    best_vectors: Tensor

    def __init__(
        self,
        split: Split,
        sampler: PairSampler,
        model: GraphModel,
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        fused: FusedEngine | None,
        structure_aware: bool,
        shows_test: bool = False,
    ) -> None:
        super().__init__(optimizer, schedule, sampler.batches)
        self.split, self.sampler, self.model, self.fused = split, sampler, model, fused
        self.evaluation, self._structure_aware = Evaluation(split, model.geometry, model.score), structure_aware
        self.chosen_on, self.automatic_optimization = self.evaluation.chosen_on, fused is None
        self._shows_test = shows_test
        self._batches_a_step = _FUSED_BATCHES_A_STEP if fused else 1
        self.steps = Steps(-(-sampler.batches // self._batches_a_step))
        self.register_buffer("best_vectors", model.vectors().detach().clone())

    def configure_optimizers(self) -> Any:
        return None if self.fused else super().configure_optimizers()

    def on_train_start(self) -> None:
        if not self.history:
            self.record({"epoch": 0})

    def training_step(self, _: Any, index: int) -> Tensor | None:
        epoch, warming_up = self.current_epoch, self.current_epoch < self.schedule.warmup_epochs
        if index == 0 and isinstance(self.model.objective, UHCone) and not warming_up:
            self.read_levels()
        if self.model.objective.progress != self.progress:
            self.model.objective.progress = self.progress
            if self.fused:
                self.fused.read_settings()
        loss = None
        for number in range(self.sampler.batches)[index * self._batches_a_step :][: self._batches_a_step]:
            batch, done = self.sampler.batch(epoch, number), epoch * self.sampler.batches + number
            if self.fused:
                self.add_loss(self.fused.loss(batch, done + 1, warming_up))
                self.fused.update(done + 1, self.lr_factor(done))
            else:
                loss = self.model.loss(batch, done + 1, warming_up)
                self.add_loss(loss.item())
        return loss

    def read_levels(self) -> None:
        """Sets the level of every node for one epoch of UHCone (Eq. 1 and 2)."""
        geometry = self.model.geometry
        assert isinstance(geometry, Points)
        if self.model.objective.level == "degree":
            depths = -torch.from_numpy(training_degrees(self.split)).float().log1p()
        else:
            depths = geometry.norm(geometry(self._vectors()))
        self.model.levels.copy_(normalize_levels(depths))

    def training_metrics(self) -> dict[str, float]:
        has_cone_term = isinstance(self.model.objective, ConeObjective) and not self.split.directed
        return super().training_metrics() | ({"train/cone_share": self._cone_share()} if has_cone_term else {})

    def validate(self) -> tuple[dict[str, float], float]:
        embedded = self.model.geometry(self._vectors())
        tables = getattr(embedded, "zZ", [embedded])
        self.require_finite(all(table.isfinite().all() for table in tables), "An embedding")
        measured, threshold = self.evaluation.validate(embedded)
        if self._shows_test and self.split.test:
            measured |= self.evaluation.measure(embedded, self.split.test, "test", threshold)[0]
        return measured, threshold

    def keep(self) -> None:
        self.best_vectors.copy_(self._vectors())

    def best_model(self) -> Model:
        embeddings = convert(self.model.geometry(self.best_vectors.cpu().clone()), Tensor.numpy)
        return Model(Names.of(self.split.graph), self.model.geometry, embeddings, self.model.score, self._threshold)

    def save_best(self, folder: Path) -> None:
        save_model(self.best_model(), folder)

    def restore_best(self) -> dict[str, float]:
        """The threshold is chosen again, in the float64 in which a loaded model scores."""
        measured, self._threshold = self.evaluation.validate(self._best_in_float64())
        return super().restore_best() | measured

    def test(self) -> dict[str, float]:
        return self.evaluation.test(self._best_in_float64(), self._threshold)

    def _best_in_float64(self) -> Embedded:
        return convert(self.model.geometry(self.best_vectors.cpu()), Tensor.double)

    def facts(self) -> dict[str, Any]:
        sampled = {"all_pairs_sampled": self.evaluation.samples_all_pairs} if self.split.directed else {}
        return {
            "engine": "fused" if self.fused else "autograd",
            "protocol": "structure-aware" if self._structure_aware else "learned",
            "data": self.split.summary() | sampled,
        }

    @torch.no_grad()
    def _vectors(self) -> Tensor:
        return (self.fused or self.model).vectors().float().cpu()

    def _cone_share(self) -> float:
        """The share of training edges on which the cone term acted in this epoch."""
        objective = self.model.objective
        if self.current_epoch < self.schedule.warmup_epochs or not objective.weight:
            return 0.0
        if not isinstance(objective, UHCone):
            return 1.0
        child, parent = self.model.levels.cpu().numpy()[self.split.train.T]
        return float((relation(child, parent, objective.loss.level_margin) != 0).mean())
