"""Training and judging a model of images, by episodes."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import interval_95
from boxexp.encoders import ImageEncoder
from boxexp.errors import require
from boxexp.geometries import Poincare, Points
from boxexp.hyperbolic import normalize_levels
from boxexp.hyperbolic.ball import room
from boxexp.metrics import Predictions
from boxexp.metrics.classification import Share
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.objectives import Items, Link, Objective, Pairs, Prototype
from boxexp.tasks.fewshot.datamodule import Episode
from boxexp.tasks.fewshot.episodes import Episodes
from boxexp.tasks.fewshot.model import ImageModel
from boxexp.tasks.fewshot.splits import ImageSplit
from boxexp.training.pair_module import TaskModule

_NUMBERS_AT_ONCE = 1 << 19


def episode_accuracies(predictions: Predictions) -> np.ndarray:
    """Positives have shape (episodes, queries), and negatives (episodes, queries, other classes). A tie is wrong."""
    return (predictions.positives > predictions.negatives.max(-1)).mean(1)


class EpisodeAccuracy(Share):
    def __call__(self, predictions: Predictions) -> float:
        return float(episode_accuracies(predictions).mean())


class FewShotModule(TaskModule):
    """Trains an encoder of images on episodes. `split` is that of a `FewShotDataModule`.

    `cone` joins the task's own loss, `prototype`, after the warm-up. `options` are those of `TaskModule`.
    """

    def __init__(
        self,
        split: ImageSplit,
        episodes: Episodes,
        encoder: ImageEncoder,
        geometry: Points,
        prototype: Prototype,
        cone: Objective | None = None,
        **options: Any,
    ) -> None:
        super().__init__({"accuracy": EpisodeAccuracy()}, **options)
        require_undirected(cone)
        self.model = ImageModel(encoder, geometry, episodes.size, split.image_cache.side)
        self.split, self.episodes, self.prototype, self.cone = split, episodes, prototype, cone
        if cone:
            self.warmup_loss = "the prototype loss"
        else:
            self.schedule = replace(self.schedule, warmup_share=0.0)
        self.test_accuracies: np.ndarray | None = None

    def training_step(self, batch: Episode, index: int) -> Tensor:
        shape, vectors = self.split.training, self.model.encoder(batch.images)
        with torch.autocast(self.device.type, enabled=False):  # half precision cannot tell points near the edge apart
            points = self._with_scaled_gradient(self.model.geometry(vectors))
            shifts = range(0, shape.queries + 1 if self.episodes.take_turns else 1, shape.shots)
            turns = torch.stack([points.unflatten(0, (shape.ways, -1)).roll(-shift, 1) for shift in shifts])
            loss = self.prototype(self._against_prototypes(turns, shape.shots))
            return self.log_loss(loss + self._cone_loss(points, batch))

    def _with_scaled_gradient(self, points: Tensor) -> Tensor:
        if self.episodes.riemannian and isinstance(geometry := self.model.geometry, Poincare):
            factor = room(points.detach() / geometry.ball.radius) ** 2 / 4
            points.register_hook(lambda gradient: gradient * factor)
        return points

    def _against_prototypes(self, points: Tensor, shots: int) -> Pairs:
        """From (..., ways, shots + queries, dim) to pairs of shape (..., ways, queries, ways)."""
        prototypes = self.model.geometry.midpoint(points[..., :shots, :])
        same_class = torch.eye(points.shape[-3], dtype=torch.bool, device=points.device)[:, None]
        return Pairs(points[..., shots:, None, :], prototypes[..., None, None, :, :], same_class)

    def _cone_loss(self, points: Tensor, batch: Episode) -> Tensor | float:
        norms = self.model.geometry.norm(points.detach())
        self.log_mean("norm_spread", 1 - norms.min() / norms.max().clamp(min=1e-30), FRACTION)
        levels = normalize_levels(norms)
        if self.cone:
            self.cone.prepare(Items(points.detach, batch.host_pairs, False, self.warming_up))
        if not self.cone or self.warming_up:
            return 0.0
        x, y = (points.index_select(0, side) for side in batch.pairs)
        return self.cone.weight * self.cone(
            Pairs(x, y, batch.same_class, tuple(levels[batch.pairs]), items=batch.pairs)
        )

    def start_scoring(self, part: str) -> None:
        self._points = self.model.points(self.split.image_cache[number] for number in self.split.images(part))
        self.require_finite(bool(self._points.isfinite().all()), "An embedding")

    def score_batch(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        shape = self.split.testing
        at_once = max(1, _NUMBERS_AT_ONCE // (shape.ways**2 * shape.queries * self._points.shape[1]))
        pairs = (self._against_prototypes(self._points[some], shape.shots) for some in batch.split(at_once))
        scores = torch.cat([self.prototype.score(some.child, some.parent) for some in pairs])
        same_class = torch.eye(shape.ways, dtype=torch.bool, device=scores.device)[:, None].expand(scores.shape[1:])
        return scores[:, same_class], scores[:, ~same_class].unflatten(1, (-1, shape.ways - 1))

    def choose_threshold(self, positives: np.ndarray, negatives: np.ndarray) -> float:
        return 0.0  # a query goes to the best class, whatever its score

    def on_test_epoch_end(self) -> None:
        super().on_test_epoch_end()
        self.test_accuracies = episode_accuracies(self.predictions("test", self.outputs()))
        self.log_value(
            "test/accuracy_ci95", interval_95(self.test_accuracies), MetricInfo(FRACTION, higher_is_better=False)
        )

    def to_model(self) -> ImageModel:
        return self.model


def require_undirected(cone: Objective | None) -> None:
    fits = not cone or (cone.without_directions and not isinstance(cone, Link))
    require(fits, f"{type(cone).__name__} is not for images. Use objective=prototype, or uhcone, ghcone or hcone.")
