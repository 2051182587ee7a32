"""Training a classifier, choosing what validation decides, and testing it."""

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.encoders import FrozenEncoder
from boxexp.metrics.calibration import UNCHANGED, fit_platt
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.tasks.classification.features import Scaling
from boxexp.tasks.classification.heads import Head, SoftmaxHead, Targets
from boxexp.tasks.classification.metrics import METRICS, OF_CHOICES, TOP, Answers, LabelPredictions
from boxexp.tasks.classification.model import ClassificationModel, Parts, answers_of
from boxexp.tasks.classification.scorer import Inputs, Network, Scorer, calibrated
from boxexp.tasks.classification.splits import Split
from boxexp.tasks.classification.text_vectors import TextVectors, meanings
from boxexp.training.base_module import TEST_GROUPS, BaseModule

if TYPE_CHECKING:
    from boxexp.tasks.classification.neighbours import Neighbours

_AVERAGED_PART = 6  # the average of the weights spans about the last sixth of the steps
_SHORTLIST = 40  # candidates of an item, on which the weights of evidence are fitted
_UNLIKELY, _MOST_CALIBRATED = 0.01, 20_000  # calibration leaves out the many scores below that, and samples the rest


class ClassificationModule(BaseModule):
    """Trains a classifier. `split` is that of a `FeatureDataModule` or a `TextDataModule`.

    `head` is a class. For features, so is `encoder`, which is called with `width` and the number of inputs. For text
    it is a `FrozenEncoder`. `options` are those of `BaseModule`.

    One network trains without the validation items, which choose its epoch and calibrate it. If the split `refits`, a
    second trains beside it on all the items, and the final model is the mean of both. What is scored is a running
    average of each network's weights.
    """

    distributable = False
    platt_params: Tensor
    weights: Tensor

    def __init__(
        self,
        split: Split,
        encoder: Callable[..., nn.Module] | FrozenEncoder,
        head: Callable[..., Head],
        width: int = 384,
        baselines: bool = True,
        **options: Any,
    ) -> None:
        is_text = isinstance(encoder, FrozenEncoder)
        super().__init__(METRICS, "accuracy" if is_text else "auprc", bool(len(split.valid)), **options)
        self.split, self.has_baselines = split, baselines and is_text
        if isinstance(encoder, FrozenEncoder):  # a tuple of parts keeps it out of checkpoints
            reader = TextVectors(encoder)
            self.parts = Parts(reader, None, head, reader.pooled_width)
        else:
            self.parts = Parts(Scaling(split.features or []), encoder, head, width)
        self.trained = nn.ModuleList(self.parts.network(split.label_set) for _ in split.training_sizes)
        self.averaged: Any = deepcopy(self.trained)
        self.has_neighbours = is_text and isinstance(self.averaged[0].head, SoftmaxHead)
        self.register_buffer("platt_params", torch.tensor(UNCHANGED))
        self.register_buffer("weights", _usual_weights() if self.has_neighbours else torch.empty(0))
        self._neighbours: dict[int, Neighbours] = {}

    def build_optimizer(self) -> torch.optim.Optimizer:
        """Weight decay would pull a bias away from its label's rate."""
        networks: Any = self.trained
        factors = {weight: factor for network in networks for weight, factor in network.head.rate_factors().items()}
        others = [weight for weight in networks.parameters() if weight not in factors]
        groups: list[dict[str, Any]] = [{"params": [weight for weight in others if weight.ndim > 1]}]
        groups.append({"params": [weight for weight in others if weight.ndim < 2], "weight_decay": 0.0})
        optimizer = self.make_optimizer(groups)
        for weight, factor in factors.items():
            rate = factor * optimizer.defaults["lr"]
            optimizer.add_param_group({"params": [weight], "lr": rate, "weight_decay": 0.0})
        return optimizer

    def run_metadata(self) -> dict[str, Any]:
        """The config cannot know the width of an encoder of text."""
        return super().run_metadata() | {"dim": self.parts.width}

    # The items

    @cached_property
    def vectors(self) -> Tensor:
        """Of the whole pool. What the reader learns, it learns from the first network's items."""
        reader, given, count = self.parts.reader, self.split.pool.inputs, self.split.training_sizes[0]
        with torch.inference_mode(False):
            if isinstance(reader, Scaling):
                reader.fit(given[:count])
                return reader(given)
            pooled = reader.to(self.device).cached(given.tolist())
            reader.cpu().centre.copy_(torch.from_numpy(pooled[:count].mean(0, np.float32)))
            return reader(given.tolist(), pooled)

    def _inputs(self, rows: slice) -> Inputs:
        return Inputs(self.split.pool.inputs[rows], self.vectors[rows])

    def _examples(self, count: int) -> "Neighbours":
        from boxexp.tasks.classification.neighbours import Neighbours  # only text needs scikit-learn and NLTK

        if count not in self._neighbours:
            items = self.split.pool[:count]
            marks = items.labels[:, self.split.choices]
            self._neighbours[count] = Neighbours(items.inputs.tolist(), meanings(self.vectors[:count]), marks)
        return self._neighbours[count]

    def _scorer(self, final: bool) -> Scorer:
        sizes = self.split.training_sizes if final else self.split.training_sizes[:1]
        neighbours = self._examples(sizes[-1]) if self.has_neighbours else None
        return Scorer(self.averaged.eval()[: len(sizes)], len(self.split.labels), neighbours, self.weights)

    # Training

    def on_fit_start(self) -> None:
        _ = self.vectors

    def _targets(self, rows: np.ndarray) -> Targets:
        """Laid out label by label, as the heads' scores are."""
        narrowest = self.split.pool.labels[rows]
        marks = narrowest, narrowest @ self.split.labels.lineages
        return Targets(*(torch.from_numpy(some.astype(np.float32).toarray("F")).to(self.device) for some in marks))

    def training_step(self, batch: list[np.ndarray], index: int) -> Tensor:
        losses = []
        for network, rows in zip(self.trained, batch, strict=True):
            assert isinstance(network, Network)
            network.encoder.progress = self.current_epoch / (self.epochs or np.inf)
            vectors = self.vectors[rows].to(next(network.parameters()))
            losses.append(network.head.loss(network.encoder(vectors), self._targets(rows)))
        return self.log_loss(torch.stack(losses).mean())

    def optimizer_step(self, *given: Any, **named: Any) -> None:
        super().optimizer_step(*given, **named)
        rate, latest = min(1.0, _AVERAGED_PART / max(self.global_step, 1)), self.trained.state_dict()
        for name, average in self.averaged.state_dict().items():
            if average.is_floating_point():
                average.lerp_(latest[name], rate)

    # Validation and test

    def start_scoring(self, part: str) -> None:
        self._rows = self.split.test_rows if part == "test" and len(self.split.test) else self.split.valid_rows
        self._is_final = self._rows != self.split.valid_rows
        if part == "val" and self.has_neighbours and len(self.split.valid):
            self._fit_weights()

    def _fit_weights(self) -> None:
        from boxexp.tasks.classification.neighbours import fit_weights

        self.weights.copy_(_usual_weights())
        scorer = self._scorer(final=False)
        parts = (scorer.shortlist(part, _SHORTLIST) for part in self._inputs(self._rows).parts(scorer.batch_size))
        choices, evidence = map(torch.cat, zip(*parts, strict=True))
        truth = torch.from_numpy(self.split.valid.labels[:, self.split.choices].toarray())
        self.weights.copy_(fit_weights(evidence, truth.gather(1, choices)))

    def predict_batch(self, rows: slice) -> Answers:
        return answers_of(self._scorer(self._is_final), self._inputs(rows), self.split.choices)

    def calibrate(self, outputs: Answers) -> None:
        if len(self.split.valid):
            items, labels = np.nonzero(outputs.within > _UNLIKELY)
            sample = np.random.default_rng(0).permutation(len(items))[:_MOST_CALIBRATED]
            truth = (self.split.valid.labels @ self.split.labels.lineages).toarray()
            places = items[sample, None], labels[sample, None]
            platt_params = fit_platt(np.log(outputs.within[places], dtype=float), truth[places])
            self.platt_params.copy_(torch.from_numpy(platt_params))

    def _platt_params(self) -> np.ndarray:
        return self.platt_params.cpu().float().numpy().copy()

    def predictions(self, part: str, outputs: Answers) -> LabelPredictions:
        chances = calibrated(outputs.chances, self._platt_params())
        truth = self.split.pool.labels[self._rows]
        return LabelPredictions(outputs.within, outputs.choices, chances, truth, self.split.labels)

    def split_predictions(self, predictions: LabelPredictions) -> list[LabelPredictions]:
        count = min(TEST_GROUPS, len(predictions.choices) // 2)
        return [predictions.rows(slice(first, None, count)) for first in range(count)]

    def on_test_epoch_end(self) -> None:
        """Without test items, the baselines are measured on the validation items."""
        if len(self.split.test):
            super().on_test_epoch_end()
        if self.has_baselines and (len(self.split.test) or len(self.split.valid)):
            self._log_baselines("test" if len(self.split.test) else "val")

    def _log_baselines(self, part: str) -> None:
        from boxexp.tasks.classification.baselines import baselines

        examples = self._examples(self.split.training_sizes[-1 if self._is_final else 0])
        for baseline, scores in baselines(examples, self._inputs(self._rows)).items():
            chances, choices = (some.numpy() for some in scores.topk(min(TOP, scores.shape[1])))
            predictions = self.predictions(part, Answers(np.empty(0), self.split.choices[choices], chances))
            for name, metric in OF_CHOICES.items():
                self.log_value(f"{part}/{baseline}_{name}", metric(predictions), MetricInfo(FRACTION))

    def to_model(self) -> ClassificationModel:
        _ = self.vectors
        scorer = self._scorer(final=True)
        networks = deepcopy(self.averaged).float().cpu()
        copy = Scorer(networks, scorer.labels, scorer.neighbours, self.weights.float().clone())
        return ClassificationModel(self.split.labels, self.split.label_set, self.parts, copy, self._platt_params())


def _usual_weights() -> Tensor:
    from boxexp.tasks.classification.neighbours import USUAL_WEIGHTS

    return torch.tensor([*USUAL_WEIGHTS.values()])
