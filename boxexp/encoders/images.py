"""Encoders of images."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from boxexp.errors import require


class ImageEncoder(nn.Module, ABC):
    """Is built from a width."""

    @abstractmethod
    def forward(self, images: Tensor) -> Tensor:
        """(batch, size, size, 3) in [0, 1] to (batch, width), in float32."""

    @abstractmethod
    def blueprint(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON."""


class Conv4Encoder(ImageEncoder):
    """Four blocks of convolution, batch norm, ReLU and pooling, then each channel's maximum (Khrulkov et al. 2020).

    With `scale`, features are multiplied by scale / √width, which leaves their norms near twice `scale`.
    Then `clip` bounds those norms (Guo et al. 2022), or `radius` fixes them (Moreira et al. 2024).
    """

    def __init__(
        self, width: int, scale: float | None = None, clip: float | None = None, radius: float | None = None
    ) -> None:
        super().__init__()
        sizes = {"scale": scale, "clip": clip, "radius": radius}
        for name, size in sizes.items():
            require(size is None or size > 0, f"{name} is positive or null, not {size}.")
        require(not (clip and radius), "give clip or radius, not both.")
        self.width, self.scale, self.clip, self.radius = width, scale, clip, radius
        # Pooling commutes with ReLU and batch norm cancels a bias, so this is the usual network with less work.
        blocks = (
            nn.Sequential(nn.Conv2d(a, b, 3, padding=1, bias=False), nn.BatchNorm2d(b), nn.MaxPool2d(2), nn.ReLU(True))
            for a, b in pairwise([3, 64, 64, 64, width])
        )
        self.blocks = nn.Sequential(*blocks).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def blueprint(self) -> dict[str, Any]:
        return {"width": self.width, "scale": self.scale, "clip": self.clip, "radius": self.radius}

    def forward(self, images: Tensor) -> Tensor:
        features = self.blocks((4 * images - 2).permute(0, 3, 1, 2)).amax((2, 3)).float()
        if self.scale:
            features = features * (self.scale / self.width**0.5)
        if self.radius:
            return self.radius * nn.functional.normalize(features, dim=-1)
        return features.renorm(2, 0, self.clip) if self.clip else features
