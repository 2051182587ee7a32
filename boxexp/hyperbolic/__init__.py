"""The Poincaré ball, its entailment cones, and the losses of Yang et al. 2024, for use in any model.

    ball = PoincareBall(curvature=1.0)
    uhcone = UHConeLoss(EntailmentCones(ball))
    loss = loss + 0.1 * uhcone(ball.expmap0(features_x), ball.expmap0(features_y), related)

Everything but the losses takes torch tensors and NumPy arrays alike.
"""

from typing import TYPE_CHECKING

import lazy_loader

from boxexp.hyperbolic.ball import PoincareBall
from boxexp.hyperbolic.cones import EntailmentCones
from boxexp.hyperbolic.levels import normalize_levels, relation

if TYPE_CHECKING:
    from boxexp.hyperbolic.losses import GHConeLoss, HConeLoss, UHConeLoss

__all__ = ["EntailmentCones", "GHConeLoss", "HConeLoss", "PoincareBall", "UHConeLoss", "normalize_levels", "relation"]
__getattr__ = lazy_loader.attach(__name__, submod_attrs={"losses": ["GHConeLoss", "HConeLoss", "UHConeLoss"]})[0]
