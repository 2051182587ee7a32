"""The published WordNet split (Ganea et al. 2018), from a folder of its files.

`PART_closure.tsv.vocab` has lines of `index<TAB>name`. The other files have `parent<TAB>child`, by index.
"""

import shutil
import warnings
from pathlib import Path

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.edges import Edges, distinct
from boxexp.hierarchy.graph import Graph
from boxexp.io.cache import writable_cache
from boxexp.io.download import fetch, git_blob_id
from boxexp.io.text import read_bytes, read_text
from boxexp.tasks.graph.splits import Examples, Split

PUBLISHED_URL = (
    "https://raw.githubusercontent.com/dalab/hyperbolic_cones/fbf1558e9f455b68f5a0069968341c3ce4b78390/data/maxn"
)
BLOB_IDS = {
    "mammal_closure.tsv.test": "abcb00ddc029e73ccc9612247aaf419753350b45",
    "mammal_closure.tsv.test_neg": "65b1534d742729a339b8b0b94867acf8c54984e3",
    "mammal_closure.tsv.train_0percent": "408cb2097d63bd5777df779568def859f8a01ff7",
    "mammal_closure.tsv.train_10percent": "779eee77dd3a7fdb56fd7ce0e8f9b878f1e9bc10",
    "mammal_closure.tsv.train_25percent": "6aec5b15ff791ec13043c1c3c425f608e911aaca",
    "mammal_closure.tsv.train_50percent": "0dbdaac0aa092ce9ac277a326a90fce396a44382",
    "mammal_closure.tsv.valid": "eb7f75363d88b097b1ff3405959938abf510c146",
    "mammal_closure.tsv.valid_neg": "ddcfd4057adb89b0b53e4bc9fa65a66cb705afa3",
    "mammal_closure.tsv.vocab": "b3b8636dc1719fb791df558533200ec115e7a1c2",
    "noun_closure.tsv.test": "0f2441f69f394c9401c70869dbf058b1f8bce3e4",
    "noun_closure.tsv.test_neg": "7bf0e152bc00b2ed8ab9b434647296c23a32063c",
    "noun_closure.tsv.train_0percent": "a4a6bb5ff934adb88d53ed95338b0075214e4c9b",
    "noun_closure.tsv.train_10percent": "dfdbc9fefcae4cb1ac3bef718bde765b1e81f463",
    "noun_closure.tsv.train_25percent": "78c8a521bfaa8b6875a2690292d126d3bb86b454",
    "noun_closure.tsv.train_50percent": "d91962e57d2440da2de21ffd7dc2260f81534949",
    "noun_closure.tsv.valid": "8f7aa4294fe9f9ac4c3163c67fd370704f71c424",
    "noun_closure.tsv.valid_neg": "8fc96f58175941de371642d6e6a7baa2f1ea7d8b",
    "noun_closure.tsv.vocab": "9a6c487c556d00bf59bd85764e8448b7a7b267d8",
}


def fetch_published(part: str) -> Path:
    """The folder in the cache that holds the files of `noun` or `mammal`."""
    names = [name for name in BLOB_IDS if name.startswith(f"{part}_")]
    require(names, "data.split_dir: the published files cover data.subtree=null or mammal.")
    paths = [fetch(f"{PUBLISHED_URL}/{name}", f"git:{BLOB_IDS[name]}", "data.split_dir") for name in names]
    if len({path.parent for path in paths}) > 1:  # a read-only cache has only some of them
        paths = [Path(shutil.copy(path, writable_cache())) for path in paths if path.parent != writable_cache()]
    return paths[0].parent


def _lines(path: Path) -> list[tuple[int, list[str]]]:
    return [(number, line.split()) for number, line in read_text(path).lines() if line.strip()]


def _read_names(path: Path) -> list[str]:
    lines = _lines(path)
    for index, (number, fields) in enumerate(lines):
        require(len(fields) == 2 and fields[0] == str(index), f"{path}, line {number}: expected {index} and a name.")
    return [name for _, (_, name) in lines]


def _read_edges(path: Path, nodes: int) -> Edges:
    try:
        with warnings.catch_warnings(action="ignore"):  # about an empty file, which is refused below
            edges = np.loadtxt(path, np.int32, ndmin=2, encoding="utf-8-sig")
        if edges.shape[1] == 2 and 0 <= edges.min() <= edges.max() < nodes:
            return np.ascontiguousarray(edges[:, ::-1])
    except (ValueError, OSError):
        pass
    lines = _lines(path)  # the slow way, which knows other encodings and can name the line
    for number, fields in lines:
        fits = len(fields) == 2 and all(field.isdecimal() and int(field) < nodes for field in fields)
        require(fits, f"{path}, line {number}: expected two node numbers below {nodes}.")
    return np.array([fields[::-1] for _, fields in lines]).astype(np.int32)


def read_split(source: str, subtree: str | None, closure_percent: float) -> Split:
    """`source` is a folder, or "published" to download the files."""
    part = (subtree or "noun").removesuffix(".n.01")
    folder = fetch_published(part) if source == "published" else Path(source).expanduser()
    require(folder.is_dir(), f"data.split_dir: there is no folder {folder}.")
    stem, unlike = f"{part}_closure.tsv", []

    def file(suffix: str) -> Path:
        if not (path := folder / f"{stem}.{suffix}").is_file():
            raise UserError(
                f"data.split_dir: {folder} has no {path.name}. The published files cover "
                "data.subtree=null or mammal, and data.closure_percent=0, 10, 25 or 50."
            )
        if git_blob_id(read_bytes(path).replace(b"\r\n", b"\n")) != BLOB_IDS.get(path.name):
            unlike.append(suffix)
        return path

    def edges(suffix: str) -> Edges:
        return _read_edges(file(suffix), len(names))

    names = _read_names(file("vocab"))
    train = edges(f"train_{closure_percent:g}percent")
    valid, test = (Examples(edges(part), edges(f"{part}_neg")) for part in ("valid", "test"))
    graph = Graph(names, distinct(edges("train_0percent")))
    caveat = f"Not the published file: {', '.join(dict.fromkeys(unlike))}." if unlike else None
    origin, is_users = (
        "read from data.split_dir" if unlike else "as published",
        not all("train" in name for name in unlike),
    )
    return Split(graph, train, valid, test, origin, own_data=is_users, caveat=caveat)
