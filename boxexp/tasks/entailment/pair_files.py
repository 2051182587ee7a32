"""Finding the training and test files in a folder or an archive."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path, PurePosixPath

from boxexp.errors import require
from boxexp.io.archives import listing
from boxexp.io.text import SUFFIXES, read_bytes

# In order of preference.
_STEMS = {
    "train": ["train"],
    "test": ["(dev|validation)_matched", "dev|validation", "test"],
    "mismatched": ["(dev|validation)_mismatched"],
}
_SUFFIXES = ("jsonl", "json", "parquet", "tsv", "txt", "csv", "xlsx")


def _choose(path: Path, names: list[str], stems: list[str]) -> list[str]:
    """The file of one part, or its shards."""
    for stem, packing, suffix in product(stems, ("", *SUFFIXES), _SUFFIXES):
        pattern = rf"(\w[\w.]*_)?({stem})(-\d+-of-\d+)?\.{suffix}{re.escape(packing)}"
        if matches := [name for name in names if re.fullmatch(pattern, PurePosixPath(name).name, re.IGNORECASE)]:
            wholes = sorted({re.sub(r"-\d+-of-\d+", "", name) for name in matches})
            require(len(wholes) == 1, f"{path} holds {' and '.join(wholes[:2])}. Keep one, or name a subfolder.")
            return sorted(matches)
    return []


def find_parts(path: Path) -> Iterator[tuple[str, Path, bytes]]:
    """("train", "test" or "mismatched"; where the file is; its bytes). A lone file is all training data."""
    with listing(path, depth=2) as files:
        if files is None:
            yield "train", path, read_bytes(path)
            return
        parts = {part: _choose(path, list(files), stems) for part, stems in _STEMS.items()}
        require(parts["train"], f"{path} has no training file, such as train.jsonl. data.path may also name one file.")
        for part, names in parts.items():
            for name in names:
                yield part, path / name, files[name]()
