"""A trained model that classifies items into its hierarchy."""

import inspect
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn

from boxexp.encoders import FrozenEncoder, MLPEncoder
from boxexp.errors import UserError, require
from boxexp.hierarchy.graph import Graph
from boxexp.io.table import clean_text
from boxexp.runs.descriptions import describe, name_of
from boxexp.runs.networks import load_weights, network_weights, rebuild_all
from boxexp.runs.storage import Arrays, Description, SavedModel
from boxexp.tasks.classification import heads
from boxexp.tasks.classification.feature_files import read_features
from boxexp.tasks.classification.features import Feature, Scaling, array_as_numbers
from boxexp.tasks.classification.heads import Head, LabelSet, Scores
from boxexp.tasks.classification.metrics import TOP, Answers, LabelPredictions
from boxexp.tasks.classification.scorer import Inputs, Network, Scorer, calibrated
from boxexp.tasks.classification.taxonomy import Labels
from boxexp.tasks.classification.text_files import read_texts
from boxexp.tasks.classification.text_vectors import TextVectors

VERSION = 1  # of what is stored, and of the evidence, whose weights mean nothing under another
MAX_PROBABILITIES = 500_000_000

_ITEMS_AT_ONCE = 2048
_HEADS = heads.FlatHead, heads.ProductHead, heads.MaxHead, heads.ConstrainedHead, heads.BoxHead, heads.SoftmaxHead
_BUILT_IN: list[Any] = [FrozenEncoder.rebuild, MLPEncoder, *_HEADS]


class Choice(NamedTuple):
    label: str  # the node's id
    probability: float
    path: tuple[str, ...]  # what is shown of each node, from a root down to this one


class Parts(NamedTuple):
    """What a model is made of. The reader turns items into vectors, and the others are classes."""

    reader: Scaling | TextVectors
    encoder: Callable[..., nn.Module] | None
    head: Callable[..., Head]
    width: int

    def network(self, labels: LabelSet) -> Network:
        return Network(self.reader.width, self.width, self.encoder, self.head, labels)


def answers_of(scorer: Scorer, inputs: Inputs, choices: np.ndarray) -> Answers:
    parts = []
    for scores in map(scorer, inputs.parts(scorer.batch_size)):
        chances, best = scores.narrowest.topk(min(TOP, len(choices)))
        parts.append((scores.within.numpy(), choices[best.numpy()], chances.numpy()))
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


class ClassificationModel(SavedModel):
    """A trained model that classifies items into a hierarchy, as `boxexp.load` returns it.

    Its methods take `items` as a list of texts, a 2-D array of features, or the path of a file of either.
    """

    usage = "This model classifies items. It answers `boxexp classify RUN TEXT` and `boxexp classify RUN --items FILE`."

    def __init__(
        self, labels: Labels, label_set: LabelSet, parts: Parts, scorer: Scorer, platt_params: np.ndarray
    ) -> None:
        encoder, head = parts.encoder and inspect.unwrap(parts.encoder), inspect.unwrap(parts.head)  # from a config
        self._labels, self._label_set, self._parts = labels, label_set, parts._replace(encoder=encoder, head=head)
        self._scorer, self._platt_params = scorer, platt_params

    @property
    def names(self) -> list[str]:
        """The id of each node, in the order of the columns of `predict_proba`."""
        return self._labels.names.ids

    @property
    def features(self) -> list[Feature] | None:
        """Each feature's `name` and `categories`, in the order of an array's columns. None for a model of text."""
        reader = self._parts.reader
        return list(reader.features) if isinstance(reader, Scaling) else None

    def predict_proba(self, items: Any) -> np.ndarray:
        """(items, names): the probability that an item belongs to a node, or to one below it. An empty text has 0."""
        given = self._given(items)
        sizes = f"{len(given):,} items times {len(self.names):,} labels is over {MAX_PROBABILITIES:,}, the limit"
        require(len(given) * len(self.names) <= MAX_PROBABILITIES, f"{sizes}. Use classify, or give fewer at a time.")
        within = np.zeros((len(given), len(self.names)), np.float32)
        for rows, scores in self._scores(given):
            within[rows] = calibrated(scores.within.numpy(), self._platt_params)
        return within

    def classify(self, items: Any, top: int = 1) -> Iterator[list[Choice]]:
        """For each item in turn, its likeliest narrowest labels, as named tuples (label, probability, path).

        Those are the leaves, and any other node that was the narrowest label of an example. An empty text has none.
        """
        require(top >= 1, f"top must be at least 1, not {top}.")
        choices = self._label_set.choices

        def best(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
            chances, places = scores.narrowest.topk(min(top, len(choices)))
            return choices[places.numpy()], calibrated(chances.numpy(), self._platt_params)

        return self._chosen(self._given(items), best)

    def deepest(self, items: Any, sure: float = 0.9) -> Iterator[list[Choice]]:
        """For each item in turn, a list of the deepest node whose probability is `sure` or more, or an empty one."""
        require(0 < sure <= 1, f"sure is a probability above 0, not {sure}.")
        depths = self._labels.lineages.sum(1)

        def best(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
            within = calibrated(scores.within.numpy(), self._platt_params)
            nodes = np.where(within >= sure, depths + within / 2, 0).argmax(1)[:, None]
            return nodes, np.take_along_axis(within, nodes, 1)

        each = self._chosen(self._given(items), best)
        return ([choice for choice in chosen if choice.probability >= np.float32(sure)] for chosen in each)

    def narrowest_proba(self, items: Any, names: list[str]) -> np.ndarray:
        """(items, names): the probability that each of these, which `classify` can give, is an item's narrowest."""
        places = {self.names[choice]: place for place, choice in enumerate(self._label_set.choices)}
        for name in names:
            require(name in places, f"{name!r} is neither a leaf nor the narrowest label of an example.")
        given, columns = self._given(items), [places[name] for name in names]
        chances = np.zeros((len(given), len(names)), np.float32)
        for rows, scores in self._scores(given):
            chances[rows] = calibrated(scores.narrowest[:, columns].numpy(), self._platt_params)
        return chances

    def predictions(self, given: np.ndarray, truth: csr_array) -> LabelPredictions:
        """For metrics. `given` and `truth` are the `inputs` and `labels` of a part of a datamodule's split."""
        within, choices, chances = answers_of(self._scorer, self._inputs(given), self._label_set.choices)
        return LabelPredictions(within, choices, calibrated(chances, self._platt_params), truth, self._labels)

    def _given(self, items: Any) -> np.ndarray:
        features, is_path = self.features, isinstance(items, str | os.PathLike)
        if is_path and not os.path.exists(items):  # noqa: PTH110 (Path's raises on a long text)
            raise UserError(f"There is no file {str(items)[:80]!r}. For one item, give a list of one.")
        if features is not None:
            return read_features(items).numbers(features) if is_path else array_as_numbers(features, items)
        require(not hasattr(items, "columns"), "Give the column of texts, and not the whole data frame.")
        texts = [cells[0] for _, cells in read_texts(str(items)).rows] if is_path else list(items)
        for text in texts:
            is_missing = text is None or (isinstance(text, float) and np.isnan(text))  # as pandas has an empty cell
            require(isinstance(text, str) or is_missing, f"This model reads texts, and {text!r:.80} is not one.")
        return np.array([clean_text(text) if isinstance(text, str) else "" for text in texts], object)

    def _inputs(self, given: np.ndarray) -> Inputs:
        return Inputs(given, self._parts.reader(given.tolist() if self.features is None else given))

    def _scores(self, given: np.ndarray) -> Iterator[tuple[np.ndarray, Scores]]:
        """For a few of the items at a time, in order and without the empty texts: their rows, and their scores."""
        rows = np.flatnonzero(given != "") if self.features is None else np.arange(len(given))
        size = self._scorer.batch_size
        for first in range(0, len(rows), _ITEMS_AT_ONCE):
            some = rows[first : first + _ITEMS_AT_ONCE]
            for number, part in enumerate(self._inputs(given[some]).parts(size)):
                yield some[number * size :][:size], self._scorer(part)

    def _chosen(self, given: np.ndarray, best: Callable[[Scores], tuple[np.ndarray, ...]]) -> Iterator[list[Choice]]:
        done, paths = 0, self._labels.paths
        for rows, scores in self._scores(given):
            for row, nodes, chances in zip(rows, *(some.tolist() for some in best(scores)), strict=True):
                yield from ([] for _ in range(done, row))
                yield [Choice(self.names[node], p, paths[node]) for node, p in zip(nodes, chances, strict=True)]
                done = row + 1
        yield from ([] for _ in range(done, len(given)))

    # Storage

    def _modules(self) -> nn.Module:
        return nn.ModuleDict({"reader": self._parts.reader, "networks": nn.ModuleList(self._scorer.networks)})

    def state(self) -> tuple[Description, Arrays]:
        (reader, encoder, head, width), neighbours = self._parts, self._scorer.neighbours
        description = {
            "version": VERSION,
            "taxonomy": self._labels.names.as_json(),
            "features": self.features,
            "head": describe(head),
            "width": width,
            "networks": len(self._scorer.networks),
        }
        if isinstance(reader, TextVectors):
            description["encoder"] = {"_target_": name_of(FrozenEncoder.rebuild)} | reader.encoder.blueprint()
        else:
            description["encoder"] = describe(encoder)
        arrays = self._label_set._asdict() | {"calibration": self._platt_params}
        arrays["evidence_weights"] = self._scorer.weights.cpu().numpy()
        if neighbours:
            description["examples"] = neighbours.texts
            arrays["example_vectors"] = neighbours.vectors.half().numpy()
            arrays["example_choices"] = np.array(neighbours.marks.nonzero(), np.int32)
        return description, arrays | network_weights(self._modules())

    @classmethod
    def from_state(cls, description: Description, arrays: Arrays, trust: bool) -> Self:
        require(description["version"] == VERSION, "This model of classification needs a newer boxexp.")
        encoder, head = rebuild_all([description["encoder"], description["head"]], trust, _BUILT_IN)
        if description["features"] is None:
            parts = Parts(TextVectors(encoder), None, head, description["width"])
        else:
            scaling = Scaling([Feature(*feature) for feature in description["features"]])
            parts = Parts(scaling, encoder, head, description["width"])
        label_set = LabelSet(*map(arrays.pop, LabelSet._fields))
        with torch.random.fork_rng([]):
            networks = [parts.network(label_set).eval() for _ in range(description["networks"])]

        neighbours = None
        if texts := description.get("examples"):
            from boxexp.tasks.classification.neighbours import Neighbours  # only text needs scikit-learn and NLTK

            pairs, shape = arrays.pop("example_choices"), (len(texts), len(label_set.choices))
            marks = csr_array((np.ones(pairs.shape[1], bool), pairs), shape)
            neighbours = Neighbours(texts, torch.from_numpy(arrays.pop("example_vectors")), marks)
        scorer = Scorer(networks, label_set.size, neighbours, torch.from_numpy(arrays.pop("evidence_weights")))
        labels = Labels(Graph(edges=label_set.edges, **description["taxonomy"]))
        model = cls(labels, label_set, parts, scorer, arrays.pop("calibration"))
        load_weights(model._modules(), arrays)
        return model

    def sample_scores(self) -> np.ndarray:
        reader = self._parts.reader
        if isinstance(reader, Scaling):
            return self.predict_proba(reader.mean.numpy() + np.linspace(-1, 1, 4)[:, None]).ravel()
        return self.predict_proba([self._labels.texts(label)[0] for label in self._label_set.choices[:4]]).ravel()
