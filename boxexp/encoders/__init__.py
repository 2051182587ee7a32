"""An encoder is told a width, and maps inputs to tensors of shape (..., width)."""

from boxexp.encoders.nodes import GraphEncoder, NodeEncoder, ShallowEncoder

__all__ = ["GraphEncoder", "NodeEncoder", "ShallowEncoder"]
