"""A run counts as finished only if it trained, and if its saved model is the one that it trained."""

import math
from pathlib import Path

import numpy as np
import torch

from boxexp.errors import Diverged, UserError
from boxexp.runs.files import DESCRIPTION
from boxexp.runs.folder import History
from boxexp.runs.storage import load
from boxexp.training.base_module import TaskModule
from boxexp.training.divergence import GROWTH

_TELLING_EPOCHS = 5  # in fewer, a small sample may get worse by chance
_EXTREME = "Look for a temperature, curvature, weight or learning rate that is far too large or too small."


def weight_sum(module: TaskModule) -> float:
    """It stays exactly the same only if no weight moves."""
    trained = (weight.detach() for weight in module.parameters() if weight.requires_grad)
    return sum(float(weight.cpu().contiguous().abs().sum(dtype=torch.float64)) for weight in trained)


def require_trained(module: TaskModule, history: History, best: dict[str, float], sum_at_random: float) -> None:
    """Called with the weights of the last epoch. `sum_at_random` is their `weight_sum` when they were built."""
    warmup, done = module.schedule.warmup_epochs(module.epochs), int(history[-1]["epoch"])
    if not module.batches_done or (module.warmup_loss and warmup and done <= warmup):
        raise Diverged(
            f"The run stopped after {done} epochs, before its objective had trained at all. Let it run for longer"
            f"{f', or lower schedule.warmup_share, which takes {warmup}' if warmup else ''}."
        )
    if module.degeneracy:
        raise Diverged(f"{module.degeneracy}, so the model has degenerated. {_EXTREME}")
    last_loss = history[-1].get("train/loss", -math.inf)
    module.require_bounded(max(last_loss, 0), False, done, GROWTH)

    has_rate = any(optimizer.defaults.get("lr") for optimizer in module.trainer.optimizers)
    had_steps = module.batches_done > module.trainer.accumulate_grad_batches  # the first of a ramp has a rate of 0
    if has_rate and had_steps and not module.starts_trained:
        if last_loss and weight_sum(module) == sum_at_random:  # a tiny taxonomy may leave nothing to learn
            raise Diverged(f"Training changed no weight, so this is an untrained model. {_EXTREME}")
        untrained = history[0].get(module.monitor) if history[0]["epoch"] == 0 else None
        sign = 1 if module.monitor_mode == "max" else -1
        got_worse = untrained is not None and sign * best[module.monitor] < sign * untrained
        if got_worse and done >= _TELLING_EPOCHS and last_loss >= module.first_losses.get(False, math.inf):
            raise Diverged(f"The loss did not fall, and no epoch did better than the untrained model. {_EXTREME}")
    for objective in module.objectives():
        if failure := objective.failure(history):
            raise Diverged(failure)


def require_saved_whole(module: TaskModule, folder: Path) -> None:
    if not (folder / DESCRIPTION).exists():  # a task may save something else
        return
    fix = (
        "A component of your own must keep each argument in an attribute of the same name, and hold no other state. "
        f"Once it does, this ends the run: boxexp resume {folder} --trust"
    )
    try:
        with torch.no_grad():
            trained, loaded = module.eval().compare_scores(load(folder, trust=True))
    except UserError as error:
        raise UserError(f"The saved model does not load again. {error} {fix}") from error
    # A loaded model computes in float32 on the CPU, whatever trained it.
    rough = module.device.type != "cpu" or any(weight.element_size() < 4 for weight in module.parameters())
    tolerance, finite = 0.1 if rough else 1e-3, trained[np.isfinite(trained)]
    close = np.isclose(loaded, trained, rtol=tolerance, atol=tolerance * finite.std() + 1e-6 if len(finite) else 0)
    if not close.all():
        first = np.flatnonzero(~close)[0]
        raise UserError(
            f"The saved model is not the one that was trained: it gives {loaded[first]:.6g} for a score of "
            f"{trained[first]:.6g}. {fix}"
        )
