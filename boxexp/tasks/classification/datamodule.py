"""Labelled items in batches: rows of features, or texts."""

import logging
from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from torch.utils.data import DataLoader

from boxexp.errors import require
from boxexp.hierarchy.readers import ReaderOptions, Source, read_hierarchy
from boxexp.io.download import git_blob_id
from boxexp.tasks.classification.downloads import BLOB_IDS, fetch_benchmarks
from boxexp.tasks.classification.feature_files import files_in, hierarchy_of, read_features
from boxexp.tasks.classification.splits import Split, hold_out
from boxexp.tasks.classification.taxonomy import Items, Labels
from boxexp.tasks.classification.text_files import read_labelled, text_key
from boxexp.training.base_datamodule import TaskDataModule

log = logging.getLogger(__name__)

_FEW = 100  # validation items, below which the figures and the probabilities are rough


class ItemsDataModule(TaskDataModule):
    """The base class of data for classification. `reader` takes the keys that say how to read `taxonomy`."""

    is_published = False

    def __init__(
        self,
        path: str | None = None,
        val_path: str | None = None,
        test_path: str | None = None,
        taxonomy: "str | Source | None" = None,
        batch_size: int = 128,
        split_seed: int = 0,
        seed: int = 0,
        **reader: Any,
    ) -> None:
        super().__init__()
        self.path, self.val_path, self.test_path, self.taxonomy = path, val_path, test_path, taxonomy
        self.options, self.split_seed = ReaderOptions(**reader), self.checked_split_seed(split_seed)
        require(taxonomy or self.options == ReaderOptions(), "The keys that say how to read a file need data.taxonomy.")
        require(batch_size >= 4, f"data.batch_size must be at least 4, not {batch_size}.")
        self.batch_size, self.seed, self.draws_a_split = batch_size, seed, False

    @abstractmethod
    def read_split(self) -> Split: ...

    @cached_property
    def split(self) -> Split:
        return self.read_split()

    def read_labels(self) -> Labels:
        assert self.taxonomy
        return Labels(read_hierarchy(self.taxonomy, self.options, Labels.check_size))

    @cached_property
    def _summary(self) -> dict[str, Any]:
        split = self.split
        summary = {"labels": len(split.labels), "train": len(split.train), "val": len(split.valid)}
        summary |= {"test": len(split.test), "own_data": not self.is_published}
        caveat = {}
        if len(split.valid) < _FEW:
            cause = "So few items are held out that the figures and" if len(split.valid) else "No item is held out, so"
            caveat["caveat"] = f"{cause} the probabilities are rough. More labelled items would calibrate them."
        return summary | caveat | {"fingerprint": split.fingerprint(split.train, split.valid, split.test)}

    def summary(self) -> dict[str, Any]:
        return self._summary

    def test_fingerprint(self) -> str:
        return self.split.fingerprint(self.split.test or self.split.valid)

    def describe(self) -> str:
        words = "{labels:,} labels; {train:,} items to train, {val:,} to validate and {test:,} to test."
        if len(self.split.training_sizes) > 1:
            words += " The saved model has learned from the validation items too."
        return words.format_map(self.summary())

    def train_dataloader(self) -> DataLoader:
        """A batch has rows of the split's pool for each network."""
        sizes = self.split.training_sizes
        batches = -(-sizes[0] // self.batch_size)

        def batch(epoch: int, number: int) -> list[np.ndarray]:
            rng = np.random.default_rng([self.seed, 2, epoch])
            return [rng.permutation(size)[number::batches].copy() for size in sizes]

        return self.train_loader(batch, batches)

    def val_dataloader(self) -> DataLoader:
        """A batch is a whole part, as a slice of the pool."""
        return self.evaluation_loader([self.split.valid_rows])

    def test_dataloader(self) -> DataLoader:
        return self.evaluation_loader([self.split.test_rows if len(self.split.test) else self.split.valid_rows])


class FeatureDataModule(ItemsDataModule):
    """Rows of features. `path` is a table, an ARFF file, or a folder of ARFF files.

    `benchmark` names one of the twelve public sets, which is downloaded unless `path` holds a folder of that name.
    """

    def __init__(self, benchmark: str | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        require(
            self.path or benchmark, f"Give your data in data.path, or one of {', '.join(BLOB_IDS)} in data.benchmark."
        )
        self.benchmark = benchmark

    def _files(self) -> dict[str, Any]:
        path = Path(str(self.path or fetch_benchmarks(self.benchmark or "")), self.benchmark or "")
        files = files_in(path) if path.is_dir() else {"train": path}
        given = {part: file for part, file in (("val", self.val_path), ("test", self.test_path)) if file}
        if self.benchmark in BLOB_IDS and not (given or self.taxonomy):
            blob_ids = {git_blob_id(file.read_bytes()) for file in files.values() if file.is_file()}
            self.is_published = blob_ids == set(BLOB_IDS[self.benchmark].values())
        return files | given

    def read_split(self) -> Split:
        files = {part: read_features(path) for part, path in self._files().items()}
        in_order = [files[part] for part in ("train", "val", "test") if part in files]
        labels = self.read_labels() if self.taxonomy else Labels(hierarchy_of(in_order))
        features = files["train"].features()
        if "val" in files:  # from which the saved model learns too
            features = files["val"].widened(features)
        parts = {
            part: file.items(file.test_numbers(features) if part == "test" else file.numbers(features), labels)
            for part, file in files.items()
        }
        if "val" not in parts:
            parts["train"], parts["val"] = hold_out(parts["train"], np.ndarray.tobytes, self.split_seed)
            self.draws_a_split = True
        return Split(labels, parts["train"], parts["val"], parts.get("test", parts["val"][:0]), True, features)


class TextDataModule(ItemsDataModule):
    """Tables of `text` and `label`, whose labels are the nodes of `taxonomy`. It needs no table at all."""

    def read_split(self) -> Split:
        require(self.taxonomy, "Name the hierarchy of labels in data.taxonomy.")
        labels = self.read_labels()
        train, valid, test = (
            read_labelled(str(path), labels) if path else Items(np.empty(0, object), labels.narrowest([]))
            for path in (self.path, self.val_path, self.test_path)
        )
        valid = _apart(valid, "validation", test, "test")
        train = _apart(train, "training", valid + test, "validation or test")
        if self.path and not self.val_path:
            train, valid = hold_out(train, text_key, self.split_seed)
            self.draws_a_split = True
        return Split(labels, train, valid, test, refits=self.draws_a_split)


def _apart(items: Items, name: str, others: Items, others_name: str) -> Items:
    """A text that is on both sides would make the figures too good."""
    taken = set(map(text_key, others.inputs))
    kept = items[np.flatnonzero([text_key(text) not in taken for text in items.inputs])]
    overlap = f"{len(items) - len(kept):,} of the {name} texts are {others_name} texts too"
    require(len(kept) or not len(items), f"All {overlap}. Give other files, or only data.path.")
    if len(kept) < len(items):
        log.warning(f"{overlap}, so {name} leaves them out.")
    return kept
