"""Entailment cones in the unit disk: their outlines, and which to draw."""

import numpy as np

from boxexp.hyperbolic import EntailmentCones, PoincareBall

_STEPS = 20  # along an edge, and along the rim
_MOST_DRAWN = 12
_WIDE = np.pi / 2  # a cone that reaches more of the rim is drawn only where no narrower one is


def cone_outline(apex: np.ndarray, cones: EntailmentCones) -> np.ndarray:
    """Out along one geodesic edge, round the rim, and back along the other. All is in the unit disk."""
    half = float(cones.aperture(apex * cones.ball.radius))
    bearings = np.arctan2(apex[1], apex[0]) + half * np.linspace(-1, 1, _STEPS)
    rim = np.stack([np.cos(bearings), np.sin(bearings)], -1)
    steps = np.sin(np.linspace(0, np.pi / 2, _STEPS))[:-1, None] ** 0.7
    # The same wedge with its apex at the origin has straight edges, and Möbius addition carries it over.
    return PoincareBall().add(apex, np.concatenate([steps * rim[0], rim, steps[::-1] * rim[-1]]))


def side_by_side(outlines: list[np.ndarray], parents: list[int]) -> list[int]:
    """The first of `parents` whose cones reach separate arcs of the rim. More would be a blur."""
    ends = np.array([outline[[_STEPS - 1, -_STEPS]] for outline in outlines]) @ [1, 1j]
    spans = np.angle(ends[:, 1] / ends[:, 0]) % (2 * np.pi)
    middles = ends[:, 0] * np.exp(0.5j * spans)
    chosen: list[int] = []
    for node in sorted(parents, key=lambda node: spans[node] > _WIDE):
        apart = abs(np.angle(middles[chosen] / middles[node])) > 0.45 * (spans[chosen] + spans[node])
        if apart.all():
            chosen.append(node)
    return chosen[:_MOST_DRAWN]
