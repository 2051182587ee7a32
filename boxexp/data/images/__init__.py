"""Images in classes, and the few-shot episodes that are drawn from them."""

from boxexp.data.images.splits import ImageSplit, load_images

__all__ = ["ImageSplit", "load_images"]
