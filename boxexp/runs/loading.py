"""Any run's model."""

from os import PathLike
from typing import TYPE_CHECKING

from boxexp.runs.model import Model
from boxexp.runs.storage import named_model, opened

if TYPE_CHECKING:
    from boxexp.runs.images import ImageModel
    from boxexp.runs.sentences import SentenceModel


def load(run: str | PathLike[str], *, trust: bool = False) -> "Model | SentenceModel | ImageModel":
    """The trained model in a run folder. It needs neither the training data nor a network.

    With `trust`, classes that the folder names and that are not boxexp's own are imported and run.
    """
    with opened(run) as (folder, description):
        if description["model"] == "sentences":
            from boxexp.runs.sentences import load_sentence_model  # only networks need torch

            return load_sentence_model(folder, description, trust)
        if description["model"] == "images":
            from boxexp.runs.images import load_image_model

            return load_image_model(folder, description, trust)
        return named_model(folder, description, trust)
