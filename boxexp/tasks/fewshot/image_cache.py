"""Every image of a data set, decoded once into a file in the user's cache and read from there as memory.

The file holds the pixels, then a JSON index, then the index's length in eight bytes.
"""

import hashlib
import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.errors import UserError, require
from boxexp.io.archives import MAX_DEPTH, listing, state_of
from boxexp.io.cache import cache_folder, making, writable_cache
from boxexp.io.writing import atomic, remove_scratch
from boxexp.tasks.fewshot.class_folders import find_images
from boxexp.tasks.fewshot.pixels import Pixels, decode

log = logging.getLogger(__name__)

MAX_IMAGES = 1_000_000
_FORMAT = 1


@dataclass(frozen=True)
class ImageCache:
    """Images are numbered in the order of their names."""

    names: list[str]
    classes: list[str]
    digests: list[str]  # of each one's file
    places: list[list[int]]  # each one's first byte, height and width
    listed: int | None  # how many images CUB's list names, if this is CUB
    side: int
    pixels: np.ndarray
    source: tuple[Path, str]  # the cache and its stamp

    def __reduce__(self) -> Any:
        return _read, self.source  # a worker maps the file, and is not sent a copy

    def __getitem__(self, number: int) -> Pixels:
        start, height, width = self.places[number]
        return self.pixels[start : start + height * width * 3].reshape(height, width, 3)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _read(cache: Path, stamp: str) -> ImageCache | None:
    with suppress(OSError, ValueError, TypeError, KeyError):  # missing or damaged, and so to be made again
        content = np.asarray(np.memmap(cache, np.uint8, "r"))
        length = int.from_bytes(content[-8:].tobytes(), "little")
        index = json.loads(content[-8 - length : -8].tobytes())
        if index.pop("stamp") == stamp:
            return ImageCache(**index, pixels=content, source=(cache, stamp))
    return None


def _write(cache: Path, stamp: str, path: Path, side: int) -> None:
    with listing(path, MAX_DEPTH) as files:
        if files is None:
            raise UserError(f"{path} is neither a folder nor a .zip, .tar or .tgz archive.")
        classes, listed = find_images(files)
        require(classes, f"{path} holds no classes of images. It needs a subfolder for each class, and several.")
        require(len(classes) <= MAX_IMAGES, f"{path} holds over {MAX_IMAGES:,} images, which is the limit.")
        log.info(f"Decoding {len(classes):,} images into {cache}")
        rows = []
        with atomic(cache) as scratch, scratch.open("wb") as file:
            for name, label in classes.items():
                image = decode(content := files[name](), path / name, side)
                rows.append((name, label, _digest(content), [file.tell(), *image.shape[:2]]))
                file.write(image.tobytes())
            index: dict[str, Any] = {"stamp": stamp, "listed": listed, "side": side}
            index |= zip(("names", "classes", "digests", "places"), zip(*sorted(rows), strict=True), strict=True)
            file.write(file.write(json.dumps(index).encode()).to_bytes(8, "little"))


def open_image_cache(path: Path, side: int) -> ImageCache:
    """The images in a folder or an archive, with short sides of at most `side`. A changed file renews the cache."""
    require(path.exists(), f"There is no file or folder {path}.")
    if path.name == "images" and path.with_suffix(".txt").is_file():  # within CUB's own folder
        path = path.parent
    stamp = f"{_FORMAT}-{state_of(path.resolve())}"
    cache = cache_folder() / f"images-{_digest(bytes(path.resolve()))}-{side}.bin"
    if image_cache := _read(cache, stamp):
        return image_cache
    with making(cache := writable_cache() / cache.name):  # the jobs of a sweep wait for one of them to decode
        if not _read(cache, stamp):
            remove_scratch(cache.parent, cache.name)
            _write(cache, stamp, path, side)
    image_cache = _read(cache, stamp)
    assert image_cache
    return image_cache
