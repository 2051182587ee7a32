"""A fixed split, in the layout of the taxonomy-completion benchmarks. docs/placement.md describes its files."""

import logging
from pathlib import Path

import numpy as np

from boxexp.errors import require
from boxexp.hierarchy.edges import Edges, distinct
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.cycles import cycle_groups
from boxexp.io.table import clean_text
from boxexp.io.text import read_text
from boxexp.tasks.placement.splits import Split, without
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy


def _rows(path: Path, width: int, what: str) -> list[tuple[int, list[str]]]:
    rows = [(number, line.split("\t", width - 1)) for number, line in read_text(path).lines() if line.strip()]
    for number, cells in rows:
        require(len(cells) == width, f"{path}, line {number}: expected {what}.")
    return [(number, [*map(clean_text, cells)]) for number, cells in rows]


def _terms_file(source: str, part: str | None) -> Path:
    folder = Path(source).expanduser() / (part or "")
    require(folder.is_dir(), f"data.split_dir: there is no folder {folder}.")
    files, below = sorted(folder.glob("*.terms")), sorted({path.parent.name for path in folder.glob("*/*.terms")})
    fix = f" Choose one with data.subtree={' or '.join(below)}." if below and not part else ""
    require(len(files) == 1, f"data.split_dir: {folder} needs one file named NAME.terms, and has {len(files)}.{fix}")
    return files[0]


def _edges(path: Path, numbers: dict[str, int]) -> Edges:
    rows = _rows(path, 2, "a parent's id, a tab and a child's id")
    for line, ids in rows:
        for one in ids:
            require(one in numbers, f"{path}, line {line}: no term has the id {one!r}.")
    edges = distinct(np.array([[numbers[child], numbers[parent]] for _, (parent, child) in rows], np.int32))
    edges = edges[edges[:, 0] != edges[:, 1]]
    if (groups := cycle_groups(Graph([*numbers], edges))) is None:
        return edges
    # Merging a cycle, as the readers do, would change the ids that the split and the predictions refer to.
    closing = (groups[edges[:, 0]] == groups[edges[:, 1]]) & (edges[:, 0] < edges[:, 1])
    logging.getLogger(__name__).info(f"Edges of {path.name} that are left out to break a cycle: {closing.sum()}.")
    return edges[~closing]


def _held_out(path: Path, count: int) -> Numbers:
    rows = _rows(path, 1, "a number")
    for line, (text,) in rows:
        fits = text.isdecimal() and len(text) < 10 and int(text) < count
        require(fits, f"{path}, line {line}: expected the number of a term, from 0 to {count - 1}.")
    return np.unique([int(text) for _, (text,) in rows])


def _first_choices(path: Path, terms: list[str], nodes: dict[str, int]) -> Numbers:
    """A parent that is no training node, such as a system's "pseudo root", is -1 and counts as wrong."""
    chosen = {
        term: rest.partition("\t")[0] for _, (term, rest) in reversed(_rows(path, 2, "a term, a tab and a parent"))
    }
    for term in terms:
        require(term in chosen, f"{path} has no line for the test term {term!r}.")
    return np.array([nodes.get(chosen[term], -1) for term in terms])


def read_whole(path: Path) -> Graph:
    """With every term, from NAME.terms and the files beside it."""
    rows, labels = _rows(path, 2, "an id, a tab and a name"), dict[str, str]()
    Taxonomy.check_size(len(rows))
    for line, (one, label) in rows:
        require(one not in labels, f"{path}, line {line}: the id {one!r} is on an earlier line too.")
        labels[one] = label
    definitions = {}
    if (described := path.with_suffix(".desc")).exists():
        texts = [text for _, (_, text) in _rows(described, 2, "a name, a tab and a definition")]
        require(len(texts) == len(rows), f"{described} needs a line for each of the {len(rows):,} in {path.name}.")
        definitions = dict(zip(labels, texts, strict=True))
    edges = _edges(path.with_suffix(".taxo"), {one: number for number, one in enumerate(labels)})
    return Graph([*labels], edges, labels=labels, definitions=definitions)


def read_benchmark(source: str, part: str | None = None) -> Split:
    """`source` is the benchmark's folder or, with `part`, the folder above it."""
    graph = read_whole(path := _terms_file(source, part))
    valid, test = (_held_out(Path(f"{path}.{name}"), len(graph)) for name in ("validation", "test"))
    require(not np.isin(valid, test).any(), f"{path}.validation and {path.name}.test share a term.")

    train, parts, scored = without(graph, valid, test)
    nodes = {train.label(node): node for node in range(len(train))}
    terms = [graph.labels[graph.names[node]] for node in scored]
    files = sorted(path.parent.glob("predictions/*.tsv"))
    return Split(train, parts[0], parts[1], train, {file.stem: _first_choices(file, terms, nodes) for file in files})
