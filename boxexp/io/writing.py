"""Writing files so that a crash leaves the old one whole."""

import filecmp
import json
import logging
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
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


@contextmanager
def keeping_former(path: Path) -> Iterator[None]:
    """For a file that people edit. If the block changes it, what it held stays beside it under a free name."""
    if not path.is_file() or not path.stat().st_size:
        yield
        return
    former = next(free for number in count(1) if not (free := path.with_stem(f"{path.stem}.old{number}")).exists())
    with atomic(former) as scratch:
        shutil.copyfile(path, scratch)
    shutil.copystat(path, former)
    try:
        yield
    finally:
        if _hold_the_same(path, former):
            former.unlink()
        else:
            logging.getLogger(__name__).info(f"{path} held something else, which is kept as {former}.")


def _hold_the_same(one: Path, other: Path) -> bool:
    """A workbook also records when it was saved, which does not count."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(one) as first, zipfile.ZipFile(other) as second:
        parts = [{part.filename: part.CRC for part in book.infolist()} for book in (first, second)]
        return parts[0] | {"docProps/core.xml": 0} == parts[1] | {"docProps/core.xml": 0}
    return filecmp.cmp(one, other, shallow=False)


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
