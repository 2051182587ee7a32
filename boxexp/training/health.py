"""Telling that a run has gone wrong, and what is likely to blame. It must have trained, and saved what it trained."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from boxexp.errors import Diverged, UserError
from boxexp.runs.files import DESCRIPTION
from boxexp.runs.storage import load
from boxexp.training.history import Epochs

if TYPE_CHECKING:
    from boxexp.training.base_module import BaseModule

# A loss has exploded at so many times its start, or times _SMALL if it started lower. From the first it may recover.
GROWTH, HOPELESS_GROWTH, _SMALL = 20, 1000, 0.5
_INSTALLED = ("boxexp", "torch", "transformers", "builtins", "functools", "pytorch_lightning")
_TELLING_EPOCHS = 5  # in fewer, a small sample may get worse by chance
_EXTREME = "Look for a temperature, curvature, weight or learning rate that is far too large or too small."


def has_exploded(loss: float, start: float, growth: float = GROWTH) -> bool:
    return abs(loss) > growth * max(abs(start), _SMALL)


def require_bounded(loss: float, start: float, epoch: int, growth: float) -> None:
    if has_exploded(loss, start, growth):
        fix = "Lower optimizer.lr, or add +trainer.gradient_clip_val=1."
        raise Diverged(f"The loss exploded from {start:.3g} to {loss:.3g} by epoch {epoch}. {fix}")


def _own_classes(module: Any) -> list[str]:
    """The user's classes among a module's parts. Geometries, scores and volumes are plain attributes of those."""
    parts = [getattr(part, name, part) for part in module.modules() for name in ("", "geometry", "score")]
    parts += [inner for part in parts for inner in getattr(part, "__dict__", {}).values() if callable(inner)]
    return sorted({kind.__name__ for kind in map(type, parts) if kind.__module__.partition(".")[0] not in _INSTALLED})


def likely_cause(module: Any, start: float | None, grew: bool) -> str:
    """Advice for a run that is no longer finite. `start` is the loss of its first batch, if it has had one."""
    suspects = []
    if str(module.trainer.precision).startswith("16"):
        suspects.append("float16, which overflows early: try trainer.precision=32-true")
    if classes := _own_classes(module):
        suspects.append(f"the formulas of {' and '.join(classes)}, which `boxexp check` can test")
    if start is None or not math.isfinite(start):
        suspects.append("the starting values, and any setting that is very large or near zero")
        return f"That was before any update, so the learning rate is not the cause. Look at {'; or '.join(suspects)}."
    rate = "".join(f"Lower optimizer.lr, which is {one.defaults['lr']:g}." for one in module.trainer.optimizers[:1])
    if grew:
        return f"The loss had been growing. {rate}"
    suspects.append("a temperature or margin near zero")
    return f"The loss had not been growing, so look at {'; or '.join(suspects)}. If not, one step went too far. {rate}"


def require_trained(module: "BaseModule", epochs: Epochs, untrained_checksum: int) -> None:
    """Called with the weights of the last epoch."""
    warmup = module.schedule.warmup_epochs(module.epochs)
    if not module.batches_done or (module.warmup_loss and warmup and epochs.done <= warmup):
        fix = f", or lower schedule.warmup_share, which takes {warmup}" if warmup else ""
        raise Diverged(
            f"The run stopped after {epochs.done} epochs, before its objective had trained at all. "
            f"Let it run for longer{fix}."
        )
    if module.degeneracy:
        raise Diverged(f"{module.degeneracy}, so the model has degenerated. {_EXTREME}")
    first_loss, last_loss = module.first_losses.get(False, math.inf), epochs.history[-1].get("train/loss", -math.inf)
    require_bounded(max(last_loss, 0), first_loss, epochs.done, GROWTH)

    has_rate = any(optimizer.defaults.get("lr") for optimizer in module.trainer.optimizers)
    had_steps = module.batches_done > module.trainer.accumulate_grad_batches  # the first of a ramp has a rate of 0
    if has_rate and had_steps and not module.starts_trained:
        if last_loss and module.weights_checksum() == untrained_checksum:  # a tiny taxonomy may leave nothing to learn
            raise Diverged(f"Training changed no weight, so this is an untrained model. {_EXTREME}")
        start, sign = epochs.history[0], 1 if module.monitor_mode == "max" else -1
        got_worse = start["epoch"] == 0 and sign * epochs.best[module.monitor] < sign * start[module.monitor]
        if got_worse and epochs.done >= _TELLING_EPOCHS and last_loss >= first_loss:
            raise Diverged(f"The loss did not fall, and no epoch did better than the untrained model. {_EXTREME}")
    for objective in module.objectives():
        if failure := objective.failure(epochs.history):
            raise Diverged(failure)


def require_saved_whole(module: "BaseModule", folder: Path) -> None:
    if not (folder / DESCRIPTION).exists():  # a task may save something else
        return
    fix = "A component of your own must keep each argument in an attribute of the same name, and hold no other state."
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
