"""The run folder, and the rule that no run writes over another."""

import csv
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from boxexp import __version__
from boxexp.errors import UserError, require
from boxexp.files import atomic, write_json
from boxexp.runs.storage import DESCRIPTION, NUMBERS

FORMAT = 1
CONFIG, HISTORY, CHECKPOINT, RESULT = "config.yaml", "metrics.csv", "last.ckpt", "result.json"

_LIBRARIES = ("torch", "pytorch-lightning", "hydra-core", "numba", "numpy")

History = list[dict[str, float]]


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Holds `folder` for one new run. A run that fails before it writes anything leaves no folder."""
    fix = "Choose another folder, or delete that one."
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise UserError(f"Another process is writing a run to {folder}. Choose another folder.") from None
    except OSError as error:
        raise UserError(f"Cannot write a run to {folder}: {error.strerror or error}.") from error
    try:
        require(not (folder / RESULT).exists(), f"{folder} holds a finished run. {fix}")
        for name in (CONFIG, HISTORY, CHECKPOINT, DESCRIPTION, NUMBERS):
            require(not (folder / name).exists(), f"{folder} already holds {name}. {fix}")
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def write_config(folder: Path, yaml: str) -> None:
    with atomic(folder / CONFIG) as scratch:
        scratch.write_text(yaml, encoding="utf-8")


def write_history(folder: Path, history: History) -> None:
    columns = list(dict.fromkeys(column for row in history for column in row))
    with atomic(folder / HISTORY) as scratch, scratch.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(history)


def read_history(folder: Path) -> History:
    path = folder / HISTORY
    require(path.is_file(), f"{folder} has no {HISTORY}: only a trained run has curves.")
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            return [{key: float(value) for key, value in row.items() if value} for row in csv.DictReader(file)]
    except (OSError, ValueError, TypeError, csv.Error) as error:
        raise UserError(f"{path} is damaged: {error}.") from error


def write_result(folder: Path, **content: Any) -> dict[str, Any]:
    """Written last: its presence marks a finished run."""
    versions = {"boxexp": __version__, "python": platform.python_version()}
    result = {"format": FORMAT, **content, "versions": versions | {name: metadata.version(name) for name in _LIBRARIES}}
    write_json(folder / RESULT, result)
    return result
