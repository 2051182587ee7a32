"""The files of a run, and the one check of what boxexp may write over.

It never replaces an input, a run's own file, or a file that it did not write and that the user did not name.
"""

import hashlib
import itertools
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from boxexp.errors import MachineError, require
from boxexp.io.writing import write_json

CONFIG, HISTORY, RESULT, EPISODES = "config.yaml", "metrics.csv", "result.json", "episodes.json"
CHECKPOINT, PREVIOUS = "last.ckpt", "previous.ckpt"
DESCRIPTION, ARRAYS = "model.json", "model.safetensors"
JOB = "job.json"
RUN_FILES = (RESULT, CONFIG, HISTORY, CHECKPOINT, PREVIOUS, DESCRIPTION, ARRAYS, EPISODES, "figure3.png", "norms.png")

_LEDGER, _LEDGER_FORMAT = ".written.json", 1  # the checksum of each file that boxexp named and wrote in a folder
_BEING_WRITTEN = "*"

_running: ContextVar[Path | None] = ContextVar("running", default=None)


@contextmanager
def running_in(folder: Path) -> Iterator[None]:
    """The run in that folder may replace its own files for the length of the block."""
    token = _running.set(folder)
    try:
        yield
    finally:
        _running.reset(token)


def is_running_in(folder: Path) -> bool:
    running = _running.get()
    return running is not None and _is_same(running, folder)


def sha256_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.old{number}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _is_same(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _is_run(folder: Path) -> bool:
    """A user's own project may have a config.yaml, but it has none of these beside it."""
    return (folder / CONFIG).is_file() and any((folder / name).is_file() for name in (DESCRIPTION, CHECKPOINT, RESULT))


def require_replaceable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """For a file that the user named. An input may be a folder."""
    for place in (path, path.resolve()):
        is_runs = place.name in (*RUN_FILES, JOB) and _is_run(place.parent)
        require(not is_runs, f"{path} belongs to the run in {place.parent}. Write somewhere else.")
    for source in inputs if path.is_file() else ():
        is_input = any(_is_same(place, source) for place in (path, *path.resolve().parents))
        require(not is_input, f"{path} is an input of this command or its run ({source}). Choose another name.")


def require_absent(path: Path) -> None:
    """For a file that the user did not name, and that boxexp does not know for its own."""
    fix = "Move it, or write somewhere else."
    require(not path.exists(), f"{path} was not written by boxexp, or has been edited since. {fix}")


def _read_ledger(folder: Path) -> tuple[dict[str, str], bool]:
    """The checksums, and whether release 0.2 or an earlier one wrote there, which kept no ledger."""
    with suppress(OSError, ValueError, LookupError, TypeError):  # without one, no file counts as boxexp's
        ledger = json.loads((folder / _LEDGER).read_bytes())
        return dict(ledger["files"]), ledger["older_files"]
    configs = itertools.chain(*map(folder.glob, (CONFIG, f"[0-9]*/{CONFIG}", f"runs/*/seed-*/{CONFIG}")))
    return {}, any(path.read_bytes().startswith((b"# format: 1\n", b"# format: 2\n")) for path in configs)


@contextmanager
def own_files(folder: Path, names: Collection[str]) -> Iterator[None]:
    """For a block that writes files whose names boxexp chose. It notes them, so that they can be replaced later."""
    known, has_older_files = _read_ledger(folder)
    for name in names:
        path = folder / name
        require_replaceable(path)
        if has_older_files and name not in known and path.is_file():  # whose it is cannot be told, so it is kept
            set_aside(path)
        if not path.is_file() or known.get(name) not in (_BEING_WRITTEN, sha256_of(path)):
            require_absent(path)

    def note(checksums: dict[str, str | None]) -> None:
        files = {name: checksum for name, checksum in (_read_ledger(folder)[0] | checksums).items() if checksum}
        with suppress(MachineError):  # on a full disk, the files that matter report it
            if files or has_older_files:
                write_json(folder / _LEDGER, {"format": _LEDGER_FORMAT, "files": files, "older_files": has_older_files})
            else:
                (folder / _LEDGER).unlink(missing_ok=True)

    note(dict.fromkeys(names, _BEING_WRITTEN))
    try:
        yield
    finally:
        note({name: sha256_of(folder / name) for name in names})


def reserve(folder: Path, names: Collection[str]) -> None:
    """Refuses now what `own_files` would refuse after hours of training."""
    with own_files(folder, names):
        pass
