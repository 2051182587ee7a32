"""The user's cache of downloads and decoded images, which several users may share."""

import atexit
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs
from filelock import FileLock


def cache_folder() -> Path:
    return Path(os.environ.get("BOXEXP_CACHE") or platformdirs.user_cache_dir("boxexp"))


def writable_cache() -> Path:
    """The cache or, where that is read-only, a folder that lasts as long as this process."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError as error:
        return _stand_in(cache_folder(), error.strerror)
    return cache_folder()


@cache
def _stand_in(folder: Path, cause: str) -> Path:
    logging.getLogger(__name__).warning(
        f"Cannot write to the cache {folder} ({cause}), so no data is kept for the next run. "
        "To keep it, name a folder in BOXEXP_CACHE."
    )
    atexit.register(shutil.rmtree, temporary := tempfile.mkdtemp(prefix="boxexp-"), ignore_errors=True)
    return Path(temporary)


@contextmanager
def making(path: Path) -> Iterator[None]:
    """Waits for any other process that is making this file, whoever's it is."""
    with FileLock(path.with_name(f".{path.name}.lock"), mode=0o666):
        yield
