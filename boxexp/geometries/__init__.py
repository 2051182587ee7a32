"""What an encoder's output means, and how a pair of regions is scored. None of it needs torch."""

from boxexp.geometries.boxes import Boxes
from boxexp.geometries.disks import Disks
from boxexp.geometries.geometry import Drawing, Geometry
from boxexp.geometries.learned import in_numpy
from boxexp.geometries.lorentz import Lorentz
from boxexp.geometries.order import Order
from boxexp.geometries.points import Euclidean, Poincare, Points
from boxexp.geometries.scores import ConeSlack, FermiDirac, LogContainment, Nearness, NegativeEnergy
from boxexp.geometries.tboxes import TBoxContainment, TBoxes

__all__ = [
    "Boxes",
    "ConeSlack",
    "Disks",
    "Drawing",
    "Euclidean",
    "FermiDirac",
    "Geometry",
    "LogContainment",
    "Lorentz",
    "Nearness",
    "NegativeEnergy",
    "Order",
    "Poincare",
    "Points",
    "TBoxContainment",
    "TBoxes",
    "in_numpy",
]
