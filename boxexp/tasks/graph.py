"""Learning a graph from its edges, on either engine."""

import math
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor

from boxexp.data.sampling import PairSampler
from boxexp.data.splits import Split
from boxexp.errors import UserError
from boxexp.geometries import Points, convert
from boxexp.hyperbolic import normalize_levels, relation
from boxexp.objectives import ConeObjective, UHCone
from boxexp.runs.folder import History
from boxexp.runs.model import Model
from boxexp.runs.names import Names
from boxexp.tasks.evaluation import Evaluation, training_degrees
from boxexp.tasks.fused import FusedEngine
from boxexp.tasks.model import GraphModel
from boxexp.tasks.optimizers import LazyAdam
from boxexp.tasks.schedule import Schedule

_FUSED_BATCHES_A_STEP = 1000  # a step of Lightning costs about as much as a fused batch


class Diverged(UserError):
    """The loss or a parameter is no longer finite."""


class GraphData(pl.LightningDataModule):
    """Loads ranges of batch numbers. The task has the sampler draw them, from the epoch that it is in."""

    def __init__(self, split: Split, sampler: PairSampler, fused: bool) -> None:
        super().__init__()
        self.split, self.sampler, self._size = split, sampler, _FUSED_BATCHES_A_STEP if fused else 1

    def steps(self) -> list[range]:
        batches = range(self.sampler.batches)
        return [batches[first : first + self._size] for first in batches[:: self._size]]

    def train_dataloader(self) -> range:
        return range(len(self.steps()))


class GraphTask(pl.LightningModule):
    """Keeps the vectors of the best epoch on validation data. Until one may be chosen, it keeps the latest."""

    best_vectors: Tensor

    def __init__(
        self,
        data: GraphData,
        model: GraphModel,
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        fused: FusedEngine | None,
    ) -> None:
        super().__init__()
        self.model, self.fused, self.schedule, self._optimizer = model, fused, schedule, optimizer
        self.split, self.sampler, self._steps = data.split, data.sampler, data.steps()
        self.evaluation = Evaluation(data.split, model.geometry, model.score)
        self.automatic_optimization = fused is None
        self.register_buffer("best_vectors", model.vectors().detach().clone())
        self.history: History = []
        self.best: dict[str, float] = {}
        self._threshold = self._epoch_loss = 0.0

    def get_extra_state(self) -> Any:
        return self.history, self.best, self._threshold, self._epoch_loss

    def set_extra_state(self, state: Any) -> None:
        self.history, self.best, self._threshold, self._epoch_loss = state

    def configure_optimizers(self) -> Any:
        if self.fused:
            return None
        scheduler = torch.optim.lr_scheduler.LambdaLR(self._optimizer, lambda done: self._lr_factor(done))
        return [self._optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def on_train_start(self) -> None:
        if not self.history:
            self._record({"epoch": 0})

    def training_step(self, _: Any, index: int) -> Tensor | None:
        epoch, warming_up = self.current_epoch, self.current_epoch < self.schedule.warmup_epochs
        if index == 0:
            self._epoch_loss = 0.0
            if isinstance(self.model.objective, UHCone) and not warming_up:
                self.read_levels()
        loss = None
        for number in self._steps[index]:
            batch, done = self.sampler.batch(epoch, number), epoch * self.sampler.batches + number
            if self.fused:
                self._add_loss(self.fused.loss(batch, done + 1, warming_up))
                self.fused.update(done + 1, self._lr_factor(done))
            else:
                loss = self.model.loss(batch, done + 1, warming_up)
                self._add_loss(loss.item())
        return loss

    def on_after_backward(self) -> None:
        for parameter in self.parameters() if not isinstance(self._optimizer, LazyAdam) else ():
            if parameter.grad is not None:
                parameter.grad = parameter.grad.to_dense()

    def on_train_epoch_end(self) -> None:
        row = {"epoch": self.current_epoch + 1, "train/loss": self._epoch_loss}
        if isinstance(self.model.objective, ConeObjective) and not self.split.directed:
            row["train/cone_share"] = self._cone_share()
        self._record(row)

    def read_levels(self) -> None:
        """Sets the level of every node for one epoch of UHCone (Eq. 1 and 2)."""
        geometry = self.model.geometry
        assert isinstance(geometry, Points)
        if self.model.objective.level == "degree":
            depths = -torch.from_numpy(training_degrees(self.split)).float().log1p()
        else:
            depths = geometry.norm(geometry(self._vectors()))
        self.model.levels.copy_(normalize_levels(depths))

    def best_model(self) -> Model:
        graph, embeddings = (
            self.split.graph,
            convert(self.model.geometry(self.best_vectors.cpu().clone()), Tensor.numpy),
        )
        names = Names.of(graph)
        return Model(names, self.model.geometry, embeddings, self.model.score, self._threshold)

    def conclude(self) -> dict[str, float]:
        """The best epoch's metrics. Its threshold is chosen again, in the float64 in which a loaded model scores."""
        embedded = convert(self.model.geometry(self.best_vectors.cpu()), Tensor.double)
        measured, self._threshold = self.evaluation.validate(embedded)
        training = {key: value for key, value in self.best.items() if key != "epoch"}
        return training | measured | self.evaluation.test(embedded, self._threshold)

    def _lr_factor(self, done: int) -> float:
        return self.schedule.lr_factor(done / (self.schedule.epochs * self.sampler.batches))

    def _require_finite(self, finite: bool, what: str) -> None:
        if not finite:
            raise Diverged(
                f"{what} stopped being finite in epoch {self.current_epoch + 1}. Lower optimizer.lr."
            )

    def _add_loss(self, loss: float) -> None:
        self._require_finite(math.isfinite(loss), "The loss")
        self._epoch_loss += loss / self.sampler.batches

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

    def _record(self, row: dict[str, float]) -> None:
        if self.schedule.validates(epoch := int(row["epoch"])):
            vectors = self._vectors()
            self._require_finite(bool(vectors.isfinite().all()), "A parameter")
            measured, threshold = self.evaluation.validate(self.model.geometry(vectors))
            row |= measured
            metric, rival = self.evaluation.chosen_on, self.best
            if not (rival and self.schedule.may_choose(int(rival["epoch"])) and rival[metric] > row[metric]):
                self.best, self._threshold = row, threshold
                self.best_vectors.copy_(vectors)
        self.history.append(row)
        for logger in self.loggers:
            logger.log_metrics(row, step=epoch)
