"""When a compiled engine does just what autograd would, and when it may take many batches in one step."""

import logging
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.callbacks import GradientAccumulationScheduler, Timer
from pytorch_lightning.utilities.model_helpers import is_overridden

from boxexp.errors import require
from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.engines.hybrid import HybridEngine
from boxexp.tasks.graph.engines.kernel_settings import missing_formula, missing_kernel
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.training.callbacks import EpochBar, RunCheckpoint
from boxexp.training.optimizers import LazyAdam

ENGINES = ("auto", "autograd", "hybrid", "fused")
_GRADIENT_HOOKS = ("on_before_backward", "on_after_backward", "on_before_optimizer_step", "on_before_zero_grad")


def _overrides(callback: pl.Callback, *hooks: str) -> bool:
    return any(is_overridden(hook, callback, pl.Callback) for hook in hooks)


def choose_engine(wanted: str, network: GraphNetwork, trainer: Any) -> FusedEngine | None:
    """None for autograd."""
    no_rows, no_formula = unsupported_reason(network, trainer), missing_formula(network)
    obstacle = {"fused": no_rows or no_formula, "hybrid": no_rows}.get(wanted)
    require(not obstacle, f"engine={wanted} cannot run this: {obstacle}. Use engine=auto.")
    if wanted == "auto" and no_rows:
        logging.getLogger(__name__).info(f"Training with autograd. The compiled engines do not apply: {no_rows}.")
    if wanted == "autograd" or no_rows:
        return None
    kind = HybridEngine if wanted == "hybrid" or no_formula else FusedEngine
    return kind(network, trainer.optimizers[0])


def unsupported_reason(network: GraphNetwork, trainer: Any) -> str | None:
    """Why the kernels cannot update this network's rows, if they cannot."""
    optimizer, lazy = trainer.optimizers[0], network.regularizer and network.lazy
    if reason := missing_kernel([network.encoder, optimizer]):
        return reason
    unmet = {
        "its Adam has only lr, betas and eps": any(
            map(optimizer.defaults.get, ("weight_decay", "amsgrad", "maximize"))
        ),
        "a lazy regulariser needs optimizer=lazy_adam": lazy and not isinstance(optimizer, LazyAdam),
        "it needs trainer.accelerator=cpu": trainer.strategy.root_device.type != "cpu",
        "it cannot honour trainer.precision": trainer.precision != "32-true",
        "it cannot honour trainer.gradient_clip_val": trainer.gradient_clip_val,
        "it cannot honour trainer.accumulate_grad_batches": trainer.accumulate_grad_batches > 1,
        "it cannot honour trainer.detect_anomaly": trainer._detect_anomaly,
        "it cannot leave the table frozen": not all(weight.requires_grad for weight in network.parameters()),
    }
    for callback in trainer.callbacks:
        needs_gradients = isinstance(callback, GradientAccumulationScheduler) or _overrides(callback, *_GRADIENT_HOOKS)
        unmet[f"it has no gradients to show {type(callback).__name__}"] = needs_gradients
    return next((reason for reason, applies in unmet.items() if applies), None)


def counts_batches(trainer: Any) -> bool:
    """Whether an option or a callback would notice that a step holds many batches."""
    shares = trainer.limit_train_batches, trainer.val_check_interval
    watchers = (one for one in trainer.callbacks if not isinstance(one, RunCheckpoint | EpochBar | Timer))
    return bool(
        trainer.max_steps != -1
        or trainer.min_steps
        or trainer.log_every_n_steps != 50  # Lightning's default
        or any(share != 1 or isinstance(share, int) for share in shares)
        or any(_overrides(callback, "on_train_batch_start", "on_train_batch_end") for callback in watchers)
    )
