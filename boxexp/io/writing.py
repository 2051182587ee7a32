"""Writing files so that a crash leaves the old one whole."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from boxexp.errors import MachineError


@contextmanager
def atomic(path: Path, old: Path | None = None) -> Iterator[Path]:
    """Yields a scratch path to write, which replaces `path` if the block succeeds. What was there moves to `old`."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if old and path.exists():
            path.replace(old)
        scratch.replace(path)
    except OSError as error:
        raise MachineError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if scratch.is_file():
            scratch.unlink()


def write_json(path: Path, content: Any, indent: int | None = 2) -> None:
    write_text(path, json.dumps(content, indent=indent, allow_nan=False) + "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, data: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(data)


def remove_scratch(folder: Path, name: str = "*") -> None:
    """Clears away what `atomic` was writing when its process was killed."""
    for path in folder.glob(f".{name}.[0-9]*.tmp"):
        path.unlink()
