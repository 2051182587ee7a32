"""The classifier of features as a scikit-learn estimator."""

import os
from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from boxexp.config.composition import config_for
from boxexp.config.settings import Config
from boxexp.hierarchy.graph import Graph
from boxexp.io.table import as_text
from boxexp.tasks.classification.datamodule import ItemsDataModule
from boxexp.tasks.classification.features import Feature
from boxexp.tasks.classification.splits import Split, hold_out
from boxexp.tasks.classification.taxonomy import Items, Labels
from boxexp.training.assembly import build_module, build_task
from boxexp.training.callbacks import RunCheckpoint
from boxexp.training.fitting import fit
from boxexp.training.trainer import build_trainer

_ROWS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float32, "ensure_all_finite": "allow-nan"}


class HierarchicalClassifier(ClassifierMixin, BaseEstimator):
    """Classifies rows of features into a hierarchy, as `experiment=hmc` does, with one label for each row.

    `hierarchy` is a file in any format that boxexp reads, a networkx graph whose edges run from child to parent, a
    dict, or (child, parent) pairs. Each value of `y` names one of its nodes. Without it the classes are unrelated.
    `head` is max, chmcnn, product, box, flat or softmax. A fifth of the rows choose the epoch. `X` may have NaN.

    After `fit`, `classes_` has the values of `y`. `model_` is a model as `boxexp.load` gives it, whose
    `predict_proba` has a column for every node, and which can `save` itself.
    """

    def __init__(
        self,
        hierarchy: Any = None,
        head: str = "max",
        dim: int = 384,
        dropout: float = 0.7,
        noise: float = 0.6,
        lr: float = 0.01,
        max_epochs: int = 100,
        random_state: Any = None,
    ) -> None:
        self.hierarchy, self.head, self.dim, self.dropout, self.noise = hierarchy, head, dim, dropout, noise
        self.lr, self.max_epochs, self.random_state = lr, max_epochs, random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, **_ROWS, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        config = deepcopy(_config(self.head))
        config |= {"dim": int(self.dim), "seed": int(check_random_state(self.random_state).randint(2**31))}
        config["encoder"] |= {"dropout": float(self.dropout), "noise": float(self.noise)}
        config["optimizer"]["lr"] = float(self.lr)
        config["trainer"] |= {"max_epochs": int(self.max_epochs), "enable_progress_bar": False}

        names = [as_text(name) for name in self.classes_.tolist()]
        titles = getattr(self, "feature_names_in_", [f"x{column}" for column in range(X.shape[1])])
        data = _Arrays(_dense(X), [Feature(as_text(title)) for title in titles], names, numbers, self.hierarchy, config)
        with torch.random.fork_rng([]):
            self.model_ = _trained_model(config, data)
        self._nodes = [self.model_.names[node] for node in data.nodes]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes): the probability that each of `classes_` is a row's own label. Each row sums to 1."""
        check_is_fitted(self)
        rows = _dense(validate_data(self, X, **_ROWS, reset=False))
        chances = self.model_.narrowest_proba(rows, self._nodes) + np.float32(1e-30)
        return chances / chances.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if issparse(X) else X


@lru_cache
def _config(head: str) -> Config:
    return config_for(["experiment=hmc", f"head={head}"])


class _Arrays(ItemsDataModule):
    def __init__(
        self,
        rows: np.ndarray,
        features: Sequence[Feature],
        classes: Sequence[str],
        numbers: np.ndarray,
        hierarchy: Any,
        config: Config,
    ) -> None:
        batch_size, seed, self._features = config["data"]["batch_size"], config["seed"], features
        super().__init__(taxonomy=hierarchy, batch_size=batch_size, split_seed=seed, seed=seed)
        unrelated = Graph(list(classes), np.empty((0, 2), np.int32))
        self._labels = Labels(unrelated) if hierarchy is None else self.read_labels()
        self.nodes = np.array([self._labels.find(name, "y") for name in classes])
        self._items = Items(rows, self._labels.narrowest(self.nodes[numbers, None].tolist()))

    def read_split(self) -> Split:
        train, valid = hold_out(self._items, np.ndarray.tobytes, self.split_seed)
        return Split(self._labels, train, valid, valid[:0], True, self._features)


class _InMemory(RunCheckpoint):
    """Keeps the best epoch, and writes nothing."""

    def __init__(self) -> None:
        no_run: Any = None
        super().__init__(Path(os.devnull), no_run, no_run, 0.0)

    def save_best(self, module: Any) -> None: ...

    def _checkpoint_if(self, due: bool, module: Any) -> None: ...


def _trained_model(config: Config, data: _Arrays) -> Any:
    module, keeper = build_module(config, build_task(config), data), _InMemory()
    fit(build_trainer(config, module, data, keeper), module, data, keeper, None)
    keeper.epochs.restore_best(module)
    return module.to_model()
