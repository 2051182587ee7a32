"""Running a function of one array in torch or TensorFlow, from NumPy and back, and taking a part through storage."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from boxexp.arrays import Array
from boxexp.errors import optional, require
from boxexp.geometries.learned import learned_arrays, load_learned
from boxexp.runs.descriptions import describe, rebuild

Function = Callable[[Array], Array]
Framework = Callable[[Function, np.ndarray], tuple[np.ndarray, np.ndarray]]  # the value, and its sum's gradient


def saved_and_rebuilt(part: Any) -> Any:
    rebuilt = rebuild(json.loads(json.dumps(describe(part))), trust=True)
    load_learned({"part": rebuilt}, learned_arrays({"part": part}))
    return rebuilt


def require_finite(function: str, inputs: str, value: Any, gradient: Any = 0.0) -> None:
    """`function` and `inputs` say in words what was computed, and on what."""
    causes = {
        "value": "a logarithm of zero, a division by zero or an overflow",
        "gradient": "a square root of zero; add a small number under the root",
    }
    for (part, cause), numbers in zip(causes.items(), (value, gradient), strict=True):
        fault = "NaN" if np.isnan(np.asarray(numbers)).any() else "infinite"
        message = f"The {part} of {function} is {fault} {inputs}. A common cause is {cause}."
        require(np.isfinite(np.asarray(numbers)).all(), message)


def in_torch(function: Function, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    import torch

    value = function(given := torch.tensor(x, requires_grad=True))
    return value.detach().numpy(), torch.autograd.grad(value.sum(), given)[0].numpy()


def in_tensorflow(function: Function, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    tf = optional("tensorflow", "tensorflow")
    with tf.GradientTape() as tape:
        value = function(given := tf.Variable(x))
    return value.numpy(), tf.convert_to_tensor(tape.gradient(value, given)).numpy()
