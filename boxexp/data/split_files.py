"""The published WordNet split (Ganea et al. 2018), from a folder of its files.

`PART_closure.tsv.vocab` has lines of `index<TAB>name`. The other files have `parent<TAB>child`, by index.
"""

import warnings
from pathlib import Path

import numpy as np

from boxexp.data.edges import Edges, distinct
from boxexp.data.graph import Graph
from boxexp.data.splits import Examples, Split
from boxexp.data.tables.text import read_text
from boxexp.errors import UserError, require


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


def read_split(folder: Path, subtree: str | None, closure_percent: float) -> Split:
    require(folder.is_dir(), f"data.split_dir: there is no folder {folder}.")
    stem = f"{(subtree or 'noun').removesuffix('.n.01')}_closure.tsv"

    def file(suffix: str) -> Path:
        if not (path := folder / f"{stem}.{suffix}").is_file():
            raise UserError(
                f"data.split_dir: {folder} has no {path.name}. The published files cover "
                "data.subtree=null or mammal, and data.closure_percent=0, 10, 25 or 50."
            )
        return path

    def edges(suffix: str) -> Edges:
        return _read_edges(file(suffix), len(names))

    names = _read_names(file("vocab"))
    train = edges(f"train_{closure_percent:g}percent")
    valid, test = (Examples(edges(part), edges(f"{part}_neg")) for part in ("valid", "test"))
    return Split(Graph(names, distinct(edges("train_0percent"))), train, valid, test, "read from data.split_dir")
