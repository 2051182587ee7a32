"""Episodes of images: augmented for training, and as numbers for validation and test."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from boxexp.tasks.fewshot.episodes import Episodes, draw_episodes, draw_pairs
from boxexp.tasks.fewshot.pixels import augmented
from boxexp.tasks.fewshot.splits import PARTS, ImageSplit, load_images
from boxexp.training.base_datamodule import TaskDataModule

_EPISODES_A_BATCH = 100  # in validation and test


class Episode(NamedTuple):
    images: Tensor  # (ways * (shots + queries), size, size, 3), class by class
    pairs: Tensor  # (2, pairs) of places among them, for a cone objective
    same_class: Tensor
    host_pairs: np.ndarray  # (pairs, 2), which stay where the loader made them


def training_episode(split: ImageSplit, looks: Episodes, seed: int, epoch: int, number: int) -> Episode:
    rng = np.random.default_rng([seed, 3, epoch, number])
    rng.integers(2**63)  # the first draw is the module's, to seed torch
    chosen = draw_episodes(list(split.parts["train"].values()), split.training, 1, rng).ravel()
    images = augmented([split.image_cache[n] for n in chosen], looks.train_size, looks.least_area, looks.jitter, rng)
    pairs, same_class = draw_pairs(split.training, looks.cone_pairs, rng)
    return Episode(torch.from_numpy(images), torch.from_numpy(pairs), torch.from_numpy(same_class), pairs.T)


class FewShotDataModule(TaskDataModule):
    """CUB, or a folder in `path` with a subfolder for each class. `classes` keeps only the first so many.

    `split_seed` draws the classes, and the episodes of validation and test too unless `episode_seed` is given.
    """

    def __init__(
        self,
        path: str | None = None,
        classes: int | None = None,
        ways: int = 5,
        shots: int = 1,
        queries: int = 15,
        train_ways: int = 5,
        train_shots: int = 1,
        train_queries: int = 15,
        stored_size: int = 160,
        num_workers: int = 0,
        episodes: Episodes | None = None,
        split_seed: int = 0,
        seed: int = 0,
        episode_seed: int | None = None,
    ) -> None:
        super().__init__()
        shapes = ways, shots, queries, train_ways, train_shots, train_queries
        self._load: Callable[[], ImageSplit] = partial(
            load_images, self.checked_split_seed(split_seed), path, classes, *shapes, stored_size
        )
        self.episodes, self.num_workers, self.seed = episodes or Episodes(), num_workers, seed
        self.episode_seed = split_seed if episode_seed is None else episode_seed
        self.batches = self.episodes.per_epoch

    @cached_property
    def split(self) -> ImageSplit:
        return self._load()

    def summary(self) -> dict[str, Any]:
        return self.split.summary

    def describe(self) -> str:
        classes, shape = " / ".join(str(len(part)) for part in self.split.parts.values()), self.split.testing
        episodes = f"{self.episodes.test:,} {shape.ways}-way {shape.shots}-shot test episodes"
        return f"{episodes}; {classes} classes, split {self.split.origin}."

    def train_dataloader(self) -> DataLoader:
        episode = partial(training_episode, self.split, self.episodes, self.seed)
        return self.train_loader(episode, self.batches, self.num_workers)

    def val_dataloader(self) -> DataLoader:
        return self._in_batches("val", self.episodes.validation)

    def test_dataloader(self) -> DataLoader:
        return self._in_batches("test", self.episodes.test)

    def _in_batches(self, part: str, count: int) -> DataLoader:
        """(episodes, ways, shots + queries) of places in `split.images(part)`, so that each image is embedded once."""
        sizes = [len(images) for images in self.split.parts[part].values()]
        places = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        rng = np.random.default_rng([self.episode_seed, 4, PARTS.index(part)])
        episodes = torch.from_numpy(draw_episodes(places, self.split.testing, count, rng))
        return self.evaluation_loader(episodes.split(_EPISODES_A_BATCH))
