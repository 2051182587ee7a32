"""The check on a layout that the reader chose itself: a result that is plainly no hierarchy is refused."""

from itertools import pairwise

import numpy as np

from boxexp.errors import UserError
from boxexp.hierarchy.edges import distinct
from boxexp.hierarchy.readers.columns import OTHER_LAYOUTS, EdgeColumns, is_well_linked
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.layouts.prefix_codes import look_like_codes
from boxexp.hierarchy.readers.options import flags

_NEARLY_ALL = 0.9
_FEWEST = 4  # parents; fewer show no pattern


def check_guess(draft: Draft, frame: Frame, confirm: str, ends: EdgeColumns | None = None) -> None:
    """`confirm` is the flags that would read the file in the same way."""
    if cause := (ends and _other_layout(frame, ends)) or _odd_shape(draft, frame):
        names = list(draft.numbers)
        first = (f"{shown(names[child])} under {shown(names[parent])}" for child, parent in draft.edges[:3])
        raise UserError(
            f"{draft.source} does not read as a hierarchy: {cause}. From line {frame.sample[0].line}, the first rows "
            f"gave {'; '.join(first)}. If that is right, pass {confirm}. "
            f"For other columns, pass --child COLUMN --parent COLUMN. {OTHER_LAYOUTS}"
        )


def _degrees(draft: Draft) -> tuple[np.ndarray, np.ndarray]:
    """How many parents each node has, and how many children."""
    edges = distinct(draft.edges)
    child, parent = edges[edges[:, 0] != edges[:, 1]].T
    return np.bincount(child, minlength=len(draft.numbers)), np.bincount(parent, minlength=len(draft.numbers))


def is_paired_off(draft: Draft) -> bool:
    """Whether nearly every parent has one child and no parent of its own, as in a list of codes and their titles."""
    parents, children = _degrees(draft)
    is_root = (children > 0) & (parents == 0)
    return bool(is_root.sum() >= _FEWEST and (is_root & (children == 1)).sum() >= _NEARLY_ALL * (children > 0).sum())


def _odd_shape(draft: Draft, frame: Frame) -> str | None:
    parents, children = _degrees(draft)
    is_root, is_leaf = (children > 0) & (parents == 0), (parents > 0) & (children == 0)
    if is_root.sum() < _FEWEST:
        return None
    if is_paired_off(draft):
        return "nearly every parent has one child and no parent of its own"
    chains = min(is_root.sum(), is_leaf.sum())
    if chains >= _NEARLY_ALL * len(frame.sample) and chains >= _NEARLY_ALL * sum(1 for _ in frame.rows()):
        return "nearly every row is a chain of its own"
    return None


def _other_layout(frame: Frame, ends: EdgeColumns) -> str | None:
    """Tables of codes or of levels, whose repeated titles can hide the shapes above."""
    if is_well_linked(frame, ends) and not all(map(frame.is_numeric, ends[:2])):
        return None
    if not is_well_linked(frame, ends) and len(set(frame.columns[ends.parent])) > len(frame.sample) / 2:
        for column in ends[:2]:
            if look_like_codes(frame, column):
                return f"{frame.describe(column)} looks like codes that nest, which {flags(code=column + 1)} reads"
    texts = [column for column in frame.filled if not frame.is_numeric(column)]
    if len(texts) > 2 and not is_well_linked(frame, ends) and all(_holds(frame, *pair) for pair in pairwise(texts)):
        levels = ",".join(str(column + 1) for column in texts)
        return f"its columns look like levels, which {flags(levels=levels)} reads"
    return None


def _holds(frame: Frame, upper: int, lower: int) -> bool:
    """Whether nearly every name in `lower` always has the same name beside it in `upper`."""
    pairs = {pair for pair in zip(frame.grid[upper], frame.grid[lower], strict=True) if all(pair)}
    return len(set(frame.columns[lower])) >= _NEARLY_ALL * len(pairs) and len(set(frame.columns[upper])) <= len(pairs)
