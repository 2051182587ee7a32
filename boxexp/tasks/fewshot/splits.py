"""Classes for training, validation and test. No class is in two of them."""

import hashlib
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.errors import require
from boxexp.io.download import fetch
from boxexp.tasks.fewshot.class_folders import CUB_CLASSES
from boxexp.tasks.fewshot.episodes import Shape
from boxexp.tasks.fewshot.image_cache import ImageCache, open_image_cache

log = logging.getLogger(__name__)

CUB = "https://data.caltech.edu/records/65de6-vp158/files/CUB_200_2011.tgz", "md5:97eceeb196236b17998738112f37df78"

# The few-shot split that Khrulkov et al. 2020 use. The other hundred classes train.
_CUB_VALIDATION = {
    1, 2, 4, 7, 12, 14, 16, 21, 24, 36, 42, 43, 49, 50, 51, 53, 58, 65, 66, 69, 70, 77, 79, 85, 86, 92, 95, 96,
    101, 103, 105, 106, 111, 117, 120, 121, 122, 136, 156, 157, 159, 162, 163, 165, 168, 172, 187, 192, 199, 200,
}  # fmt: skip
_CUB_TEST = {
    10, 18, 22, 26, 29, 30, 32, 33, 35, 37, 39, 40, 48, 54, 59, 68, 71, 73, 78, 80, 82, 83, 88, 89, 100, 104, 115,
    116, 118, 128, 129, 133, 134, 141, 143, 148, 149, 152, 158, 166, 167, 170, 173, 174, 175, 177, 189, 191, 193, 194,
}  # fmt: skip
PARTS = ("train", "val", "test")

Classes = dict[str, np.ndarray]  # the numbers of each one's images


@dataclass(frozen=True)
class ImageSplit:
    image_cache: ImageCache
    parts: dict[str, Classes]
    training: Shape
    testing: Shape  # and validating
    origin: str

    def images(self, part: str) -> np.ndarray:
        """The numbers of a part's images, class by class."""
        return np.concatenate(list(self.parts[part].values()))

    @property
    def caveat(self) -> str | None:
        """Why a score on CUB cannot be compared with published ones, if it cannot."""
        used = sum(len(images) for part in self.parts.values() for images in part.values())
        if not self.image_cache.listed or used == self.image_cache.listed:
            return None
        classes = " / ".join(str(len(part)) for part in self.parts.values())
        return (
            f"Only {used:,} of CUB's {self.image_cache.listed:,} images, in {classes} of its 100 / 50 / 50 classes: "
            "not comparable with published figures."
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What a result records about its data."""
        digests = [
            [[self.image_cache.digests[i] for i in images] for images in p.values()] for p in self.parts.values()
        ]
        counts = {name: sum(map(len, part.values())) for name, part in self.parts.items()}
        counts |= {f"{name}_classes": len(part) for name, part in self.parts.items()}
        fingerprint = hashlib.sha256(repr(digests).encode()).hexdigest()[:16]
        return counts | {"split": self.origin, "caveat": self.caveat, "fingerprint": fingerprint}


def fetch_cub() -> Path:
    return fetch(*CUB)


def _large_enough(classes: Classes, needed: int) -> Classes:
    if small := [f"{name} ({len(images)})" for name, images in classes.items() if len(images) < needed]:
        more = f" and {len(small) - 5:,} more" if len(small) > 5 else ""
        log.warning(
            f"An episode needs {needed} images of a class, so these are left out: {', '.join(small[:5])}{more}."
        )
    return {name: images for name, images in classes.items() if len(images) >= needed}


def _published_part(name: str) -> str:
    number = int(name[:3])
    return "val" if number in _CUB_VALIDATION else "test" if number in _CUB_TEST else "train"


def _drawn_parts(names: list[str], ways: int, seed: int) -> dict[str, str]:
    """A quarter of the classes for validation and a quarter for test, or as many as an episode needs."""
    held, order = max(ways, len(names) // 4), np.random.default_rng(seed).permutation(len(names))
    return {names[number]: PARTS[max(0, 2 - place // held)] for place, number in enumerate(order)}


def load_images(
    seed: int,
    path: str | None = None,
    classes: int | None = None,
    ways: int = 5,
    shots: int = 1,
    queries: int = 15,
    train_ways: int = 5,
    train_shots: int = 1,
    train_queries: int = 15,
    stored_size: int = 160,
) -> ImageSplit:
    """CUB, or a folder with a subfolder for each class. `classes` keeps only the first so many."""
    require(min(ways, train_ways) >= 2, "data.ways and data.train_ways must be at least 2.")
    require(min(shots, queries, train_shots, train_queries) >= 1, "An episode needs at least one shot and one query.")
    require(classes is None or classes >= 1, f"data.classes must be positive, not {classes}.")
    require(16 <= stored_size <= 1024, f"data.stored_size is from 16 to 1024, not {stored_size}.")
    image_cache = open_image_cache(Path(path).expanduser() if path else fetch_cub(), stored_size)
    numbers: dict[str, list[int]] = {}
    for number, name in enumerate(image_cache.classes):
        numbers.setdefault(name, []).append(number)
    is_cub, names = image_cache.listed is not None, sorted(numbers)
    names = [name for name in names if int(name[:3]) <= (classes or CUB_CLASSES)] if is_cub else names[:classes]

    needed = max(shots + queries, train_shots + train_queries)
    usable = _large_enough({name: np.array(numbers[name]) for name in names}, needed)
    part_of = {name: _published_part(name) for name in usable} if is_cub else _drawn_parts(list(usable), ways, seed)
    parts = {part: {name: images for name, images in usable.items() if part_of[name] == part} for part in PARTS}
    sizes = [len(part) for part in parts.values()]
    require(
        sizes[0] >= 2 and min(sizes[1:]) >= ways,
        f"{ways}-way episodes need {ways} classes for validation, {ways} for test and 2 for training, each with "
        f"{needed} images. Of the {len(names):,} classes here, {len(usable):,} have that many, split as "
        f"{sizes[1]}, {sizes[2]} and {sizes[0]}. Add some, or lower data.ways, data.shots or data.queries.",
    )
    training = Shape(min(train_ways, sizes[0]), train_shots, train_queries)
    origin = "as published" if is_cub else f"drawn from seed {seed}"
    split = ImageSplit(image_cache, parts, training, Shape(ways, shots, queries), origin)
    if split.caveat:
        log.warning(split.caveat)
    return split
