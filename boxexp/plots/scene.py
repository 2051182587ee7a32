"""A view of a model, as shapes on a sheet. The picture and the page both draw it."""

from dataclasses import dataclass, field

import numpy as np

from boxexp.errors import UserError, require
from boxexp.geometries import ConeSlack
from boxexp.plots.colours import branches, colours
from boxexp.plots.cone_outlines import cone_outline, side_by_side
from boxexp.plots.labels import LARGEST, Rectangle, plain, wrapped
from boxexp.plots.outline import Outline
from boxexp.plots.treemap import treemap

WIDE: Rectangle = (0, 0, 760, 470)  # in points
SQUARE: Rectangle = (0, 0, 540, 540)
RADIUS = 265  # of the disk


@dataclass(frozen=True)
class Scene:
    """Arrays have a row a node, in the outline's order. Lengths are in points."""

    kind: str  # nested, intervals, boxes, disk or points
    caption: str
    frame: Rectangle
    shapes: np.ndarray  # rectangles; a point's has no size
    colours: np.ndarray
    texts: list[str]
    font_sizes: list[float]
    branches: list[int]  # the nodes that give their subtrees a hue; only their cones are drawn
    levels: list[int]  # from 0 at a root
    slots: np.ndarray | None = None  # a rectangle for each label, which otherwise goes beside its shape
    cones: list[np.ndarray] = field(default_factory=list)  # polygons

    @property
    def fills(self) -> np.ndarray:
        """Pale colours, which deepen with each level."""
        return 1 - np.minimum(0.04 + 0.045 * np.array(self.levels), 0.42)[:, None] * (1 - self.colours)


def _dimensions(view: str, dim: int) -> list[int]:
    parts = view.split(",")
    if len(parts) > 2 or len(set(parts)) < len(parts) or not all(map(str.isdecimal, parts)):
        raise UserError(f"--view is nested, one dimension such as 0, or two such as 0,1; not {view!r}.")
    dimensions = [int(part) for part in parts]
    require(max(dimensions) < dim, f"--view {view}: this model's dimensions are numbered 0 to {dim - 1}.")
    return dimensions


def _fitted(values: np.ndarray, start: float, end: float) -> np.ndarray:
    spread = np.ptp(values)
    return start + (end - start) * ((values - values.min()) / spread if spread else 0 * values + 0.5)


def _icicle(intervals: np.ndarray, levels: list[int]) -> np.ndarray:
    """A column for each level, so that labels run across."""
    top, bottom = _fitted(intervals, WIDE[3] - 1, 1).T
    width = (WIDE[2] - 2) / (max(levels) + 1)
    left = 1 + width * np.array(levels)
    return np.stack([left, bottom, left + 0.98 * width, top], -1)


def _count(outline: Outline) -> str:
    index = outline.model.index
    where = "" if outline.under is None else f" from {plain(index.shown(index.find(outline.under)))} down"
    if len(outline) < outline.total:
        return f"The {len(outline):,} most general of {outline.total:,} nodes{where}."
    return f"{outline.total:,} node{'s' * (outline.total > 1)}{where}."


def scene(outline: Outline, view: str | None = None) -> Scene:
    """`view` is `nested`, or one or two dimensions, as in `0,1`."""
    model, parents, sizes = outline.model, outline.parents, outline.sizes
    geometry, dim = model.geometry, model.geometry.dim
    texts = [plain(model.index.shown(row)) for row in outline.rows[: len(outline)]]
    levels: list[int] = []
    for parent in parents:
        levels.append(levels[parent] + 1 if parent >= 0 else 0)
    smallest = max(6.5, LARGEST - np.log2(len(outline)))
    font_sizes = [smallest + (LARGEST - smallest) * (size / len(outline)) ** 0.5 for size in sizes]
    frame, slots, cones, tops = WIDE, None, [], branches(parents, sizes)

    nested = view == "nested" or (view is None and model.is_exact)
    dimensions = None if nested or view is None else _dimensions(view, dim)
    drawing = None if nested else geometry.draw(model.precise(outline.rows[: len(outline)]), dimensions)
    kind, points, name = drawing or ("nested", np.empty((0, 2)), "")
    if not drawing:
        cannot = f"{type(geometry).__name__} cannot draw itself"
        require(not dimensions, f"{cannot}, so it has no dimensions to view. Leave out --view.")
        lead = "What" if nested else f"{cannot}, so this is what"
        name = f"{lead} lies in what at dim {dim}, as a treemap with each node under one parent"
        shapes, slots = treemap(parents, sizes, texts, font_sizes, frame)
    elif kind == "intervals":
        shapes = slots = _icicle(points, levels)
    elif kind == "boxes":
        x, y = (_fitted(points[:, axis], 20, end - 20) for axis, end in enumerate(frame[2:]))
        shapes = np.stack([x, y], -1).reshape(-1, 4)
    elif kind == "disk":
        frame = SQUARE
        shapes = np.tile(frame[2] / 2 + RADIUS * points, 2)
        if isinstance(model.scorer, ConeSlack):
            outlines = [cone_outline(apex, model.scorer.cones) for apex in points]
            cones, tops = [frame[2] / 2 + RADIUS * each for each in outlines], side_by_side(outlines, outline.holders)
            # Cones overlap, so a point takes the hue of a drawn one that holds it, whatever its best parent.
            parents = [int(next(iter(above[np.isin(above, tops)]), -1)) for above in outline.ancestors]
            for node in tops:
                font_sizes[node] = max(font_sizes[node], 10)
    else:
        require(kind == "points", f"A drawing's kind is points, disk, boxes or intervals, not {kind!r}.")
        frame = SQUARE
        shapes = np.tile(_fitted(points - (points.min(0) + points.max(0)) / 2, 20, frame[2] - 20), 2)

    if slots is not None:
        texts = [wrapped(text, slot) for text, slot in zip(texts, slots, strict=True)]
    caption = f"{name}. {_count(outline)}"
    return Scene(kind, caption, frame, shapes, colours(parents, tops), texts, font_sizes, tops, levels, slots, cones)
