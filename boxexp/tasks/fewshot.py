"""Learning to tell new classes of images apart from a few examples (Yang et al. 2024, Table 2)."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import interval_95
from boxexp.data.images import ImageSplit
from boxexp.data.images.episodes import draw_episodes, draw_pairs
from boxexp.data.images.pixels import augmented
from boxexp.data.images.splits import PARTS
from boxexp.errors import require
from boxexp.geometries import Poincare
from boxexp.hyperbolic import normalize_levels
from boxexp.hyperbolic.ball import room
from boxexp.objectives import Objective, Pairs, Prototype, UHCone
from boxexp.runs.folder import write_episodes
from boxexp.runs.images import ImageModel, save_image_model
from boxexp.tasks.network import NetworkTask
from boxexp.tasks.schedule import Schedule

log = logging.getLogger(__name__)

_NUMBERS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Episodes:
    """How many episodes there are, and what their images look like."""

    per_epoch: int = 100
    validation: int = 1000
    test: int = 10_000
    size: int = 84  # of the square that is scored
    train_size: int = 84
    least_area: float = 0.08  # of a training crop, as a share of its image
    jitter: float = 0.4
    take_turns: bool = False  # the images of a training episode take turns as its support, on one pass of the encoder
    cone_pairs: int = 64  # of one class, and as many of two
    riemannian: bool = False  # scale the gradient at the ball by (1 - c|x|²)² / 4

    def __post_init__(self) -> None:
        counts = self.per_epoch, self.validation, self.test, self.cone_pairs
        require(1 <= min(counts) <= max(counts) <= 1_000_000, "counts are from 1 to a million.")
        require(all(16 <= size <= 1024 for size in (self.size, self.train_size)), "sizes are from 16 to 1024.")
        require(0 < self.least_area <= 1 and 0 <= self.jitter <= 1, "least_area and jitter are shares, up to 1.")


class FewShotTask(NetworkTask):
    """`prototype` is the task's own loss, and a `cone` objective joins it after the warm-up."""

    model: ImageModel
    chosen_on = "val/accuracy"

    def __init__(
        self,
        split: ImageSplit,
        episodes: Episodes,
        model: ImageModel,
        prototype: Prototype,
        cone: Objective | None,
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        seed: int,
        processes: int = 1,
    ) -> None:
        super().__init__(model, optimizer, schedule, episodes.per_epoch, seed, processes)
        self.split, self.episodes, self.prototype, self.cone = split, episodes, prototype, cone
        self._right: np.ndarray | None = None
        self._warned = False

    def training_step(self, _: Any, step: int) -> Tensor:
        rng, shape, looks = self.begin_batch(step)[1], self.split.training, self.episodes
        numbers = draw_episodes(list(self.split.parts["train"].values()), shape, 1, rng).ravel()
        images = augmented(
            [self.split.gallery[n] for n in numbers], looks.train_size, looks.least_area, looks.jitter, rng
        )
        vectors = self.model.encoder(torch.from_numpy(images).to(self.device))
        with torch.autocast(self.device.type, enabled=False):  # half precision cannot tell points near the edge apart
            points = self._with_scaled_gradient(self.model.geometry(vectors))
            shifts = range(0, shape.queries + 1 if looks.take_turns else 1, shape.shots)
            turns = torch.stack([points.unflatten(0, (shape.ways, -1)).roll(-shift, 1) for shift in shifts])
            loss = self.prototype(self._against_prototypes(turns, shape.shots))
            loss = loss + self._cone_loss(points, rng)
        self.add_loss(loss.item())
        return loss

    def _with_scaled_gradient(self, points: Tensor) -> Tensor:
        if self.episodes.riemannian and isinstance(geometry := self.model.geometry, Poincare):
            factor = room(points.detach() / geometry.ball.radius) ** 2 / 4
            points.register_hook(lambda gradient: gradient * factor)
        return points

    def _against_prototypes(self, points: Tensor, shots: int) -> Pairs:
        """From (..., ways, shots + queries, dim) to pairs of shape (..., ways, queries, ways)."""
        prototypes = self.model.geometry.midpoint(points[..., :shots, :])
        own = torch.eye(points.shape[-3], dtype=torch.bool, device=points.device)[:, None]
        return Pairs(points[..., shots:, None, :], prototypes[..., None, None, :, :], own)

    def _cone_loss(self, points: Tensor, rng: np.random.Generator) -> Tensor | float:
        norms = self.model.geometry.norm(points.detach())
        levels, share, loss = normalize_levels(norms), 0.0, 0.0
        self.add_to_mean("train/norm_spread", float(1 - norms.min() / norms.max().clamp(min=1e-30)))
        if isinstance(self.model.geometry, Poincare) and not levels.any() and not self._warned:
            self._warned = True
            log.warning(
                "Every image of an episode has the same norm, as at the ball's edge, so norms carry no level and "
                "UHCone skips such episodes. A small encoder.scale keeps them inside."
            )
        if self.cone and self.current_epoch >= self.schedule.warmup_epochs:
            drawn = draw_pairs(self.split.training, self.episodes.cone_pairs, rng)
            (x, y), same = (torch.from_numpy(array).to(self.device) for array in drawn)
            pairs = Pairs(points.index_select(0, x), points.index_select(0, y), same, (levels[x], levels[y]))
            loss = self.cone.weight * self.cone(pairs)
            share = float(self.cone.loss.share if isinstance(self.cone, UHCone) else 1) * bool(self.cone.weight)
        if self.cone:
            self.add_to_mean("train/cone_share", share)
        return loss

    def embed_part(self, part: str) -> tuple[np.ndarray, Tensor]:
        """The numbers of a part's images, class by class, and their points under batch norm's stored statistics."""
        numbers = np.concatenate(list(self.split.parts[part].values()))
        self.model.eval()
        points = self.model.points(self.split.gallery[number] for number in numbers)
        self.model.train()
        self.require_finite(bool(points.isfinite().all()), "An embedding")
        return numbers, points

    def _queries_right(self, part: str, count: int) -> np.ndarray:
        """For each episode of a part. The episodes depend on the seed and the data alone, and a tie is wrong."""
        shape, points = self.split.testing, self.embed_part(part)[1]
        places = np.split(np.arange(len(points)), np.cumsum([*map(len, self.split.parts[part].values())])[:-1])
        episodes = draw_episodes(places, shape, count, np.random.default_rng([self.seed, 4, PARTS.index(part)]))
        right = []
        at_once = max(1, _NUMBERS_AT_ONCE // (shape.ways**2 * shape.queries * points.shape[1]))
        for some in torch.from_numpy(episodes).to(points.device).split(at_once):
            queries, prototypes, own, _ = self._against_prototypes(points[some], shape.shots)
            scores = self.prototype.score(queries, prototypes)
            rivals = scores >= (scores * own).sum(-1, keepdim=True)
            right.append((rivals.sum(-1) == 1).sum((1, 2)))
        return torch.cat(right).cpu().numpy()

    def _accuracies(self, right: np.ndarray) -> np.ndarray:
        return right / (self.split.testing.ways * self.split.testing.queries)

    def validate(self) -> tuple[dict[str, float], float]:
        return {self.chosen_on: float(self._accuracies(self._queries_right("val", self.episodes.validation)).mean())}, 0

    def save_best(self, folder: Path) -> None:
        save_image_model(self.model, self.best_weights, folder)
        if self._right is not None:
            write_episodes(folder, self._accuracies(self._right).tolist())

    def test(self) -> dict[str, float]:
        started = time.monotonic()
        self._right = self._queries_right("test", self.episodes.test)
        accuracies = self._accuracies(self._right)
        log.info(f"Tested on {len(accuracies):,} episodes in {time.monotonic() - started:.1f} s.")
        return {"test/accuracy": float(accuracies.mean()), "test/accuracy_ci95": interval_95(accuracies)}
