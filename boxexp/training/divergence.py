"""Telling that training has gone wrong, and what is likely to blame."""

import math
from typing import Any

import numpy as np

# A loss has exploded at so many times its start, or times _SMALL if it started lower. From the first it may recover.
GROWTH, HOPELESS_GROWTH, _SMALL = 20, 1000, 0.5
_INSTALLED = ("boxexp", "torch", "transformers", "builtins", "functools", "pytorch_lightning")


def has_exploded(loss: float, start: float, growth: float = GROWTH) -> bool:
    return abs(loss) > growth * max(abs(start), _SMALL)


def all_alike(positives: np.ndarray, negatives: np.ndarray) -> bool:
    """Whether the scores differ by little more than float32's rounding."""
    scores = np.concatenate([positives.ravel(), negatives.ravel()])
    return len(scores) > 2 and bool(np.isclose(scores, scores[0], rtol=1e-6, atol=1e-6).all())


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
    if own := _own_classes(module):
        suspects.append(f"the formulas of {' and '.join(own)}, which `boxexp check` can test")
    if start is None or not math.isfinite(start):
        suspects.append("the starting values, and any setting that is very large or near zero")
        return f"That was before any update, so the learning rate is not the cause. Look at {'; or '.join(suspects)}."
    rate = "".join(f"Lower optimizer.lr, which is {one.defaults['lr']:g}." for one in module.trainer.optimizers[:1])
    if grew:
        return f"The loss had been growing. {rate}"
    suspects.append("a temperature or margin near zero")
    return f"The loss had not been growing, so look at {'; or '.join(suspects)}. If not, one step went too far. {rate}"
