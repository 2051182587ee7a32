"""From an image file to the squares that an encoder sees. Pixels are (height, width, 3) bytes of RGB."""

import io
import math
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from boxexp.errors import UserError

Pixels = NDArray[np.uint8]

MAX_PIXELS = 100_000_000
_MAX_ASPECT = 3  # a longer image keeps its middle
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def decode(content: bytes, name: object, side: int) -> Pixels:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (2 * side, 2 * side))  # a large JPEG decodes faster at a fraction of its size
            return shrunk(image, side)
    except Image.DecompressionBombError:
        raise UserError(f"{name} has more than {MAX_PIXELS:,} pixels, which is the limit.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = "it is not in a known format" if isinstance(error, UnidentifiedImageError) else error
        raise UserError(f"Cannot read the image {name}: {cause}. Replace it or remove it.") from error


def shrunk(image: Image.Image, side: int) -> Pixels:
    """As a viewer shows it: upright, and on white where it is transparent. Its short side is at most `side`."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to 8 bits and not scale
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    short = min(image.size)
    width, height = (round(min(length, _MAX_ASPECT * short) * min(1, side / short)) for length in image.size)
    return np.asarray(ImageOps.fit(image.convert("RGB"), (width, height), Image.Resampling.BILINEAR))


def centred(images: Sequence[Pixels], size: int) -> NDArray[np.float32]:
    """The middle square of each, as (count, size, size, 3) in [0, 1]."""
    squares = [ImageOps.fit(Image.fromarray(image), (size, size), Image.Resampling.BILINEAR) for image in images]
    return np.stack([np.asarray(square) for square in squares]) / np.float32(255)


def augmented(
    images: Sequence[Pixels], size: int, least_area: float, jitter: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """A random crop of each, flipped half the time, with its brightness, contrast and saturation jittered."""
    crops = np.stack([_random_crop(image, size, least_area, rng) for image in images])
    colours = crops.reshape(len(images), -1, 3).astype(np.float32)
    brightness, contrast, saturation = rng.uniform(1 - jitter, 1 + jitter, (3, len(images), 1, 1)).astype(np.float32)
    # All three are one affine map of an image's colours.
    mixing = saturation * np.eye(3, dtype=np.float32) + (1 - saturation) * _LUMA[:, None]
    grey = (colours @ _LUMA).mean(1)[:, None, None]
    colours = colours @ (mixing * contrast * brightness / 255) + grey * (1 - contrast) * brightness / 255
    return colours.clip(0, 1).reshape(crops.shape)


def _random_crop(image: Pixels, size: int, least_area: float, rng: np.random.Generator) -> Pixels:
    height, width, _ = image.shape
    area, aspect = rng.uniform(least_area, 1) * height * width, (4 / 3) ** rng.uniform(-1, 1)
    across, down = min(width, math.sqrt(area * aspect)), min(height, math.sqrt(area / aspect))
    left, top = rng.uniform(0, width - across), rng.uniform(0, height - down)
    box = left, top, min(width, left + across), min(height, top + down)
    crop = np.asarray(Image.fromarray(image).resize((size, size), Image.Resampling.BILINEAR, box))
    return crop[:, ::-1] if rng.random() < 0.5 else crop
