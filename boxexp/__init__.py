"""Embeddings that model hierarchy as containment."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boxexp.experiments.embed import embed
    from boxexp.runs.loading import load

__version__ = "0.1.0"
__all__ = ["embed", "load"]

# Imported on demand, so that the command starts quickly.
_HOMES = {"embed": "boxexp.experiments.embed", "load": "boxexp.runs.loading"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
