"""Finding the training and test files in a folder or an archive. Nothing is unpacked to disk."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from boxexp.data.tables.text import MAX_BYTES, read_bytes
from boxexp.errors import UserError, require

# In order of preference.
_STEMS = {
    "train": ["train"],
    "test": ["(dev|validation)_matched", "dev|validation", "test"],
    "mismatched": ["(dev|validation)_mismatched"],
}
_SUFFIXES = ("jsonl", "json", "parquet", "tsv", "txt", "csv", "xlsx")

Listing = dict[str, Callable[[], bytes]]


def _unpacked(path: Path, size: int, read: Callable[[], bytes]) -> bytes:
    require(size <= MAX_BYTES, f"{path} unpacks to more than {MAX_BYTES:,} bytes, which is the limit.")
    return read()


@contextmanager
def _listing(path: Path) -> Iterator[Listing | None]:
    """How to read each file, by its name within. None for a lone file of pairs."""
    if path.is_dir():
        files = (file for pattern in ("*", "*/*") for file in path.glob(pattern) if file.is_file())
        yield {file.relative_to(path).as_posix(): partial(read_bytes, file) for file in files}
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield {
                member.filename: partial(_unpacked, path, member.file_size, partial(zipped.read, member))
                for member in zipped.infolist()
            }
    elif ".tar" in path.suffixes or path.suffix == ".tgz":
        with tarfile.open(path) as tar:
            opened = ((member, tar.extractfile(member)) for member in tar.getmembers() if member.isfile())
            yield {member.name: partial(_unpacked, path, member.size, file.read) for member, file in opened if file}
    else:
        yield None


def _choose(path: Path, names: list[str], stems: list[str]) -> list[str]:
    """The file of one part, or its shards."""
    for stem in stems:
        for suffix in _SUFFIXES:
            pattern = rf"(\w[\w.]*_)?({stem})(-\d+-of-\d+)?\.{suffix}"
            if found := [name for name in names if re.fullmatch(pattern, PurePosixPath(name).name, re.IGNORECASE)]:
                wholes = sorted({re.sub(r"-\d+-of-\d+", "", name) for name in found})
                require(len(wholes) == 1, f"{path} holds {' and '.join(wholes[:2])}. Keep one, or name a subfolder.")
                return sorted(found)
    return []


def find_parts(path: Path) -> Iterator[tuple[str, Path, bytes]]:
    """("train", "test" or "mismatched"; where the file is; its bytes). A lone file is all training data."""
    require(path.exists(), f"There is no file or folder {path}.")
    try:
        with _listing(path) as listing:
            if listing is None:
                yield "train", path, read_bytes(path)
                return
            parts = {part: _choose(path, list(listing), stems) for part, stems in _STEMS.items()}
            require(
                parts["train"], f"{path} has no training file, such as train.jsonl. data.path may also name one file."
            )
            for part, names in parts.items():
                for name in names:
                    yield part, path / name, listing[name]()
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise UserError(f"Cannot read the archive {path}: {error}.") from error
