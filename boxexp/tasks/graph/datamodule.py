"""A graph's training edges in batches with their negatives, and its held-out pairs."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

from boxexp.errors import require
from boxexp.hierarchy import wordnet
from boxexp.hierarchy.edges import Edges
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, Source, read_hierarchy
from boxexp.tasks.graph.node_texts import node_texts
from boxexp.tasks.graph.own_split import own_split
from boxexp.tasks.graph.sampler import Batches, PairSampler
from boxexp.tasks.graph.split_files import read_split
from boxexp.tasks.graph.splits import (
    WHOLE,
    Examples,
    Split,
    closure_split,
    direct_edge_split,
    link_split,
    node_split,
    without_directions,
)
from boxexp.training.base_datamodule import TaskDataModule

_PAIRS_A_BATCH = 1 << 17  # in validation and test


class GraphDataModule(TaskDataModule):
    """A user's hierarchy in `path`, the published WordNet split, or else the WordNet that ships with the package.

    `path` may also be a networkx graph or (child, parent) pairs. `reader` takes the keys that say how to read a file.
    """

    batches_a_step = 1  # the module raises this when nothing counts the steps
    texts_count = False  # does the encoder read the nodes' texts? If so, they are a part of the data

    def __init__(
        self,
        path: "str | Source | None" = None,
        split_dir: str | None = None,
        subtree: str | None = None,
        closure_percent: float = 10,
        hide_directions: bool = False,
        train_percent: float = 90,
        batch_size: int = 5000,
        min_batches: int = 25,
        negatives: int = 2,
        filter_negatives: bool = True,
        replace: str = "both",
        val_path: "str | Source | None" = None,
        test_path: "str | Source | None" = None,
        split_seed: int = 0,
        seed: int = 0,
        direct_edges: bool = False,
        hold_out: str = "edges",
        glosses: bool = False,
        **reader: Any,
    ) -> None:
        super().__init__()
        self.path, self.options = str(path) if type(path) is int else path, ReaderOptions(**reader)
        require(path or self.options == ReaderOptions(), "The keys that say how to read a file need data.path.")
        require(not (path and split_dir), "Give data.path or data.split_dir, not both.")
        self.split_dir, self.subtree, self.hide_directions, self.seed = split_dir, subtree, hide_directions, seed
        self.closure_percent, self.train_percent = closure_percent, train_percent
        self._sampling = batch_size, negatives, filter_negatives, seed, min_batches, replace
        require(
            path or not (val_path or test_path),
            "data.val_path and data.test_path need the training edges in data.path.",
        )
        require(hide_directions or not direct_edges, "data.direct_edges needs data.hide_directions=true.")
        require(not (direct_edges and (val_path or test_path)), "data.direct_edges draws its own held-out edges.")
        require(hold_out in ("edges", "nodes"), f"data.hold_out is edges or nodes, not {hold_out!r}.")
        is_own = split_dir or val_path or test_path or hide_directions
        require(hold_out == "edges" or not is_own, "data.hold_out=nodes draws its own split, and needs directions.")
        self.hold_out, self.glosses = hold_out, glosses
        self.direct_edges, self._consulted = direct_edges, set[str]()
        self.held_out, self.split_seed = [val_path, test_path], self.checked_split_seed(split_seed)

    @cached_property
    def split(self) -> Split:
        split = self._split()
        if self.path or not self._setting("glosses"):
            return split
        from boxexp.hierarchy.wordnet_corpus import with_glosses  # NLTK is slow to import

        described = with_glosses(self.subtree or "entity")
        labels, definitions = (
            {name: texts[name] for name in split.graph.names if name in texts}
            for texts in (described.labels, described.definitions)
        )
        return replace(split, graph=replace(split.graph, labels=labels, definitions=definitions))

    def _split(self) -> Split:
        if self.split_dir:
            percent = 0 if self.hide_directions else self._setting("closure_percent")
            published = read_split(self.split_dir, self.subtree, percent)
            if not self.hide_directions:
                return published
            if self.direct_edges:
                return without_directions(published)
            graph = published.graph
        else:
            graph = read_hierarchy(self.path, self.options) if self.path else wordnet.benchmark(self.subtree)
        seed = self._setting("split_seed")
        if any(self.held_out):
            return own_split(graph, self.held_out, self.options, self.hide_directions, seed)
        if self.hold_out == "nodes":
            return node_split(graph, self._setting("closure_percent"), seed)
        if self.direct_edges:
            return direct_edge_split(graph, seed)
        if self.hide_directions or not graph.directed:
            return link_split(graph, self._setting("train_percent"), seed)
        return closure_split(graph, self._setting("closure_percent"), seed)

    def _setting(self, name: str) -> Any:
        self._consulted.add(name)
        return getattr(self, name)

    def unused_settings(self) -> list[str]:
        """Those that the split did not consult, and those of a sampler that was not needed."""
        too_small = not self.split.test and self.split.origin != WHOLE
        used = self._consulted & {"split_seed", "glosses"} if too_small else self._consulted
        unused = [name for name in ("closure_percent", "train_percent", "split_seed", "glosses") if name not in used]
        if "sampler" not in vars(self):
            return [*unused, "batch_size", "min_batches", "negatives", "filter_negatives", "replace"]
        return unused if self.sampler.negatives else [*unused, "filter_negatives", "replace"]

    @cached_property
    def sampler(self) -> PairSampler:
        return PairSampler(self.split.train, self.split.known_nodes, *self._sampling)

    def train_on(self, edges: Edges) -> None:
        """In place of the split's training edges, as when those have been given directions."""
        self.sampler = PairSampler(edges, self.split.known_nodes, *self._sampling)

    @property
    def batches(self) -> int:
        return self.sampler.batches

    def setup(self, stage: str) -> None:
        if stage == "fit":
            _ = self.sampler  # which refuses a bad batch size

    def summary(self) -> dict[str, Any]:
        return self.split.summary | self._texts_fingerprint if self.texts_count else self.split.summary

    @cached_property
    def _texts_fingerprint(self) -> dict[str, str]:
        texts = [self.split.summary["fingerprint"], *node_texts(self.split.graph)]
        return {"fingerprint": Graph(texts, self.split.train).fingerprint()}

    def test_fingerprint(self) -> str:
        return self.split.graph.fingerprint(*(self.split.test or [self.split.train]))

    def state_dict(self) -> dict[str, Any]:
        sampler = self.sampler
        return {"mined": torch.from_numpy(sampler.mined), "repeats": sampler.repeats} if len(sampler.mined) else {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.sampler.use_mined(state["mined"].numpy(), state["repeats"])

    def describe(self) -> str:
        return "{nodes:,} nodes and {train:,} training edges; split {split}.".format_map(self.summary())

    def train_dataloader(self) -> DataLoader:
        """It has no workers, as the sampler is a threaded kernel."""
        if self.batches_a_step == 1:
            return self.train_loader(self.sampler.batch, self.batches)
        steps = [
            range(self.batches)[first:][: self.batches_a_step] for first in range(0, self.batches, self.batches_a_step)
        ]
        return self.train_loader(lambda epoch, step: Batches(self.sampler, epoch, steps[step]), len(steps))

    def val_dataloader(self) -> DataLoader:
        return self._in_batches(self.split.valid)

    def test_dataloader(self) -> DataLoader:
        return self._in_batches(self.split.test or self.split.valid)

    def _in_batches(self, examples: Examples) -> DataLoader:
        """Each batch has its share of the positives and of the negatives."""
        count = min(-(-sum(map(len, examples)) // _PAIRS_A_BATCH), *map(len, examples)) or 1
        return self.evaluation_loader([*map(Examples, *(np.array_split(pairs, count) for pairs in examples))])
