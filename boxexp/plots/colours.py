"""A hue for each branch of a tree, and grey for its trunk."""

from itertools import cycle

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray

HUES = "#2f6fb0 #dd8330 #3a9663 #c8484f #8160b5 #1f9ba8 #c29f1d #cc62a0 #7d9a34 #9a6a48 #5566d0 #e0694a"
GREY = "#6c7787"


def branches(parents: list[int], sizes: list[int], drawn: int) -> list[int]:
    """Largest first, the tops of the subtrees with up to a fifth of the nodes, or half of a small tree."""
    limit = max(len(sizes) / 5, min(len(sizes) / 2, 20))
    small = [size <= limit for size in sizes[:drawn]]
    tops = [node for node in range(drawn) if small[node] and (parents[node] < 0 or not small[parents[node]])]
    return sorted(tops, key=lambda node: -sizes[node])


def colours(parents: list[int], tops: list[int]) -> NDArray[np.float64]:
    """RGB, a row a node. A parent is one of `tops`, or comes before its children."""
    hues, grey = dict(zip(tops, cycle(map(to_rgb, HUES.split())))), to_rgb(GREY)
    for node, parent in enumerate(parents):
        hues.setdefault(node, hues.get(parent, grey))
    return np.array([hues[node] for node in range(len(parents))])
