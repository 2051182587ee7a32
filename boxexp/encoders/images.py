"""Encoders of images."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from boxexp.errors import require


class ImageEncoder(nn.Module, ABC):
    """The base class of encoders of images. A subclass is built from a width."""

    @abstractmethod
    def forward(self, images: Tensor) -> Tensor:
        """(batch, size, size, 3) in [0, 1] to (batch, width), in float32."""

    @abstractmethod
    def blueprint(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON."""


class Conv4Encoder(ImageEncoder):
    """Four blocks of convolution, batch norm, ReLU and pooling, then each channel's maximum (Khrulkov et al. 2020).

    With `scale`, a vector's norm becomes scale * rms ** power, where rms is its features' root mean square: about 2.
    A `power` under 1 narrows the norms and keeps their order.
    Then `clip` bounds the norms (Guo et al. 2022), or `radius` fixes them (Moreira et al. 2024).
    """

    def __init__(
        self,
        width: int,
        scale: float | None = None,
        clip: float | None = None,
        radius: float | None = None,
        power: float = 1.0,
    ) -> None:
        super().__init__()
        sizes = {"scale": scale, "clip": clip, "radius": radius}
        for name, size in sizes.items():
            require(size is None or size > 0, f"{name} is positive or null, not {size}.")
        require(not (clip and radius), "give clip or radius, not both.")
        require(0 <= power <= 1, f"power is from 0 to 1, not {power}.")
        self.width, self.scale, self.clip, self.radius, self.power = width, scale, clip, radius, power
        # Pooling commutes with ReLU and batch norm cancels a bias, so this is the usual network with less work.
        blocks = (
            nn.Sequential(nn.Conv2d(a, b, 3, padding=1, bias=False), nn.BatchNorm2d(b), nn.MaxPool2d(2), nn.ReLU(True))
            for a, b in pairwise([3, 64, 64, 64, width])
        )
        self.blocks = nn.Sequential(*blocks).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def blueprint(self) -> dict[str, Any]:
        return {"width": self.width, "scale": self.scale, "clip": self.clip, "radius": self.radius, "power": self.power}

    def forward(self, images: Tensor) -> Tensor:
        features = self.blocks((4 * images - 2).permute(0, 3, 1, 2)).amax((2, 3)).float()
        if self.scale:
            rms = features.square().mean(-1, keepdim=True).clamp(min=1e-12).sqrt()
            features = features * (self.scale / self.width**0.5 * rms ** (self.power - 1))
        if self.radius:
            return self.radius * nn.functional.normalize(features, dim=-1)
        return features.renorm(2, 0, self.clip) if self.clip else features
