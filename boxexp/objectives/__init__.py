"""Losses over labelled pairs."""

from boxexp.objectives.classifier import Classifier
from boxexp.objectives.containment import Containment
from boxexp.objectives.energies import CrossEntropy, Margin, Softmax
from boxexp.objectives.hcone import GHCone, HCone, UHCone
from boxexp.objectives.link import Link
from boxexp.objectives.objective import Items, Objective, Pairs
from boxexp.objectives.prototype import Prototype

__all__ = [
    "Classifier",
    "Containment",
    "CrossEntropy",
    "GHCone",
    "HCone",
    "Items",
    "Link",
    "Margin",
    "Objective",
    "Pairs",
    "Prototype",
    "Softmax",
    "UHCone",
]
