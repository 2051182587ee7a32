"""What an encoder's output means, and how a pair of embeddings is scored. None of it needs torch."""

from boxexp.geometries.scores import ConeSlack, FermiDirac, LogContainment, Nearness, Score
from boxexp.geometries.spaces import Boxes, Embedded, Euclidean, Geometry, Poincare, Points, convert

__all__ = [
    "Boxes",
    "ConeSlack",
    "Embedded",
    "Euclidean",
    "FermiDirac",
    "Geometry",
    "LogContainment",
    "Nearness",
    "Poincare",
    "Points",
    "Score",
    "convert",
]
