"""The weights of a torch model, in a run folder."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from boxexp.runs.storage import read_numbers, write_model


def write_network(
    folder: Path, description: dict[str, Any], model: nn.Module, weights: dict[str, Tensor], threshold: float = 0.0
) -> None:
    """`weights` are saved in place of the model's own of the same names."""
    numbers = {name: tensor.cpu().numpy() for name, tensor in (model.state_dict() | weights).items()}
    write_model(folder, description, numbers, threshold)


def load_weights(folder: Path, model: nn.Module) -> float:
    """Fills `model`, and gives its threshold."""
    numbers, threshold = read_numbers(folder)
    model.load_state_dict({name: torch.from_numpy(array) for name, array in numbers.items()})
    return threshold
