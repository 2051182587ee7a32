"""The base of every task's LightningModule. It follows a schedule and logs metrics, of predictions of any shape."""

import math
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import deepcopy
from itertools import takewhile
from operator import itemgetter
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.model_helpers import is_overridden
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map

from boxexp.arrays import floating
from boxexp.errors import Diverged, require
from boxexp.geometries.learned import walk
from boxexp.metrics import Metric
from boxexp.metrics.metric import MetricInfo
from boxexp.objectives import Objective
from boxexp.runs.migration import checkpoint_from_format_2
from boxexp.runs.networks import components_of
from boxexp.runs.storage import SavedModel
from boxexp.training.health import HOPELESS_GROWTH, has_exploded, likely_cause, require_bounded
from boxexp.training.history import Means
from boxexp.training.optimizers import LazyAdam
from boxexp.training.schedule import Schedule

TEST_GROUPS = 20  # the disjoint parts of a test, over which `boxexp compare` takes an interval

_CONSTANT = Schedule()
_BATCHES_UNSEEN = 50  # how long a GPU, or several processes, go before their loss is looked at


class BaseModule(pl.LightningModule, ABC):
    """The base class of LightningModules. It follows the schedule, and logs the metrics of its predictions.

    `own_metrics` are the task's, and `metrics` are a user's further ones, by name. Both are logged as val/NAME
    and test/NAME. `optimizer` is a function from the parameters to an optimiser. `monitor` names the metric that
    chooses the best epoch; "auto" is `main_metric`, or else the task's first. `seed` decides the initial weights
    and dropout. Without `held_out` data, validation is on the training data and is logged under train/.
    """

    validates_start = False  # is the model validated before it trains?
    starts_trained = False  # if so, that model is a candidate for the best
    distributable = True  # can it train on several processes?
    warmup_loss: str | None = None  # the name of the loss that trains alone during the schedule's warm-up
    # The attributes that a checkpoint keeps beside the weights, and that go back with them to the best epoch.
    remembered: tuple[str, ...] = ("batches_done", "calibrated_for", "first_losses", "degeneracy")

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
            is_declared = isinstance(metric, Metric) and hasattr(metric, "unit") and hasattr(metric, "higher_is_better")
            rule = "must be a Metric that declares its `unit`, and whether `higher_is_better`"
            require(is_declared, f"The metric {name} {rule}.")

        usual = f"{self.validation_part}/{main_metric or next(iter(own_metrics))}"
        self.monitor = usual if monitor == "auto" else monitor
        choices = [f"{self.validation_part}/{name}" for name in self.metrics]
        require(self.monitor in choices, f"monitor is one of {', '.join(choices)}, not {monitor!r}.")
        self.monitor_mode = "max" if self.metrics[self.monitor.partition("/")[2]].higher_is_better else "min"

        self.metric_info: dict[str, MetricInfo] = {}  # of all that has been logged
        self.groups: dict[str, list[float | None]] = {}
        self.defer_costly = False  # leaves them out of a validation, as fitting does
        self.batches_done = 0
        self.calibrated_for: int | None = None  # the checksum of the weights that were last validated
        self.first_losses: dict[bool, float] = {}  # of the first batch in the warm-up, and of the first after it
        self.degeneracy: str | None = None  # what the latest validation found to have collapsed
        self._epochs, self._is_growing, self._means = 0, False, Means()

    # What a task writes

    @abstractmethod
    def predict_batch(self, batch: Any) -> Any:
        """What the metrics need of a validation or test batch: an array, or a tuple or dict of arrays."""

    @abstractmethod
    def to_model(self) -> SavedModel:
        """The model that `boxexp.load` would give."""

    def start_scoring(self, part: str) -> None:
        """Called before the batches of "val" or "test", for work that they share."""

    def calibrate(self, outputs: Any) -> None:
        """Chooses whatever validation data decides, such as a threshold. Keep that in a buffer."""

    def predictions(self, part: str, outputs: Any) -> Any:
        """What the metrics are given. `outputs` has those of `predict_batch`, in NumPy and joined along axis 0."""
        return outputs

    def find_degeneracy(self, outputs: Any) -> str | None:
        """What has collapsed, if anything has. A run fails if its last validation finds something."""
        return None

    def build_optimizer(self) -> torch.optim.Optimizer:
        return self.make_optimizer(self.parameters())

    def optimizer_with_body(self, encoder: Any) -> torch.optim.Optimizer:
        """The `body` of an encoder of text, which may be pretrained, has a learning rate of its own."""
        body = dict.fromkeys(weight for weight in encoder.body.parameters() if weight.requires_grad)
        optimizer = self.make_optimizer([one for one in self.parameters() if one.requires_grad and one not in body])
        optimizer.add_param_group({"params": list(body), "lr": encoder.lr_factor * optimizer.defaults["lr"]})
        return optimizer

    def objectives(self) -> list[Objective]:
        return [module for module in self.children() if isinstance(module, Objective)]

    def compare_scores(self, saved: Any) -> tuple[np.ndarray, np.ndarray]:
        """A sample of this module's scores, and the same by the model that was loaded from its run's folder."""
        return self.to_model().sample_scores(), saved.sample_scores()

    def run_metadata(self) -> dict[str, Any]:
        """What the result records beside the metrics."""
        trainer = self.trainer
        device, processes = trainer.strategy.root_device.type, trainer.world_size
        hardware = {"device": device, "precision": trainer.precision, "processes": processes}
        return {"engine": "autograd", "protocol": "learned", "hardware": hardware}

    # State

    def register_learned(self) -> None:
        """Makes the learned numbers of its geometry, volume and other plain components its own parameters."""
        for path, member in list(walk(components_of(self))):
            is_learned = isinstance(member, nn.Module | nn.Parameter)
            if is_learned and not any(member is known for known in (*self.parameters(), *self.modules())):
                setattr(self, f"learned/{path.replace('.', '/')}", member)

    def weights_checksum(self) -> int:
        checksum = 0
        for weight in self.parameters():
            if weight.requires_grad:
                content = weight.detach().cpu().flatten().contiguous().view(torch.uint8)
                checksum = zlib.crc32(content.numpy().data, checksum)
        return checksum

    def run_state(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in self.remembered} | {"loss_sums": self._means.sums}
        return deepcopy(state) | {"scales": {name: tuple(info) for name, info in self.metric_info.items()}}

    def load_run_state(self, state: dict[str, Any]) -> None:
        for name in state.keys() & self.remembered:
            setattr(self, name, deepcopy(state[name]))
        self._means.sums = deepcopy(state["loss_sums"])
        self.metric_info |= {name: MetricInfo(*info) for name, info in state["scales"].items()}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._collect_means()
        checkpoint["run_state"] = self.run_state()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if "run_state" not in checkpoint:
            checkpoint_from_format_2(checkpoint, self)
        self.load_run_state(checkpoint["run_state"])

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
        self.register_learned()

    def configure_optimizers(self) -> Any:
        optimizer = self.build_optimizer()
        # A lambda, because the scheduler would put a bound method's attributes in the checkpoint.
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda steps: self._lr_factor(steps))
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def _lr_factor(self, steps: int) -> float:
        return self.schedule.lr_factor(*self.progress()) if steps else self.schedule.lr_factor(0, 0)

    def progress(self) -> tuple[float, int]:
        """The share of the run, and the whole epochs, that are done after the present step."""
        in_epoch = math.ceil((self.trainer.fit_loop.batch_idx + 1) / self.trainer.accumulate_grad_batches)
        done = self.current_epoch * self.steps_per_epoch + in_epoch
        return done / self.trainer.estimated_stepping_batches, done // self.steps_per_epoch

    # Training

    def on_train_batch_start(self, batch: Any, index: int) -> None:
        """A checkpoint has no random state, so dropout is seeded by the batch's place."""
        self.batches_done += 1
        number = index * self.trainer.world_size + self.global_rank
        seed = int(np.random.default_rng([self.seed, 3, self.current_epoch, number]).integers(2**63))
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)  # all devices take 1 ms
        for objective in self.objectives():
            objective.progress = self.current_epoch / (self.epochs - 1) if self.epochs > 1 else 1.0

    def on_after_backward(self) -> None:
        if not isinstance(self.trainer.optimizers[0], LazyAdam):  # others refuse sparse gradients
            for parameter in self.parameters():
                if parameter.grad is not None:
                    parameter.grad = parameter.grad.to_dense()

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, *how: Any, **named: Any
    ) -> None:
        """torch clips only dense gradients."""
        if not gradient_clip_val:
            return
        sparse: dict[Any, Any] = {p: p.grad for p in self.parameters() if p.grad is not None and p.grad.is_sparse}
        for parameter, gradient in sparse.items():
            parameter.grad = gradient.to_dense()
        self.clip_gradients(optimizer, gradient_clip_val, *how, **named)
        for parameter, gradient in sparse.items():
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
            self._collect_means()
        return loss

    def log_mean(self, name: str, value: float | Tensor, unit: str = "", count: int = 1) -> None:
        """Logs the epoch's mean as train/NAME. Give a tensor as it is, so that a GPU need not wait."""
        self._means.add(f"train/{name}", value, count)
        self.metric_info[f"train/{name}"] = MetricInfo(unit)

    def _collect_means(self) -> None:
        for name, value in self._means.collect(self.trainer.strategy):
            if name == "train/loss":
                self.check_losses([value])

    def check_losses(self, losses: list[float]) -> None:
        """Of the latest batches, in order."""
        first = self.first_losses.setdefault(self.warming_up, losses[0])
        finite = [*takewhile(math.isfinite, losses)]
        if finite:
            self._is_growing = has_exploded(finite[-1], first)
        self.require_finite(len(finite) == len(losses), "The loss")

    def on_train_epoch_end(self) -> None:
        self._collect_means()
        means = self._means.finish_epoch()
        for name in sorted(means, key=lambda name: name != "train/loss"):
            self.log_value(name, means[name], self.metric_info.get(name, MetricInfo()))
        first = self.first_losses.get(self.warming_up, math.inf)
        require_bounded(means.get("train/loss", 0), first, self.current_epoch + 1, HOPELESS_GROWTH)

    def require_finite(self, finite: bool, what: str) -> None:
        if not finite:
            advice = likely_cause(self, next(iter(self.first_losses.values()), None), self._is_growing)
            raise Diverged(f"{what} stopped being finite in epoch {self.current_epoch + 1}. {advice}")

    # Validation and test

    def on_validation_epoch_start(self) -> None:
        self._start("val")

    def validation_step(self, batch: Any, index: int, dataloader_idx: int = 0) -> None:
        with torch.autocast(self.device.type, enabled=False):  # in the precision of a loaded model
            outputs = tree_map(_on_host, self.predict_batch(batch), is_leaf=_is_list)
        numbers = [array for array in tree_leaves(outputs) if array.dtype.kind == "f"]
        self.require_finite(not any(np.isnan(array).any() for array in numbers), "A score")
        self._outputs[dataloader_idx].append(outputs)

    def on_validation_epoch_end(self) -> None:
        outputs = self.outputs()
        self._calibrate(outputs)
        self.degeneracy = self.find_degeneracy(outputs)
        self.log_metrics(f"{self.validation_part}/", self.predictions("val", outputs))

    def on_test_epoch_start(self) -> None:
        if is_overridden("calibrate", self, BaseModule) and self.calibrated_for != self.weights_checksum():
            datamodule: Any = getattr(self.trainer, "datamodule", None)
            require(datamodule, "These weights have no threshold yet. Call trainer.validate first.")
            self._start("val")
            for batch in datamodule.val_dataloader():
                self.validation_step(self.transfer_batch_to_device(batch, self.device, 0), 0)
            self._calibrate(self.outputs())
        self._start("test")

    def test_step(self, batch: Any, index: int, dataloader_idx: int = 0) -> None:
        self.validation_step(batch, index, dataloader_idx)

    def on_test_epoch_end(self) -> None:
        self.log_metrics("test/", self.predictions("test", self.outputs()))

    def _start(self, part: str) -> None:
        self._outputs: dict[int, list[Any]] = defaultdict(list)
        self._collect_means()
        if self.trainer.world_size > 1 and self.trainer.state.fn == "fit":
            for buffer in self.buffers():  # such as batch norm's statistics, which training never reads
                torch.distributed.broadcast(buffer, 0)
        with torch.autocast(self.device.type, enabled=False):
            self.start_scoring(part)

    def _calibrate(self, outputs: Any) -> None:
        self.calibrate(outputs)
        self.calibrated_for = self.weights_checksum()

    def outputs(self, dataloader_idx: int = 0) -> Any:
        """Those of the batches so far, joined."""
        return tree_map(lambda *arrays: np.concatenate(arrays), *self._outputs[dataloader_idx])

    def log_metrics(self, prefix: str, predictions: Any, headline: bool = True) -> None:
        callbacks = self.trainer.callbacks  # type: ignore[attr-defined]
        monitored = {self.monitor, *(getattr(callback, "monitor", None) for callback in callbacks)}
        deferred = self.defer_costly or self.trainer.state.fn == "fit"
        for name, metric in self.metrics.items():
            if not (deferred and metric.costly) or prefix + name in monitored:
                info = MetricInfo(metric.unit, metric.higher_is_better, headline, metric.note(predictions))
                self.log_value(prefix + name, metric(predictions), info)
        if self.trainer.testing:
            self.measure_groups(prefix, predictions)

    def measure_groups(self, prefix: str, predictions: Any) -> None:
        groups = self.split_predictions(predictions)
        for name, metric in self.metrics.items():
            values = [float(metric(group)) for group in groups]
            self.groups[prefix + name] = [value if math.isfinite(value) else None for value in values]

    def split_predictions(self, predictions: Any) -> list[Any]:
        """Disjoint parts of the test. By default there are some only if it is arrays with a row for each item."""
        lengths = {len(leaf) if isinstance(leaf, np.ndarray) and leaf.ndim else 0 for leaf in tree_leaves(predictions)}
        count = min(TEST_GROUPS, lengths.pop() // 2) if len(lengths) == 1 else 0
        return [tree_map(itemgetter(slice(first, None, count)), predictions) for first in range(count)]

    def log_value(self, name: str, value: float, info: MetricInfo) -> None:
        """Logs at the end of an epoch, in float64 where Lightning would round to float32."""
        require(math.isfinite(value), f"{name} is {value}, and a metric must be finite.")
        self.metric_info[name] = info
        dtype = torch.float64 if self.device.type in ("cpu", "cuda") else torch.float32
        exact = torch.tensor(float(value), dtype=dtype, device=self.device)
        self.log(name, exact, prog_bar=name == self.monitor, sync_dist=True)


def _is_list(output: Any) -> bool:
    return isinstance(output, list)


def _on_host(output: Any) -> np.ndarray:
    if isinstance(output, Tensor):
        output = output.cpu()
        output = (floating(output) if output.is_floating_point() else output).numpy()
    return np.atleast_1d(output)
