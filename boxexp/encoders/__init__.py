"""An encoder is told a width, and maps inputs to tensors of shape (..., width)."""

from boxexp.encoders.frozen import FrozenEncoder
from boxexp.encoders.images import Conv4Encoder, ImageEncoder
from boxexp.encoders.lstm import LSTMEncoder
from boxexp.encoders.mlp import MLPEncoder
from boxexp.encoders.nodes import GraphEncoder, NodeEncoder, ShallowEncoder
from boxexp.encoders.sentences import SentenceEncoder
from boxexp.encoders.transformer import TransformerEncoder

__all__ = [
    "Conv4Encoder",
    "FrozenEncoder",
    "GraphEncoder",
    "ImageEncoder",
    "LSTMEncoder",
    "MLPEncoder",
    "NodeEncoder",
    "SentenceEncoder",
    "ShallowEncoder",
    "TransformerEncoder",
]
