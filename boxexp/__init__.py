"""Embeddings that model hierarchy as containment."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from boxexp.runs.model import Model

__version__ = "0.1.0"
__all__ = ["load"]


def load(run: "str | PathLike[str]") -> "Model":
    """The trained model in a run folder. Needs neither torch nor the training data."""
    from boxexp.runs.storage import load_model

    return load_model(run)
