"""The base of a saved model that is a torch network."""

from collections.abc import Callable, Collection
from typing import Any, Self

import torch
from torch import nn

from boxexp.runs.descriptions import rebuild, require_rebuilt
from boxexp.runs.storage import Arrays, Description, SavedModel


class NetworkModel(nn.Module, SavedModel):
    threshold = 0.0

    def weights(self) -> Arrays:
        """In float32, whatever precision trained them, since that is what a loaded model computes in."""
        tensors = ((name, tensor.cpu()) for name, tensor in self.state_dict().items())
        weights = {name: (tensor.float() if tensor.is_floating_point() else tensor).numpy() for name, tensor in tensors}
        return weights | {"threshold": torch.tensor([self.threshold], dtype=torch.float64).numpy()}

    def with_weights(self, arrays: Arrays) -> Self:
        self.threshold = arrays.pop("threshold").item()
        self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        return self.eval()


def rebuild_all(parts: list[Description], trust: bool, allowed: Collection[Callable[..., Any]]) -> list[Any]:
    with torch.random.fork_rng([]):  # building draws weights, which must not disturb the caller's seed
        rebuilt = rebuild(parts, trust, allowed)
    require_rebuilt(*rebuilt)
    return rebuilt
