"""Embeddings that model hierarchy as containment."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boxexp.runs.loading import load

__version__ = "0.1.0"
__all__ = ["load"]


def __getattr__(name: str) -> Any:
    if name == "load":  # imported on demand, so that the command starts quickly
        from boxexp.runs.loading import load

        return load
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
