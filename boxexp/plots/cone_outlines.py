"""Entailment cones in the unit disk: their outlines, and which to draw."""

import numpy as np

from boxexp.hyperbolic import EntailmentCones, PoincareBall

_STEPS = 20  # along an edge, and along the rim
_MOST_DRAWN = 12
_WIDE = np.pi / 2  # a cone that reaches more of the rim is drawn only where no narrower one is


def _wedge(apexes: np.ndarray, cones: EntailmentCones, steps: int) -> np.ndarray:
    """Points along the rim of each cone as it would be with its apex at the origin, of shape (..., steps, 2)."""
    halves = cones.aperture(apexes * cones.ball.radius)[..., None]
    bearings = np.arctan2(apexes[..., 1:], apexes[..., :1]) + halves * np.linspace(-1, 1, steps)
    return np.stack([np.cos(bearings), np.sin(bearings)], -1)


def cone_outline(apex: np.ndarray, cones: EntailmentCones) -> np.ndarray:
    """Out along one geodesic edge, round the rim, and back along the other. All is in the unit disk."""
    rim = _wedge(apex, cones, _STEPS)
    steps = np.sin(np.linspace(0, np.pi / 2, _STEPS))[:-1, None] ** 0.7
    # At the origin a cone has straight edges, and Möbius addition carries it over.
    return PoincareBall().add(apex, np.concatenate([steps * rim[0], rim, steps[::-1] * rim[-1]]))


def rim_arcs(apexes: np.ndarray, cones: EntailmentCones) -> np.ndarray:
    """For each cone, the angle at which it first meets the rim, and the angle that it spans anticlockwise."""
    first, last = (PoincareBall().add(apexes[:, None], _wedge(apexes, cones, 2)) @ [1, 1j]).T
    return np.stack([np.angle(first), abs(np.angle(last / first))], -1)


def side_by_side(arcs: np.ndarray, parents: list[int]) -> list[int]:
    """The first of `parents` whose cones reach separate arcs of the rim. More would be a blur."""
    spans = arcs[:, 1]
    middles = np.exp(1j * (arcs[:, 0] + spans / 2))
    chosen: list[int] = []
    for node in sorted(parents, key=lambda node: spans[node] > _WIDE):
        apart = abs(np.angle(middles[chosen] / middles[node])) > 0.45 * (spans[chosen] + spans[node])
        if apart.all():
            chosen.append(node)
    return chosen[:_MOST_DRAWN]
