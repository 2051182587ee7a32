"""Which of two points is the parent, when nobody says (Yang et al. 2024, Eq. 1-4)."""

from boxexp.arrays import Array, floating, namespace

_NOISE = 1e-3


def normalize_levels(depths: Array) -> Array:
    """Eq. 2: (depth - min) / (max - min), of hyperbolic norms or any other measure of depth.

    Depths that agree to within 1e-3 of their size all become 0. Points that sit at the ball's edge
    differ only by rounding, which Eq. 2 would stretch into levels.
    """
    depths = floating(depths)
    xp, low, spread = namespace(depths), depths.min(), depths.max() - depths.min()
    flat = spread <= _NOISE * xp.abs(depths).max()
    return xp.where(flat, 0, (depths - low) / xp.where(flat, 1, spread))


def relation(x_level: Array, y_level: Array, margin: float = 0.1) -> Array:
    """Eq. 3: 1 where x is the parent, -1 where y is, and 0 where the levels are within `margin`."""
    xp, gap = namespace(x_level), y_level - x_level
    return xp.where(xp.abs(gap) > margin, xp.sign(gap), 0)
