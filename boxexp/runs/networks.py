"""The base of a saved model that is a torch network."""

from collections.abc import Callable, Collection
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from boxexp.geometries.learned import is_module, learned_arrays, load_learned
from boxexp.runs.descriptions import rebuild, require_rebuilt
from boxexp.runs.storage import Arrays, Description, SavedModel


class NetworkModel(nn.Module, SavedModel):
    """A saved model that is a torch module. Its `state` gives `weights()`, and `from_state` calls `with_weights`."""

    threshold = 0.0

    def weights(self) -> Arrays:
        """Its parameters, buffers and threshold, and the learned numbers of the components that it holds."""
        return network_weights(self) | {"threshold": np.array([self.threshold], np.float64)}

    def with_weights(self, arrays: Arrays) -> Self:
        """Loads what `weights` gave, and returns the model ready to predict."""
        self.threshold = arrays.pop("threshold").item()
        load_weights(self, arrays)
        return self.eval()


def components_of(network: nn.Module) -> dict[str, Any]:
    """The callables, such as a geometry or a score, that it and its modules hold, and torch does not look into."""
    components = {}
    for prefix, module in network.named_modules():
        for name, part in vars(module).items():
            if callable(part) and not is_module(part) and not name.startswith("__"):
                components["/".join([*prefix.split("."), name]).lstrip("/")] = part
    return components


def network_weights(module: nn.Module) -> Arrays:
    """In float32, whatever precision trained them, since that is what a loaded model computes in."""
    arrays = {}
    for name, tensor in module.state_dict().items():
        arrays[name] = (tensor.float() if tensor.is_floating_point() else tensor).cpu().numpy()
    for name, array in learned_arrays(components_of(module)).items():
        arrays[name] = array.astype(np.float32) if array.dtype == np.float64 else array
    return arrays


def load_weights(module: nn.Module, arrays: Arrays) -> None:
    weights = {name: torch.from_numpy(array) for name, array in arrays.items() if not name.startswith("learned.")}
    module.load_state_dict(weights)
    load_learned(components_of(module), arrays)


def rebuild_all(parts: list[Description], trust: bool, allowed: Collection[Callable[..., Any]]) -> list[Any]:
    with torch.random.fork_rng([]):  # building draws weights, which must not disturb the caller's seed
        rebuilt = rebuild(parts, trust, allowed)
    require_rebuilt(*rebuilt)
    return rebuilt
