"""A scene, as a matplotlib figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from boxexp.plots.labels import LEADING, beside, in_slots, size_in, wrapped
from boxexp.plots.scene import RADIUS, Scene

_MARGIN, _FOOT = 6, 22  # points
_AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def _rectangles(axes: Axes, scene: Scene) -> None:
    corners = scene.shapes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    sides = (scene.shapes[:, 2:] - scene.shapes[:, :2]).min(1)
    if scene.kind == "boxes":  # these overlap, so they are seen through
        fills, edges = np.insert(scene.colours, 3, 0.08, 1), scene.colours
        widths = (np.array(scene.font_sizes) - 5) / 4
    else:
        fills, edges = scene.fills, 1 - 0.75 * (1 - scene.colours)
        widths = np.clip(sides / 70, 0.15, 0.7)
    axes.add_collection(PolyCollection(list(corners), linewidths=widths, fc=fills, ec=edges))


def _points(axes: Axes, scene: Scene, labelled: list[int]) -> None:
    """Boxes get a dot too, at the top left corner, since training shrinks many to nothing."""
    if scene.kind == "disk":
        centre = scene.frame[2] / 2
        axes.add_patch(Circle((centre, centre), RADIUS, fc="#fafbfc", ec="#39424e", lw=0.8, zorder=0))
    for node, cone in zip(scene.branches, scene.cones, strict=False):
        if node in labelled:  # a cone without its label would seem to be its neighbour's
            colour = tuple(scene.colours[node])
            axes.fill(*cone.T, fc=(*colour, 0.1), ec=(*colour, 0.8), lw=0.7, zorder=0.5)
    (x, y), areas = scene.shapes[:, [0, 3]].T, (np.array(scene.font_sizes)[labelled] / 2) ** 2
    axes.scatter(x[::-1], y[::-1], s=3 if scene.kind == "boxes" else 7, c=scene.colours[::-1], alpha=0.7, linewidths=0)
    axes.scatter(x[labelled], y[labelled], s=areas, c=scene.colours[labelled], edgecolors="#222", linewidths=0.5)


def picture(scene: Scene) -> Figure:
    _, _, width, height = scene.frame
    figure = Figure(figsize=((width + 2 * _MARGIN) / 72, (height + _MARGIN + _FOOT) / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-_MARGIN, width + _MARGIN), ylim=(-_FOOT, height + _MARGIN))
    axes.set_axis_off()

    if scene.slots is None:
        texts = scene.texts
        labels = beside(texts, scene.shapes[:, [0, 3]], scene.font_sizes, scene.frame)
        backing = {"boxstyle": "round,pad=0.08", "fc": (1, 1, 1, 0.72), "lw": 0}
    else:
        texts = [wrapped(text, slot) for text, slot in zip(scene.texts, scene.slots, strict=True)]
        labels, backing = in_slots(texts, scene.slots, scene.font_sizes, scene.frame), None
    if scene.kind not in ("disk", "points"):
        _rectangles(axes, scene)
    if scene.slots is None:
        _points(axes, scene, [label.node for label in labels])
    centred: dict[str, Any] = {"ha": "center", "va": "center_baseline", "linespacing": LEADING / 1.1, "bbox": backing}
    for node, x, y, size in labels:
        ink = tuple(0.45 * scene.colours[node])
        axes.text(x, y, texts[node], size=size, color=ink, **centred, **_AS_TYPED)
    size = min(8, size_in(scene.caption, scene.frame))
    axes.text(1, -_FOOT / 2, scene.caption, size=size, color="#555e6b", va="center", **_AS_TYPED)
    return figure
