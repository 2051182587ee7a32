"""Box embeddings (Chheda et al. 2021, section 2), for use in any model.

A box is the product of the intervals [z_i, Z_i]. Everything but the two torch layers takes NumPy arrays,
torch tensors and TensorFlow tensors alike.
"""

from typing import TYPE_CHECKING

import lazy_loader

from boxexp.box.initializers import BoxInitializer, UniformBoxInitializer
from boxexp.box.intersection import GumbelIntersection, HardIntersection, Intersection
from boxexp.box.pooling import HardIntersectionBoxPooler, MeanBoxPooler
from boxexp.box.regularizers import BoxRegularizer, L2SideBoxRegularizer, VolumeBoxRegularizer
from boxexp.box.tensors import BoxTensor, MinDeltaBoxTensor, SigmoidBoxTensor, SortedBoxTensor, TanhBoxTensor
from boxexp.box.volume import BesselApproxVolume, HardVolume, SoftVolume, Volume

if TYPE_CHECKING:
    from boxexp.box.embedding import BoxEmbedding
    from boxexp.box.label_layer import BoxLabelLayer

# The paper's names for TensorFlow (listings 6 to 10). The classes are the same.
TFBoxTensor = BoxTensor
TFMinDeltaBoxTensor = MinDeltaBoxTensor
TFSigmoidBoxTensor = SigmoidBoxTensor
TFTanhBoxTensor = TanhBoxTensor
TFHardIntersection = HardIntersection
TFGumbelIntersection = GumbelIntersection
TFHardVolume = HardVolume
TFSoftVolume = SoftVolume
TFBesselApproxVolume = BesselApproxVolume
TFHardIntersectionBoxPooler = HardIntersectionBoxPooler
TFL2SideBoxRegularizer = L2SideBoxRegularizer

__all__ = [
    "BesselApproxVolume",
    "BoxEmbedding",
    "BoxInitializer",
    "BoxLabelLayer",
    "BoxRegularizer",
    "BoxTensor",
    "GumbelIntersection",
    "HardIntersection",
    "HardIntersectionBoxPooler",
    "HardVolume",
    "Intersection",
    "L2SideBoxRegularizer",
    "MeanBoxPooler",
    "MinDeltaBoxTensor",
    "SigmoidBoxTensor",
    "SoftVolume",
    "SortedBoxTensor",
    "TFBesselApproxVolume",
    "TFBoxTensor",
    "TFGumbelIntersection",
    "TFHardIntersection",
    "TFHardIntersectionBoxPooler",
    "TFHardVolume",
    "TFL2SideBoxRegularizer",
    "TFMinDeltaBoxTensor",
    "TFSigmoidBoxTensor",
    "TFSoftVolume",
    "TFTanhBoxTensor",
    "TanhBoxTensor",
    "UniformBoxInitializer",
    "Volume",
    "VolumeBoxRegularizer",
]
_NEED_TORCH = {"embedding": ["BoxEmbedding"], "label_layer": ["BoxLabelLayer"]}
__getattr__ = lazy_loader.attach(__name__, submod_attrs=_NEED_TORCH)[0]
