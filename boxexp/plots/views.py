"""What `--view` asks for, and the caption that says what is shown."""

import numpy as np

from boxexp.embeddings.model import GraphModel, Rows
from boxexp.errors import UserError, require
from boxexp.geometries import Drawing
from boxexp.plots.labels import plain
from boxexp.plots.outline import Outline

_KINDS = ("points", "disk", "boxes", "intervals")
_PROBED = 100  # nodes


def _dimensions(view: str, dim: int) -> list[int]:
    parts = view.split(",")
    if len(parts) > 2 or len(set(parts)) < len(parts) or not all(map(str.isdecimal, parts)):
        raise UserError(f"--view is nested, one dimension such as 0, or two such as 0,1; not {view!r}.")
    dimensions = [int(part) for part in parts]
    require(max(dimensions) < dim, f"--view {view}: this model's dimensions are numbered 0 to {dim - 1}.")
    return dimensions


def drawing(model: GraphModel, rows: Rows, view: str | None) -> Drawing:
    """`view` is `nested`, or one or two dimensions, as in `0,1`. A drawing of the kind `nested` has no coordinates."""
    geometry, lead = model.geometry, "A treemap"
    if view != "nested" and not (view is None and model.is_exact):
        dimensions = None if view is None else _dimensions(view, geometry.dim)
        if drawn := geometry.draw(model.precise(rows), dimensions):
            require(drawn.kind in _KINDS, f"A drawing's kind is points, disk, boxes or intervals, not {drawn.kind!r}.")
            return drawn
        cannot = f"{type(geometry).__name__} cannot draw itself"
        require(not dimensions, f"{cannot}, so it has no dimensions to view. Leave out --view.")
        lead = f"{cannot}, so this is a treemap"
    subject = "hierarchy" if model.is_exact else "predicted hierarchy"
    return Drawing("nested", np.empty((0, 2)), f"{lead} of the {subject}")


def is_treemap(model: GraphModel, view: str | None) -> bool:
    return drawing(model, np.arange(len(model.names))[:_PROBED], view).kind == "nested"


def node_count(outline: Outline, shown: int) -> str:
    index = outline.model.index
    where = "" if outline.under is None else f" from {plain(index.shown(index.find(outline.under)))} down"
    if shown < outline.total:
        return f"The {shown:,} most general of {outline.total:,} nodes{where}."
    return f"{outline.total:,} {'nodes' if outline.total > 1 else 'node'}{where}."
