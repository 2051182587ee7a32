"""The files in a folder or an archive, read where they are. Nothing is unpacked, so nothing can land elsewhere."""

import hashlib
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from boxexp.errors import UserError, require
from boxexp.io.text import MAX_BYTES, read_bytes

Listing = dict[str, Callable[[], bytes]]

MAX_DEPTH = 5


def files_in(folder: Path, depth: int) -> list[Path]:
    """Those at most `depth` levels down. Links to folders are followed."""
    paths = (path for level in range(1, depth + 1) for path in folder.glob("/".join("*" * level)))
    return sorted(path for path in paths if path.is_file())


def state_of(path: Path) -> str:
    """Changes whenever this file does, or one in this folder."""
    files = files_in(path, MAX_DEPTH) if path.is_dir() else [path]
    states = [(str(file), (state := file.stat()).st_size, state.st_mtime_ns) for file in files if file.exists()]
    return hashlib.sha256(ascii(states).encode()).hexdigest()[:16]


def _unpacked(path: Path, size: int, read: Callable[[], bytes]) -> bytes:
    require(size <= MAX_BYTES, f"{path} unpacks to more than {MAX_BYTES:,} bytes, which is the limit.")
    try:
        return read()
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise UserError(f"Cannot read the archive {path}: {error}.") from error


@contextmanager
def listing(path: Path, depth: int) -> Iterator[Listing | None]:
    """How to read each file, by its name within, in the order that is quickest. None for a file that is no archive."""
    require(path.exists(), f"There is no file or folder {path}.")
    try:
        if path.is_dir():
            yield {file.relative_to(path).as_posix(): partial(read_bytes, file) for file in files_in(path, depth)}
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                members = (member for member in zipped.infolist() if not member.is_dir())
                yield {m.filename: partial(_unpacked, path, m.file_size, partial(zipped.read, m)) for m in members}
        elif ".tar" in path.suffixes or path.suffix == ".tgz":
            with tarfile.open(path) as tar:
                opened = ((member, tar.extractfile(member)) for member in tar.getmembers() if member.isfile())
                yield {member.name: partial(_unpacked, path, member.size, file.read) for member, file in opened if file}
        else:
            yield None
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise UserError(f"Cannot read the archive {path}: {error}.") from error
