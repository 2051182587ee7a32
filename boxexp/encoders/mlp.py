"""A multilayer perceptron for rows of numbers."""

import torch
from torch import Tensor, nn

from boxexp.errors import require

_STEADY_SHARE, _LAST_STRENGTH = 0.25, 0.25


class MLPEncoder(nn.Module):
    """Layers of `width` units, each with batch normalisation, a ReLU and dropout, for `features` standardised inputs.

    Noisy data needs strong regularisation, and clean data needs little. So with `fade`, the noise and the dropout fall
    to a quarter as `progress` goes from 0 to 1, and choosing the best epoch chooses their strength too.
    """

    progress = 0.0

    def __init__(
        self,
        width: int,
        features: int,
        layers: int = 2,
        dropout: float = 0.7,
        input_dropout: float = 0.15,
        noise: float = 0.6,
        fade: bool = True,
    ) -> None:
        super().__init__()
        require(min(width, layers) >= 1, "dim and layers must be at least 1.")
        require(0 <= min(dropout, input_dropout) <= max(dropout, input_dropout) < 1, "a dropout is in [0, 1).")
        require(noise >= 0, f"noise cannot be negative, as {noise} is.")
        self.dropout, self.input_dropout, self.noise, self.fade = dropout, input_dropout, noise, fade
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Linear(inputs, width), nn.BatchNorm1d(width), nn.ReLU())
            for inputs in [features, *[width] * (layers - 1)]
        )

    def forward(self, rows: Tensor) -> Tensor:
        faded = self.fade * max(0, self.progress - _STEADY_SHARE) / (1 - _STEADY_SHARE)
        strength = self.training * (1 - (1 - _LAST_STRENGTH) * faded)
        if strength:
            rows = rows + strength * self.noise * torch.randn_like(rows)
        rows = _dropout(rows, strength * self.input_dropout)
        for layer in self.layers:
            rows = _dropout(layer(rows), strength * self.dropout)
        return rows


def _dropout(rows: Tensor, share: float) -> Tensor:
    """On a CPU, torch's own takes three times as long."""
    return rows * torch.rand_like(rows).ge_(share).div_(1 - share) if share else rows
