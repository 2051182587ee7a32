"""Losses over labelled pairs."""

from boxexp.objectives.base import Objective, Pairs
from boxexp.objectives.classifier import Classifier
from boxexp.objectives.cones import GHCone, HCone, UHCone
from boxexp.objectives.containment import Containment
from boxexp.objectives.link import Link
from boxexp.objectives.prototype import Prototype

__all__ = [
    "Classifier",
    "Containment",
    "GHCone",
    "HCone",
    "Link",
    "Objective",
    "Pairs",
    "Prototype",
    "UHCone",
]
