"""Checkpoints that a crash cannot spoil, and that are read without running anything in them."""

import io
import logging
import pickle
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.plugins import CheckpointIO

from boxexp.errors import require
from boxexp.io.writing import atomic
from boxexp.runs.files import CHECKPOINT, PREVIOUS
from boxexp.runs.folder import AnotherRun, Damaged

FORMAT = 2


class Checkpoints(CheckpointIO):
    """The checkpoint before the last is kept too, in case the last is damaged. `upgrade` is for those of format 1."""

    def __init__(self, fingerprint: str, upgrade: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self._fingerprint, self._upgrade = fingerprint, upgrade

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
        if fingerprint != self._fingerprint:
            raise AnotherRun(f"The data has changed since {path} was written. Restore it, or start a new run.")
        return self._upgrade(checkpoint) if version == 1 else checkpoint

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        return False


def latest_checkpoint(folder: Path) -> Path | None:
    """The newest that is whole. None if the run stopped before its first."""
    last, previous = folder / CHECKPOINT, folder / PREVIOUS
    if _is_whole(last):
        return last
    if _is_whole(previous):
        if last.exists():
            logging.getLogger(__name__).warning(f"{last} is cut short or damaged. Going on from the one before it.")
        return previous.replace(last)
    for path in (last, previous):
        if path.exists():
            raise Damaged(
                f"{path} is cut short or damaged. The best model so far is untouched. "
                "Restore the file, or delete it to train again from the start."
            )
    return None
