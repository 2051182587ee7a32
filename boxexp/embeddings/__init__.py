"""The saved model of a fixed set of names: its scores, relatives, ranks and export. Any task may save one."""

from boxexp.embeddings.model import GraphModel

__all__ = ["GraphModel"]
