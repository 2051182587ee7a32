"""A model's embeddings, as a file for other programs. Each member of a merged cycle has its own row."""

import csv
import logging
from collections import defaultdict
from pathlib import Path

import numpy as np

from boxexp.embeddings.model import GraphModel
from boxexp.errors import optional, require
from boxexp.geometries import Geometry
from boxexp.io.writing import atomic

_MAX_TEXT_BYTES = 4_000_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "'")

Texts = dict[str, list[str]]
Numbers = dict[str, np.ndarray]


def _write_npz(path: Path, texts: Texts, numbers: Numbers) -> None:
    for column in texts.values():
        size = 4 * len(column) * max(map(len, column))
        require(size <= _MAX_TEXT_BYTES, "An .npz pads names to the longest, which would take over 4 GB. Use .parquet.")
    with path.open("wb") as file:
        columns = {f"{key}s": np.array(column, str) for key, column in texts.items()}
        np.savez_compressed(file, allow_pickle=False, **columns, **numbers)


def _columns(numbers: Numbers, rows: int) -> Numbers:
    """z0, z1, ... for an array of rows. A lone number is repeated."""
    columns: Numbers = {}
    for key, array in numbers.items():
        wide = {f"{key}{k}": values for k, values in enumerate(array.reshape(rows, -1).T)} if array.ndim > 1 else {}
        columns |= wide or {key: np.broadcast_to(array, rows)}
    return columns


def _inert(text: str) -> str:
    """An apostrophe in front of what a spreadsheet would run, and of an apostrophe, so that it can be undone."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _write_tsv(path: Path, texts: Texts, numbers: Numbers) -> None:
    columns = _columns(numbers, len(texts["name"]))
    cells = [map(_inert, column) for column in texts.values()]
    cells += [map("{:.9g}".format, column) for column in columns.values()]  # nine digits keep every float32
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow([*texts, *columns])
        writer.writerows(zip(*cells, strict=True))


def _write_parquet(path: Path, texts: Texts, numbers: Numbers) -> None:
    table = optional("pyarrow", "formats").table({**texts, **_columns(numbers, len(texts["name"]))})
    optional("pyarrow.parquet", "formats").write_table(table, path)


_WRITERS = {".npz": _write_npz, ".tsv": _write_tsv, ".parquet": _write_parquet}


def export(model: GraphModel, path: Path) -> None:
    require(path.suffix.lower() in _WRITERS, f"Cannot export to {path}: its name must end in {', '.join(_WRITERS)}.")
    for defect in model.defects:
        logging.getLogger(__name__).warning(defect)
    rows = model.index.rows
    texts = {"name": list(rows)}
    if model.labels:
        texts["label"] = [model.labels.get(name, "") for name in rows]
    if model.index.codes:
        codes = defaultdict(list)
        for code, name in model.index.codes.items():
            codes[name].append(code)
        texts["code"] = ["|".join(codes[name]) for name in rows]
    geometry, arrays = model.geometry, model.arrays
    if isinstance(geometry, Geometry):  # one that is not trusted has only its arrays
        arrays = geometry.arrays(geometry.exported(model.embeddings))
    numbers = {key: array[list(rows.values())] for key, array in arrays.items()}
    numbers |= {key: np.array(value, float) for key, value in model.constants.items()}
    with atomic(path) as scratch:
        _WRITERS[path.suffix.lower()](scratch, texts, numbers)
