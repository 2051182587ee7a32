"""A trained model of images, which classifies new ones from a few examples."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from boxexp.encoders import Conv4Encoder, ImageEncoder
from boxexp.errors import require
from boxexp.geometries import Points
from boxexp.geometries.learned import in_numpy
from boxexp.io.text import read_bytes
from boxexp.runs.descriptions import describe, name_of
from boxexp.runs.networks import NetworkModel, rebuild_all
from boxexp.runs.storage import Arrays, Description
from boxexp.tasks.fewshot.pixels import Pixels, centred, decode, shrunk
from boxexp.tasks.fewshot.regions import RegionPrototypes

Picture = str | PathLike[str] | Image.Image | Pixels
Label = TypeVar("Label", bound=Hashable)

_IMAGES_AT_ONCE = 16


class ImageModel(NetworkModel):
    """A trained model of images, as `boxexp.load` returns it.

    An image is shrunk to a short side of `stored_size`, as in training, and its middle is scaled to `size`.
    """

    usage = (
        "This model encodes any image, so it has no fixed set of names to query, export, draw or start from. "
        "boxexp.load(RUN) has embed(images) and classify(images, examples), and the run drew norms.png."
    )

    def __init__(self, encoder: ImageEncoder, geometry: Points, size: int, stored_size: int) -> None:
        super().__init__()
        self.encoder, self.geometry, self.size, self.stored_size = encoder, geometry, size, stored_size

    def state(self) -> tuple[Description, Arrays]:
        encoder = {"_target_": name_of(type(self.encoder))} | self.encoder.blueprint()
        sizes = {"size": self.size, "stored_size": self.stored_size}
        return sizes | {"geometry": describe(self.geometry), "encoder": encoder}, self.weights()

    @classmethod
    def from_state(cls, description: Description, arrays: Arrays, trust: bool) -> Self:
        parts = [description["encoder"], description["geometry"]]
        encoder, geometry = rebuild_all(parts, trust, [Conv4Encoder, RegionPrototypes])
        return cls(encoder, geometry, description["size"], description["stored_size"]).with_weights(arrays)

    def embed(self, images: Picture | Iterable[Picture]) -> NDArray[np.float32]:
        """The point of an image, or of several. An image is a path, a Pillow image or an array of uint8 pixels."""
        points = self.points(map(self._pixels, _several(images))).cpu().numpy()
        return points[0] if _is_one(images) else points

    def classify(
        self, images: Picture | Iterable[Picture], examples: Mapping[Label, Picture | Iterable[Picture]]
    ) -> Label | list[Label]:
        """The label of an image, or of several: the one whose examples have the nearest midpoint."""
        supports = [self.embed(_several(shown)) for shown in examples.values()]
        require(supports and all(map(len, supports)), "Give at least one label, and at least one example of each.")
        geometry, labels = in_numpy(self.geometry), list(examples)
        prototypes = np.stack([geometry.midpoint(support) for support in supports])
        nearest = [labels[geometry.distance(point, prototypes).argmin()] for point in self.embed(_several(images))]
        return nearest[0] if _is_one(images) else nearest

    def sample_scores(self) -> np.ndarray:
        points = self.embed(np.random.default_rng(0).integers(256, size=(4, self.size, self.size, 3), dtype=np.uint8))
        return np.append(points, in_numpy(self.geometry).distance(points[1:], points[:-1]))

    @torch.no_grad()
    def points(self, images: Iterable[Pixels]) -> Tensor:
        """Of images that are already shrunk."""
        weight, waiting = next(self.parameters()), iter(images)
        parts = [torch.empty(0, self.geometry.width, dtype=torch.float32, device=weight.device)]
        while batch := list(islice(waiting, _IMAGES_AT_ONCE)):
            parts.append(self.encoder(torch.from_numpy(centred(batch, self.size)).to(weight)))
        return self.geometry(torch.cat(parts))

    def _pixels(self, image: Picture) -> Pixels:
        if isinstance(image, str | PathLike):
            return decode(read_bytes(Path(image)), image, self.stored_size)
        if isinstance(image, np.ndarray):
            fits = image.dtype == np.uint8 and image.size and image.shape[2:] in ((), (3,), (4,)) and image.ndim > 1
            require(fits, "An array must be of uint8, with shape (height, width) or (height, width, 3 or 4).")
            image = Image.fromarray(image)
        require(isinstance(image, Image.Image), "An image is a path, a Pillow image or an array of uint8 pixels.")
        return shrunk(image, self.stored_size)


def _is_one(images: Any) -> bool:
    return images.ndim < 4 if isinstance(images, np.ndarray) else isinstance(images, str | PathLike | Image.Image)


def _several(images: Any) -> Iterable[Picture]:
    return [images] if _is_one(images) else images
