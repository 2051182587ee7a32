"""A tree as nested rectangles, by the squarified layout of Bruls, Huizing and van Wijk (2000)."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from boxexp.plots.labels import SMALLEST, Rectangle, extent, size_in, wrapped

_WIDTH = 1.6  # the best shape of a tile, in heights: text is wide


def _tiles(weights: list[float], room: Rectangle) -> Iterator[Rectangle]:
    """Rows along the shorter side, each as long as keeps its tiles nearest to square. Weights descend."""
    left, bottom, right, top = room
    start, remaining = 0, sum(weights)
    while start < len(weights):
        width, height = right - left, top - bottom
        across, along = sorted((max(width / _WIDTH, 1e-12), max(height, 1e-12)))
        end, row, worst = start, 0.0, np.inf
        while end < len(weights):
            longer = row + weights[end]
            shape = along * longer**2 / (across * remaining)
            if (aspect := max(shape / weights[end], weights[start] / shape)) > worst:
                break
            end, row, worst = end + 1, longer, aspect
        cuts = np.cumsum([0, *weights[start:end]]) / row
        if width / _WIDTH > height:
            edge = left + width * row / remaining
            yield from ((left, top - b * height, edge, top - a * height) for a, b in pairwise(cuts))
            left = edge
        else:
            edge = top - height * row / remaining
            yield from ((left + a * width, edge, left + b * width, top) for a, b in pairwise(cuts))
            top = edge
        start, remaining = end, remaining - row


def _inset(box: Rectangle, most: float) -> Rectangle:
    left, bottom, right, top = box
    gap = min(most, 0.035 * min(right - left, top - bottom))
    return left + gap, bottom + gap, right - gap, top - gap


def _heading(text: str, box: Rectangle, wanted: float) -> Rectangle:
    """A strip at the top left for a parent's label, which is thin if that cannot be legible."""
    left, bottom, right, top = box
    most = left, top - 0.42 * (top - bottom), right, top
    if size_in(text, most) < SMALLEST:
        text = wrapped(text, most)
    (width, height), size = extent(text), min(wanted, size_in(text, most))
    if size < SMALLEST:
        size = min(size, 0.18 * (top - bottom) / height)
    return left, top - size * height, left + size * width, top


def treemap(
    parents: list[int], sizes: list[int], texts: list[str], font_sizes: list[float], frame: Rectangle
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's rectangle, and the one for its label. A parent comes before its children.

    Siblings share their room by `sizes`. What a size counts beyond the node and its children here is left blank.
    """
    children = defaultdict(list)
    for child in range(len(parents)):
        children[parents[child]].append(child)
    boxes, slots = np.empty((2, len(parents), 4))

    def fill(parent: int, room: Rectangle) -> None:
        shares = [(sizes[child], child) for child in children[parent]]
        blank = sizes[parent] - 1 - sum(size for size, _ in shares) if parent >= 0 else 0
        shares = sorted(shares + [(blank, -1)] * (blank > 0), key=lambda share: -share[0])
        for (_, child), tile in zip(shares, _tiles([size for size, _ in shares], room), strict=True):
            if child >= 0:
                boxes[child] = slots[child] = _inset(tile, 0.9)

    fill(-1, frame)
    for parent in range(len(parents)):
        if children[parent]:
            left, bottom, right, _ = inside = _inset(boxes[parent], 1.3)
            slots[parent] = _heading(texts[parent], inside, font_sizes[parent])
            fill(parent, (left, bottom, right, slots[parent, 1]))
    return boxes, slots
