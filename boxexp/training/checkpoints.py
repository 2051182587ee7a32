"""Checkpoints that a crash cannot spoil, and that are read without running anything in them."""

import io
import pickle
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.plugins import CheckpointIO

from boxexp.errors import require
from boxexp.io.writing import atomic
from boxexp.runs.files import CHECKPOINT, PREVIOUS
from boxexp.runs.folder import Damaged
from boxexp.runs.migration import checkpoint_from_format_1
from boxexp.training.base_module import BaseModule

FORMAT = 3


class Checkpoints(CheckpointIO):
    """The checkpoint before the last is kept too, in case the last is damaged."""

    def __init__(self, module: BaseModule, fingerprint: str) -> None:
        self._module, self._fingerprint = module, fingerprint

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        marked, content = checkpoint | {"format": FORMAT, "fingerprint": self._fingerprint}, io.BytesIO()
        torch.save(marked, content)  # on a file, it would garble the error of a full disk
        path = Path(path)  # a ModelCheckpoint's files come through here too
        with atomic(path, old=path.with_name(PREVIOUS) if path.name == CHECKPOINT else None) as scratch:
            scratch.write_bytes(content.getbuffer())

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        try:
            checkpoint = torch.load(path, "cpu", weights_only=True)
            version, fingerprint, _ = int(checkpoint["format"]), checkpoint["fingerprint"], checkpoint["state_dict"]
        except (pickle.UnpicklingError, RuntimeError, LookupError, TypeError, ValueError) as error:
            raise Damaged(f"{path} is not a checkpoint of boxexp's, so it was not loaded.") from error
        require(version <= FORMAT, f"The format of {path} is {version}, which needs a newer boxexp.")
        fix = "Restore it, or start a new run."
        require(fingerprint == self._fingerprint, f"The data has changed since {path} was written. {fix}")
        return checkpoint_from_format_1(checkpoint, self._module) if version == 1 else checkpoint

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)
