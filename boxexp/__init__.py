"""Embeddings that model hierarchy as containment."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names

if TYPE_CHECKING:
    from boxexp.runs.storage import load
    from boxexp.tasks.graph.exact_run import embed
    from boxexp.training.api import build, train

__version__ = "0.3.0"
__all__ = ["build", "embed", "load", "train"]
__getattr__ = lazy_names(
    __name__,
    {"build": ".training.api", "embed": ".tasks.graph.exact_run", "load": ".runs.storage", "train": ".training.api"},
)
