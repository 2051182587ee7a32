"""A taxonomy's own nodes as training terms, and the terms that are held out of it."""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from torch.utils.data import DataLoader

from boxexp.errors import require
from boxexp.hierarchy.readers import ReaderOptions, Source, read_hierarchy
from boxexp.hierarchy.wordnet_corpus import with_glosses
from boxexp.tasks.placement.benchmarks import read_benchmark
from boxexp.tasks.placement.downloads import fetch_benchmarks
from boxexp.tasks.placement.scorer import Fold
from boxexp.tasks.placement.splits import Split, hold_out
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy
from boxexp.training.base_datamodule import TaskDataModule

_FOLDS, _LARGEST_FOLD = 20, 1000
_ENOUGH, _MOST_ROUNDS = 3500, 10  # a small taxonomy is gone through again, in other folds, until it gives enough terms
_FEW = 100  # held-out terms, below which the figures are rough


class PlacementDataModule(TaskDataModule):
    """A user's hierarchy in `path`, a benchmark in `split_dir`, or else a part of WordNet with its glosses.

    `path` may also be a networkx graph or (child, parent) pairs. `reader` takes the keys that say how to read a file.
    """

    def __init__(
        self,
        path: "str | Source | None" = None,
        split_dir: str | None = None,
        subtree: str | None = None,
        max_terms: int = 12_000,
        batch_size: int = 32,
        split_seed: int = 0,
        seed: int = 0,
        **reader: Any,
    ) -> None:
        super().__init__()
        self.path, self.options = str(path) if type(path) is int else path, ReaderOptions(**reader)
        require(path is not None or self.options == ReaderOptions(), "The keys for reading a file need data.path.")
        require(path is None or not split_dir, "Give data.path or data.split_dir, not both.")
        require(min(max_terms, batch_size) >= 1, "data.max_terms and data.batch_size must be at least 1.")
        self.split_dir, self.subtree, self.max_terms, self.batch_size = split_dir, subtree, max_terms, batch_size
        self.split_seed, self.seed = self.checked_split_seed(split_seed), seed

    @cached_property
    def split(self) -> Split:
        if self.split_dir:
            folder = str(fetch_benchmarks(self.subtree or "")) if self.split_dir == "published" else self.split_dir
            return read_benchmark(folder, self.subtree)
        if self.path is None:
            return hold_out(with_glosses(self.subtree or "food"), self.split_seed)
        return hold_out(read_hierarchy(self.path, self.options, Taxonomy.check_size), self.split_seed)

    @property
    def texts(self) -> list[str]:
        """Those of the training nodes, from which an encoder may make its vocabulary."""
        return [term.text for term in self.split.train.terms]

    @cached_property
    def folds(self) -> list[Fold]:
        """A new term may come with no definition, so a third as many again are placed by their names alone."""
        children, rng = np.unique(self.split.train.edges[:, 0]), np.random.default_rng([self.seed, 1])
        count = min(len(children), max(_FOLDS, len(children) // _LARGEST_FOLD))
        endless = (part for _ in itertools.count() for part in np.array_split(rng.permutation(children), count))
        wanted = min(max(len(children), min(_ENOUGH, _MOST_ROUNDS * len(children))), self.max_terms)

        def take(terms: int, names_alone: bool) -> Iterator[Fold]:
            while terms > 0:
                yield Fold(nodes := next(endless)[:terms], names_alone)
                terms -= len(nodes)

        bare = wanted // 3 if self.split.train.has_definitions else 0
        return [*take(wanted, False), *take(bare, True)]

    def summary(self) -> dict[str, Any]:
        split = self.split
        counts = {"nodes": len(split.train), "val": len(split.valid.terms), "test": len(split.test.terms)}
        rough = {"caveat": "So few terms are held out that the figures and the probabilities are rough."}
        kind = {"fingerprint": split.fingerprint(split.valid, split.test), "own_data": self.path is not None}
        return counts | {"saved_nodes": len(split.saved)} | kind | (rough if counts["test"] < _FEW else {})

    def test_fingerprint(self) -> str:
        return self.split.fingerprint(self.split.test)

    def describe(self) -> str:
        words = "Trained on {nodes:,} nodes; validated on {val:,} terms and tested on {test:,}."
        if self.path is not None and not self.split.train.has_definitions:
            words += " Only names were read. If your file has definitions, name their column in data.definition."
        return words.format_map(self.summary())

    def train_dataloader(self) -> DataLoader:
        terms = sum(len(fold.nodes) for fold in self.folds)
        batches = -(-terms // self.batch_size)

        def batch(epoch: int, number: int) -> Numbers:
            return np.random.default_rng([self.seed, 2, epoch]).permutation(terms)[number::batches]

        return self.train_loader(batch, batches)

    def val_dataloader(self) -> DataLoader:
        """A batch is the name of a whole part, which the module has."""
        return self.evaluation_loader(["valid"])

    def test_dataloader(self) -> DataLoader:
        return self.evaluation_loader(["test"])
