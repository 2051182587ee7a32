"""What an encoder's output means, and how a pair of regions is scored. None of it needs torch."""

from boxexp.geometries.boxes import Boxes
from boxexp.geometries.geometry import Drawing, Geometry
from boxexp.geometries.points import Euclidean, Poincare, Points
from boxexp.geometries.scores import ConeSlack, FermiDirac, LogContainment, Nearness

__all__ = [
    "Boxes",
    "ConeSlack",
    "Drawing",
    "Euclidean",
    "FermiDirac",
    "Geometry",
    "LogContainment",
    "Nearness",
    "Poincare",
    "Points",
]
