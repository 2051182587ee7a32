"""A view of a model, as shapes on a sheet. The picture draws it, and so does the page unless it is a treemap."""

from dataclasses import dataclass, field

import numpy as np

from boxexp.geometries import ConeSlack
from boxexp.plots.colours import branches, colours
from boxexp.plots.cone_outlines import cone_outline, rim_arcs, side_by_side
from boxexp.plots.labels import LARGEST, Rectangle, plain
from boxexp.plots.outline import Outline
from boxexp.plots.treemap import treemap
from boxexp.plots.views import drawing, node_count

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
    cones: list[np.ndarray] = field(default_factory=list)  # a polygon for each of the branches
    arcs: np.ndarray | None = None  # the part of the rim that each node's cone reaches

    @property
    def fills(self) -> np.ndarray:
        """Pale colours, which deepen with each level."""
        return 1 - np.minimum(0.04 + 0.045 * np.array(self.levels), 0.42)[:, None] * (1 - self.colours)


def _fitted(values: np.ndarray, start: float, end: float) -> np.ndarray:
    spread = np.ptp(values)
    return start + (end - start) * ((values - values.min()) / spread if spread else 0 * values + 0.5)


def _icicle(intervals: np.ndarray, levels: list[int]) -> np.ndarray:
    """A column for each level, so that labels run across."""
    top, bottom = _fitted(intervals, WIDE[3] - 1, 1).T
    width = (WIDE[2] - 2) / (max(levels) + 1)
    left = 1 + width * np.array(levels)
    return np.stack([left, bottom, left + 0.98 * width, top], -1)


def _cone_hues(outline: Outline, tops: list[int]) -> list[int]:
    """Cones overlap, so a point takes the hue of the drawn one that holds it best, whatever its parent. Else -1."""
    model, rows = outline.model, outline.rows
    scores = model.listing_scores(rows[: outline.kept, None], rows[tops])
    best = np.insert(scores, len(tops), model.threshold, 1).argmax(1)
    return np.array([*tops, -1])[best].tolist()


def scene(outline: Outline, view: str | None = None) -> Scene:
    """A treemap has the nodes drawn, with areas that count all those kept. Any other view has all those kept."""
    model = outline.model
    kind, points, name = drawing(model, outline.rows[: outline.kept], view)
    count = outline.drawn if kind == "nested" else outline.kept
    parents, sizes = outline.parents[:count], outline.sizes[:count]
    texts = [plain(model.index.shown(row)) for row in outline.rows[:count]]
    levels: list[int] = []
    for parent in parents:
        levels.append(levels[parent] + 1 if parent >= 0 else 0)
    smallest = max(6.5, LARGEST - np.log2(count))
    font_sizes = [smallest + (LARGEST - smallest) * (size / outline.kept) ** 0.5 for size in sizes]
    frame, slots, cones, arcs, tops = WIDE, None, [], None, branches(outline.parents, outline.sizes, count)

    if kind == "nested":
        name += ", with each node under one parent"
        name += "" if outline.complete else ". Its areas count only the nodes drawn"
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
            arcs, held = rim_arcs(points, model.scorer.cones), outline.hierarchy.descendants[: outline.drawn]
            tops = side_by_side(arcs, np.argsort(-held, kind="stable")[: np.count_nonzero(held)].tolist())
            cones = [frame[2] / 2 + RADIUS * cone_outline(points[node], model.scorer.cones) for node in tops]
            parents = _cone_hues(outline, tops)
            # The largest labels are placed first.
            font_sizes = [10 if node in tops else min(size, 8.5) for node, size in enumerate(font_sizes)]
    else:
        frame = SQUARE
        shapes = np.tile(_fitted(points - (points.min(0) + points.max(0)) / 2, 20, frame[2] - 20), 2)

    caption = f"{name}. {node_count(outline, count)}"
    if outline.complete and count < outline.kept:
        caption += " Blank space stands for the rest."
    hues = colours(parents, tops)
    return Scene(kind, caption, frame, shapes, hues, texts, font_sizes, tops, levels, slots, cones, arcs)
