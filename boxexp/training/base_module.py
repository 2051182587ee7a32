"""The base of a task's LightningModule: it follows a schedule, chooses a threshold, and logs declared metrics."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor

from boxexp.arrays import floating
from boxexp.errors import Diverged, require
from boxexp.metrics import Metric, Predictions
from boxexp.metrics.classification import best_threshold
from boxexp.metrics.metric import Scale
from boxexp.objectives import Objective
from boxexp.runs.storage import SavedModel
from boxexp.training.divergence import HOPELESS_GROWTH, all_alike, has_exploded, likely_cause
from boxexp.training.means import Means
from boxexp.training.optimizers import LazyAdam
from boxexp.training.schedule import Schedule

_CONSTANT, _GROUPS = Schedule(), 20
_BATCHES_UNSEEN = 50  # how long a GPU, or several processes, go before their loss is looked at


class TaskModule(pl.LightningModule, ABC):
    """The base class of LightningModules. It logs the metrics, chooses a threshold and follows the schedule.

    `own_metrics` are the task's, and `metrics` are a user's further ones, by name. Both are logged as val/NAME
    and test/NAME. `optimizer` is a function from the parameters to an optimiser. `monitor` names the metric that
    chooses the best epoch; "auto" is `main_metric`, or else the task's first. `seed` decides the initial weights
    and dropout. Without `held_out` data, validation is on the training data and is logged under train/.
    """

    validates_start = False  # is the model validated before it trains?
    starts_trained = False  # if so, that model is a candidate for the best
    distributable = True  # can it train on several processes?
    warmup_loss: str | None = None  # the name of the loss that trains alone during the schedule's warm-up

    def __init__(
        self,
        own_metrics: Mapping[str, Metric],
        main_metric: str | None = None,
        held_out: bool = True,
        *,
        optimizer: Callable[..., torch.optim.Optimizer] = LazyAdam,
        schedule: Schedule = _CONSTANT,
        metrics: Mapping[str, Metric] | None = None,
        monitor: str = "auto",
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.metrics, self.make_optimizer = {**own_metrics, **(metrics or {})}, optimizer
        self.schedule, self.seed, self.validation_part = schedule, seed, "val" if held_out else "train"
        for name, metric in self.metrics.items():
            declared = isinstance(metric, Metric) and hasattr(metric, "unit") and hasattr(metric, "higher_is_better")
            require(
                declared,
                f"The metric {name} must be a Metric that declares its `unit`, and whether `higher_is_better`.",
            )
        self.monitor = (
            f"{self.validation_part}/{main_metric or next(iter(own_metrics))}" if monitor == "auto" else monitor
        )
        choices = [f"{self.validation_part}/{name}" for name in self.metrics]
        require(self.monitor in choices, f"monitor is one of {', '.join(choices)}, not {monitor!r}.")
        self.monitor_mode = "max" if self.metrics[self.monitor.partition("/")[2]].higher_is_better else "min"
        self.scales: dict[str, Scale] = {}  # of all that has been logged
        self.groups: dict[str, list[float | None]] = {}
        self.defer_costly = False  # leaves them out of a validation, as fitting does
        self.threshold, self.batches_done, self._validated_at, self._epochs = 0.0, 0, -1, 0
        self.first_losses: dict[bool, float] = {}  # of the first batch in the warm-up, and of the first after it
        self.degeneracy: str | None = None  # what the latest validation found to have collapsed
        self._growing, self._means = False, Means()

    @abstractmethod
    def score_batch(self, batch: Any) -> tuple[Any, Any]:
        """The scores of the pairs that hold in a validation or test batch, and those of the pairs that do not."""

    @abstractmethod
    def to_model(self) -> SavedModel:
        """The model that `boxexp.load` would give, with the threshold of the latest validation."""

    def compare_scores(self, saved: Any) -> tuple[np.ndarray, np.ndarray]:
        """A sample of this module's scores, and the same by the model that was loaded from its run's folder."""
        return self.to_model().sample_scores(), saved.sample_scores()

    def run_metadata(self) -> dict[str, Any]:
        """What the result records beside the metrics."""
        hardware: dict[str, Any] = {
            "device": self.trainer.strategy.root_device.type,
            "precision": self.trainer.precision,
        }
        hardware["processes"] = self.trainer.world_size
        return {"engine": "autograd", "protocol": "learned", "hardware": hardware}

    def get_extra_state(self) -> dict[str, Any]:
        names = "threshold", "batches_done", "_validated_at", "first_losses", "degeneracy"
        state = deepcopy({name: getattr(self, name) for name in names} | {"_sums": self._means.sums})
        return state | {"scales": {name: tuple(scale) for name, scale in self.scales.items()}}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        """Going back to the best epoch brings back the notes of its metrics, and forgets no scale."""
        state = deepcopy(state)
        self._means.sums, scales = state.pop("_sums"), {name: Scale(*s) for name, s in state["scales"].items()}
        vars(self).update(state, scales=self.scales | scales)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._collect()
        checkpoint["state_dict"]["_extra_state"] = self.get_extra_state()

    # The schedule

    @property
    def steps_per_epoch(self) -> int:
        return max(1, math.ceil(self.trainer.num_training_batches / self.trainer.accumulate_grad_batches))

    @property
    def epochs(self) -> int:
        """How many the Trainer will begin, or 0 if it has no end."""
        if self.trainer.state.fn == "fit":  # later it would load the data again to tell
            steps = self.trainer.estimated_stepping_batches
            self._epochs = math.ceil(steps / self.steps_per_epoch) if math.isfinite(steps) else 0
        return self._epochs

    def on_fit_end(self) -> None:
        self._epochs = self.epochs

    @property
    def warming_up(self) -> bool:
        return self.current_epoch < self.schedule.warmup_epochs(self.epochs)

    def setup(self, stage: str) -> None:
        trainer: Any = self.trainer
        require(self.distributable or trainer.world_size == 1, "This task trains on one device: trainer.devices=1.")
        require(not trainer.overfit_batches, "Each epoch draws new batches, so overfit_batches cannot repeat them.")
        endless = stage == "fit" and trainer.max_epochs == trainer.max_steps == -1
        fix = "Give the Trainer max_epochs or max_steps, or set the schedule's shares to 0."
        require(not (endless and any(self.schedule.shares)), f"The schedule needs to know when training ends. {fix}")

    def configure_optimizers(self) -> Any:
        optimizer = self.build_optimizer()
        # A lambda, because the scheduler would put a bound method's attributes in the checkpoint.
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda steps: self._lr_factor(steps))
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def build_optimizer(self) -> torch.optim.Optimizer:
        return self.make_optimizer(self.parameters())

    def _lr_factor(self, steps: int) -> float:
        if not steps:
            return self.schedule.lr_factor(0, 0)
        # Counted from the Trainer's position, which is right even if it resumed with steps of another size.
        in_epoch = math.ceil((self.trainer.fit_loop.batch_idx + 1) / self.trainer.accumulate_grad_batches)
        done = self.current_epoch * self.steps_per_epoch + in_epoch
        return self.schedule.lr_factor(done / self.trainer.estimated_stepping_batches, done // self.steps_per_epoch)

    # Training

    def on_train_batch_start(self, batch: Any, index: int) -> None:
        """A checkpoint has no random state, so dropout is seeded by the batch's place."""
        self.batches_done += 1
        number = index * self.trainer.world_size + self.global_rank
        seed = int(np.random.default_rng([self.seed, 3, self.current_epoch, number]).integers(2**63))
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)  # all devices take 1 ms
        for objective in self.objectives():
            objective.progress = self.current_epoch / (self.epochs - 1) if self.epochs > 1 else 1.0

    def objectives(self) -> list[Objective]:
        return [module for module in self.children() if isinstance(module, Objective)]

    def on_after_backward(self) -> None:
        if not isinstance(self.trainer.optimizers[0], LazyAdam):  # others refuse sparse gradients
            for parameter in self.parameters():
                if parameter.grad is not None:
                    parameter.grad = parameter.grad.to_dense()

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, *how: Any, **named: Any
    ) -> None:
        """torch clips only dense gradients."""
        if gradient_clip_val:
            gradients: dict[Any, Any] = {
                p: p.grad for p in self.parameters() if p.grad is not None and p.grad.is_sparse
            }
            for parameter, gradient in gradients.items():
                parameter.grad = gradient.to_dense()
            self.clip_gradients(optimizer, gradient_clip_val, *how, **named)
            for parameter, gradient in gradients.items():
                parameter.grad = parameter.grad.sparse_mask(gradient.coalesce())

    def log_loss(self, loss: Tensor, batches: int = 1) -> Tensor:
        """Logs the mean loss of a step's batches, and stops a run that has diverged. Gives the loss back."""
        self.log_mean("loss", loss, count=batches)
        if batches == 1:
            self.log("train/loss_step", loss.detach(), prog_bar=True, batch_size=1)
        for objective in self.objectives():
            while objective.logged:
                self.log_mean(*objective.logged.pop(0))
        if (self.device.type == "cpu" and self.trainer.world_size == 1) or self.batches_done % _BATCHES_UNSEEN == 0:
            self._collect()
        return loss

    def log_mean(self, name: str, value: float | Tensor, unit: str = "", count: int = 1) -> None:
        """Logs the epoch's mean as train/NAME. Give a tensor as it is, so that a GPU need not wait."""
        self._means.add(f"train/{name}", value, count)
        self.scales[f"train/{name}"] = Scale(unit)

    def _collect(self) -> None:
        for name, value in self._means.collect(self.trainer.strategy):
            if name == "train/loss":
                self.check_loss(value)

    def check_loss(self, loss: float) -> None:
        first = self.first_losses.setdefault(self.warming_up, loss)
        self.require_finite(math.isfinite(loss), "The loss")
        self._growing = has_exploded(loss, first)

    def on_train_epoch_end(self) -> None:
        self._collect()
        means, self._means.sums = {name: total / count for name, (total, count) in self._means.sums.items()}, {}
        for name in sorted(means, key=lambda name: name != "train/loss"):
            self.log_value(name, means[name], self.scales.get(name, Scale()))
        self.require_bounded(means.get("train/loss", 0), self.warming_up, self.current_epoch + 1, HOPELESS_GROWTH)

    def require_bounded(self, loss: float, warming_up: bool, epoch: int, growth: float) -> None:
        first = self.first_losses.get(warming_up, math.inf)
        if has_exploded(loss, first, growth):
            raise Diverged(
                f"The loss exploded from {first:.3g} to {loss:.3g} by epoch {epoch}. "
                "Lower optimizer.lr, or add +trainer.gradient_clip_val=1."
            )

    def require_finite(self, finite: bool, what: str) -> None:
        if not finite:
            advice = likely_cause(self, next(iter(self.first_losses.values()), None), self._growing)
            raise Diverged(f"{what} stopped being finite in epoch {self.current_epoch + 1}. {advice}")

    # Validation and test

    def start_scoring(self, part: str) -> None:
        """Called before the batches of "val" or "test", for work that they share."""

    def choose_threshold(self, positives: np.ndarray, negatives: np.ndarray) -> float:
        return best_threshold(positives, negatives)

    def predictions(self, part: str, positives: np.ndarray, negatives: np.ndarray) -> Predictions:
        """What the metrics are given."""
        return Predictions(positives, negatives, self.threshold)

    def find_degeneracy(self) -> str | None:
        """What has collapsed, if anything has. A run fails if its last validation finds something."""
        return "Every validation pair has the same score" if all_alike(*self.scores()) else None

    def on_validation_epoch_start(self) -> None:
        self._start("val")

    def validation_step(self, batch: Any, index: int, dataloader_idx: int = 0) -> None:
        with torch.autocast(self.device.type, enabled=False):  # in the precision of a loaded model
            scores = [floating(torch.as_tensor(side).cpu()).numpy() for side in self.score_batch(batch)]
        self.require_finite(not any(np.isnan(side).any() for side in scores), "A score")
        self._scores[dataloader_idx].append(scores)

    def on_validation_epoch_end(self) -> None:
        self._choose_threshold()
        self.degeneracy = self.find_degeneracy()
        self.log_metrics(f"{self.validation_part}/", self.predictions("val", *self.scores()))

    def on_test_epoch_start(self) -> None:
        if self._validated_at != self.batches_done:  # these weights have no threshold of their own yet
            datamodule: Any = getattr(self.trainer, "datamodule", None)
            require(datamodule, "These weights have no threshold yet. Call trainer.validate first.")
            self._start("val")
            for batch in datamodule.val_dataloader():
                self.validation_step(self.transfer_batch_to_device(batch, self.device, 0), 0)
            self._choose_threshold()
        self._start("test")

    def test_step(self, batch: Any, index: int, dataloader_idx: int = 0) -> None:
        self.validation_step(batch, index, dataloader_idx)

    def on_test_epoch_end(self) -> None:
        self.log_metrics("test/", self.predictions("test", *self.scores()))

    def _start(self, part: str) -> None:
        self._scores: dict[int, list[Any]] = defaultdict(list)
        self._collect()
        for buffer in self.buffers() if self.trainer.world_size > 1 and self.trainer.state.fn == "fit" else ():
            torch.distributed.broadcast(buffer, 0)  # such as batch norm's statistics, which training never reads
        with torch.autocast(self.device.type, enabled=False):
            self.start_scoring(part)

    def _choose_threshold(self) -> None:
        self.threshold, self._validated_at = self.choose_threshold(*self.scores()), self.batches_done

    def scores(self, dataloader_idx: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Those of the positives and of the negatives, over the batches so far."""
        positives, negatives = map(np.concatenate, zip(*self._scores[dataloader_idx], strict=True))
        return positives, negatives

    def log_metrics(self, prefix: str, predictions: Predictions, headline: bool = True) -> None:
        monitored = {self.monitor, *(getattr(one, "monitor", None) for one in self.trainer.callbacks)}  # type: ignore[attr-defined]
        deferred = self.defer_costly or self.trainer.state.fn == "fit"
        for name, metric in self.metrics.items():
            if not (deferred and metric.costly) or prefix + name in monitored:
                scale = Scale(metric.unit, metric.higher_is_better, headline, metric.note(predictions))
                self.log_value(prefix + name, metric(predictions), scale)
        if self.trainer.testing:
            self.measure_groups(prefix, predictions)

    def measure_groups(self, prefix: str, predictions: Predictions) -> None:
        """Each metric on disjoint parts of the test, which `boxexp compare` pairs with another run's."""
        count = min(_GROUPS, len(predictions.positives) // 2, len(predictions.negatives))
        groups = [predictions.group(number, count) for number in range(count)]
        for name, metric in self.metrics.items():
            self.groups[prefix + name] = [
                value if math.isfinite(value := float(metric(group))) else None for group in groups
            ]

    def log_value(self, name: str, value: float, scale: Scale) -> None:
        """Logs at the end of an epoch, in float64 where Lightning would round to float32."""
        require(math.isfinite(value), f"{name} is {value}, and a metric must be finite.")
        self.scales[name], dtype = scale, torch.float64 if self.device.type in ("cpu", "cuda") else torch.float32
        exact = torch.tensor(float(value), dtype=dtype, device=self.device)
        self.log(name, exact, prog_bar=name == self.monitor, sync_dist=True)
