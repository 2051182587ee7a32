"""Files of features: ARFF with a hierarchical class, as Clus writes it, and tables with a header."""

import csv
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, read_hierarchy
from boxexp.hierarchy.readers.draft import some
from boxexp.io.delimited import read_delimited
from boxexp.io.table import LIST, Row
from boxexp.io.table_files import binary_table, log_warnings, plain_title
from boxexp.io.text import Text, decode, read_bytes, unpacked
from boxexp.tasks.classification.features import Feature, as_numbers, columns_of, width_of
from boxexp.tasks.classification.taxonomy import Items, Labels

# Every item has these, so the benchmarks leave them out of the loss and the metric (Vens et al. 2008).
LEFT_OUT = frozenset(["root", "GO0003674", "GO0005575", "GO0008150"])

_LABEL_TITLES = "label", "labels", "class"
_TOP = 10  # rows among which a header is looked for
_ARFF = re.compile(r"(?:\s*%.*\n)*\s*@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)


def _is_id(title: str) -> bool:
    return title in ("", "#") or plain_title(title) in ("id", "item", "name")


class FeatureFile(NamedTuple):
    path: Path
    titles: list[str]
    rows: list[Row]  # with a cell for each title
    declared: dict[str, Feature] | None = None  # by an ARFF file
    hierarchy: list[str] | None = None  # its paths, or its edges as parent/child
    label_column: int | None = None

    @property
    def id_column(self) -> int | None:
        """An ARFF file's is an attribute of the type string."""
        if self.declared is not None:
            columns = (at for at, title in enumerate(self.titles) if title not in self.declared)
            return next((at for at in columns if at != self.label_column), None)
        return next((at for at, title in enumerate(self.titles) if _is_id(title)), None)

    def features(self) -> list[Feature]:
        if self.declared is not None:
            return list(self.declared.values())
        columns = [
            (title, [row.cells[at] for row in self.rows])
            for at, title in enumerate(self.titles)
            if at != self.label_column and not _is_id(title)
        ]
        require(columns, f"{self.path} has no column of features.")
        return [Feature.inferred(title, cells, self.path) for title, cells in columns]

    def numbers(self, features: Sequence[Feature]) -> np.ndarray:
        chosen = columns_of(features, self.titles, self.path)
        return as_numbers(features, [Row(line, [cells[at] for at in chosen]) for line, cells in self.rows], self.path)

    def widened(self, features: Sequence[Feature]) -> list[Feature]:
        """With the categories that are new in this file."""
        if self.declared:  # what its own header lacks is a slip
            self.numbers([feature for feature in self.declared.values() if feature.categories])
        columns = zip(features, columns_of(features, self.titles, self.path), strict=True)
        return [feature.including(row.cells[at] for row in self.rows) for feature, at in columns]

    def test_numbers(self, features: Sequence[Feature]) -> np.ndarray:
        """A test must not shape the model, so a category that only it has gets no column, and is none of the others."""
        widened, is_known = self.widened(features), list[bool]()
        for feature, wide in zip(features, widened, strict=True):
            new = wide.categories[len(feature.categories) :]
            is_known += [True] * width_of([feature]) + [False] * len(new)
            if new:
                fact = f"{feature.name} has categories that only the test has: {some(new)}"
                logging.getLogger(__name__).warning(f"{self.path}: {fact}. They count as none of the known ones.")
        return self.numbers(widened).compress(is_known, 1)

    def given_labels(self) -> list[list[str]]:
        """An item's labels are joined by @, or are a list in Parquet."""
        if self.label_column is None:
            raise UserError(f"{self.path} has no labels. It needs a column named label, or a hierarchical attribute.")
        given = []
        for line, cells in self.rows:
            names = [name.strip() for name in cells[self.label_column].replace(LIST, "@").split("@")]
            require(not {"", "?"} & {*names}, f"{self.path}, line {line}: the label is missing.")
            given.append(names)
        return given

    def items(self, numbers: np.ndarray, labels: Labels) -> Items:
        """Rows with the same id and features are one item, which has the labels of all."""
        id_column, left_out = self.id_column, {name for name in LEFT_OUT if not labels.names.has(name)}
        kept = [[name for name in names if name not in left_out] for names in self.given_labels()]
        rows = [*zip(self.rows, kept, strict=True)]
        nodes = labels.find_all(self.path, ((row.line, name) for row, names in rows for name in names))
        given: dict[object, tuple[int, list[int]]] = {}
        for at, ((_, cells), names) in enumerate(rows):
            key = at if id_column is None else (cells[id_column] or at, numbers[at].tobytes())
            given.setdefault(key, (at, []))[1].extend(nodes[name] for name in names)
        firsts, of_each = zip(*given.values(), strict=True)
        return Items(numbers[list(firsts)], labels.narrowest(of_each))


def read_features(file: str | Path) -> FeatureFile:
    """- is standard input."""
    path = Path("/dev/stdin" if file == "-" else file)
    data = unpacked(path, read_bytes(path))
    table = binary_table(path, data, lambda sheet: False)
    if table is None:
        text = decode(path, data)
        if _ARFF.match(text.content):
            return _checked(_read_arff(text))
        table = read_delimited(text, "\t;|,", comments=False)
    log_warnings(table)
    header, *rows = _from_header([*table.rows()] or [Row(1, [])])
    titles = header.cells
    table.refuse_faults(range(len(titles)), header.line + 1)
    if not table.separator:  # a workbook leaves out the empty cells at a row's end
        rows = [Row(line, cells + [""] * (len(titles) - len(cells))) for line, cells in rows]
    labelled = [at for at, title in enumerate(titles) if plain_title(title) in _LABEL_TITLES]
    require(len(labelled) < 2, f"{path} has several columns of labels: {some([titles[at] for at in labelled])}.")
    return _checked(FeatureFile(path, titles, rows, label_column=next(iter(labelled), None)))


def _from_header(rows: list[Row]) -> list[Row]:
    """A title may stand above it. It is the row that names the labels, or else the first that is mostly filled."""
    top = rows[:_TOP]
    filled = [sum(map(bool, row.cells)) for row in top]
    wide = [at for at, count in enumerate(filled) if 2 * count > max(filled)] or [0]
    named = [at for at in wide[:2] if {*map(plain_title, top[at].cells)} & {*_LABEL_TITLES}]
    return rows[(named or wide)[0] :]


def _checked(file: FeatureFile) -> FeatureFile:
    require(file.rows, f"{file.path} has a header and no items.")
    named = [*filter(None, file.titles)]
    require(len(set(named)) == len(named), f"{file.path}: two columns have the same title.")
    for line, cells in file.rows:
        counts = f"the header has {len(file.titles):,} columns, and this row has {len(cells):,}"
        require(len(cells) == len(file.titles), f"{file.path}, line {line}: {counts}.")
    return file


def _cells(line: str) -> list[str]:
    quote = "'" if "'" in line else '"'
    cells = next(csv.reader([line], quotechar=quote, skipinitialspace=True)) if quote in line else line.split(",")
    return [cell.strip() for cell in cells]


def _read_arff(text: Text) -> FeatureFile:
    """scipy's reader refuses a hierarchical attribute."""
    titles, declared = list[str](), dict[str, Feature]()
    hierarchy = label_column = rows = None
    for number, line in text.lines():
        line, where = line.strip(), f"{text.path}, line {number}"
        if not line or line.startswith("%"):
            continue
        if rows is not None:
            require(not line.startswith("{"), f"{where}: sparse ARFF is not read. Save it with every value.")
            rows.append(Row(number, _cells(line)))
        elif line.lower().startswith("@data"):
            rows = list[Row]()
        elif attribute := _ATTRIBUTE.fullmatch(line):
            name, kind = attribute[1].strip("'\""), attribute[2]
            if kind.lower().startswith("hierarchical"):
                hierarchy, label_column = _cells(kind[len("hierarchical") :]), len(titles)
            elif kind.startswith("{"):
                declared[name] = Feature(name, list(dict.fromkeys(_cells(kind.strip("{}")))))
            elif kind.lower() in ("numeric", "real", "integer"):
                declared[name] = Feature(name)
            else:
                require(kind.lower() in ("string", "key"), f"{where}: an attribute of type {kind[:40]!r} is not read.")
            titles.append(name)
    return FeatureFile(text.path, titles, rows or [], declared, hierarchy, label_column)


def hierarchy_of(files: Sequence[FeatureFile]) -> Graph:
    """That which the first declares, or else that of labels that are paths, as in a/b/c or a > b > c."""
    declared, given = files[0].hierarchy, [name for file in files for names in file.given_labels() for name in names]
    is_dag = declared and all(entry.count("/") == 1 for entry in declared) and not any("/" in name for name in given)
    if declared and is_dag:
        graph = read_hierarchy([tuple(entry.split("/")[::-1]) for entry in declared], ReaderOptions())
        return graph.subgraph(np.flatnonzero([name not in LEFT_OUT for name in graph.names]))
    mark = " > " if any(" > " in name for name in declared or given) else "/"
    steps = [name.split(mark) for name in dict.fromkeys(declared or sorted(given))]
    names = list(dict.fromkeys(mark.join(path[: end + 1]) for path in steps for end in range(len(path))))
    numbers = {name: number for number, name in enumerate(names)}
    edges = [(numbers[name], numbers[name.rpartition(mark)[0]]) for name in names if mark in name]
    return Graph(names, np.array(edges, np.int32).reshape(-1, 2))


def files_in(folder: Path) -> dict[str, Path]:
    """By part: train, val and test. The last word of a file's name says which it is."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        name = re.fullmatch(r"[^.].*\.arff(\.\w+)?", path.name.lower()) and path.name.lower().partition(".arff")[0]
        if name and (part := re.match("train|val|test", re.split(r"[._ -]", name)[-1])):
            require(part[0] not in files, f"{folder} has two {part[0]} files. Give each set a folder of its own.")
            files[part[0]] = path
    require("train" in files, f"{folder} has no training file, whose name ends in train.arff.")
    return files
