"""The base of a task's datamodule, and loaders whose batches depend on neither the workers nor a restart."""

import multiprocessing
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pytorch_lightning as pl
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from boxexp.errors import require
from boxexp.training.machine import end_with


class TaskDataModule(pl.LightningDataModule, ABC):
    """The base class of datamodules. A batch from its `train_loader` depends on the epoch and its number alone."""

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """What a result records about the data. Its `fingerprint` is text that changes whenever they do."""

    @abstractmethod
    def describe(self) -> str:
        """A sentence that says how much data there is."""

    def test_fingerprint(self) -> str:
        """Two runs can be compared item by item if this is the same for both."""
        return self.summary()["fingerprint"]

    @staticmethod
    def checked_split_seed(split_seed: int) -> int:
        require(split_seed is not None and split_seed >= 0, f"data.split_seed is 0 or more, not {split_seed}.")
        return split_seed

    def prepare_data(self) -> None:
        self.summary()  # reading the data downloads whatever is missing

    def train_loader(self, make_batch: Callable[[int, int], Any], batches: int, num_workers: int = 0) -> DataLoader:
        """Yields `make_batch(epoch, number)` for each number below `batches`.

        If a batch depends on nothing else, a stopped run resumes exactly, and workers cannot change a result.
        """
        require(num_workers >= 0, f"data.num_workers cannot be negative, as {num_workers} is.")
        dataset = _Batches(make_batch, batches)
        # The platform's own way to start them, since joblib makes its way the default and torch cannot use that.
        lasting = {"persistent_workers": True, "multiprocessing_context": multiprocessing.get_all_start_methods()[0]}
        lasting["worker_init_fn"] = partial(end_with, os.getpid())
        workers: dict[str, Any] = {"num_workers": num_workers} | (lasting if num_workers else {})
        return _TrainLoader(dataset, None, sampler=_Position(dataset, self.trainer), collate_fn=_unchanged, **workers)

    def evaluation_loader(self, batches: Sequence[Any]) -> DataLoader:
        """Every process gets every batch, since a threshold or a rank cannot be averaged over parts of the data."""
        dataset: Any = batches
        return DataLoader(dataset, None, sampler=DistributedSampler(dataset, 1, 0, False), collate_fn=_unchanged)


def _unchanged(batch: Any) -> Any:
    return batch


@dataclass
class _Batches(Dataset):
    make_batch: Callable[[int, int], Any]
    count: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, key: tuple[int, int]) -> Any:
        return self.make_batch(*key)


class _Position(DistributedSampler):
    """Gives (epoch, number) for this process's batches, from wherever the Trainer is."""

    def __init__(self, dataset: _Batches, trainer: pl.Trainer | None) -> None:
        super().__init__(dataset, *((trainer.world_size, trainer.global_rank) if trainer else (1, 0)), shuffle=False)
        self._trainer = trainer

    def __iter__(self) -> Iterator[Any]:
        fit = self._trainer.fit_loop if self._trainer and self._trainer.training else None
        epoch, done = (fit.trainer.current_epoch, fit.batch_idx + 1) if fit else (self.epoch, 0)
        return ((epoch, number) for number in [*super().__iter__()][done:])


class _TrainLoader(DataLoader):
    def __iter__(self) -> Any:
        yield from super().__iter__()  # lazily, as Lightning asks for this before it has restored its position

    def state_dict(self) -> dict[str, Any]:
        """The position is in the Trainer's own state. Having this method tells Lightning that it can resume."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass
