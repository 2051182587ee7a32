"""Reading a user's hierarchy. Each format's module fills in a `Draft`, which `finish` makes a graph."""

import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from boxexp.errors import require
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.formats import binary_format, text_format
from boxexp.hierarchy.readers.graphml import read_graphml
from boxexp.hierarchy.readers.ncbi import read_ncbi
from boxexp.hierarchy.readers.objects import read_object
from boxexp.hierarchy.readers.obo import read_obo
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.hierarchy.readers.rdf import read_rdf
from boxexp.hierarchy.readers.reading import Reading, finish
from boxexp.hierarchy.readers.tabular import read_table, read_text_table
from boxexp.io.parquet import read_parquet
from boxexp.io.text import decode, read_bytes
from boxexp.io.xlsx import read_xlsx

if TYPE_CHECKING:
    import networkx

__all__ = ["ReaderOptions", "Reading", "Source", "read_graph", "read_hierarchy"]

Source: TypeAlias = "str | os.PathLike[str] | networkx.Graph | Iterable[tuple[object, object]]"

_DEFAULTS = ReaderOptions()
_TABLE_OPTIONS = ("header", "child", "parent", "path_column", "separator")


def read_graph(source: Source, options: ReaderOptions = _DEFAULTS) -> Reading:
    """Reads a file, a networkx graph whose edges run from child to parent, or (child, parent) pairs."""
    if isinstance(source, str | os.PathLike):
        require(not re.match(r"\w\w+://", str(source)), f"{source} is an address. Download the file first.")
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on a name such as ~$book.xlsx)
        return finish(_read_file(path, options), options)
    _refuse_unused(options, "A Python object")
    return finish(read_object(source), options)


def read_hierarchy(source: Source, options: ReaderOptions) -> Graph:
    """The graph alone, with its warnings logged."""
    reading = read_graph(source, options)
    for warning in reading.warnings:
        logging.getLogger(__name__).warning(warning)
    return reading.graph


def _read_file(path: Path, options: ReaderOptions) -> Draft:
    data = read_bytes(path)
    require(data, f"{path} is empty.")
    match options.format if options.format not in (None, "paths") else binary_format(data):
        case "xlsx":
            return read_table(read_xlsx(path, data), options)
        case "parquet":
            return read_table(read_parquet(path, data), options)
    text = decode(path, data, options.encoding)
    del data
    match options.format or text_format(text):
        case "obo":
            _refuse_unused(options, f"{path} is OBO, which", "parent")
            return read_obo(text, options)
        case "rdf":
            _refuse_unused(options, f"{path} is RDF, which")
            return read_rdf(text)
        case "ncbi":
            _refuse_unused(options, f"{path} is NCBI's nodes.dmp, which")
            return read_ncbi(text)
        case "graphml":
            _refuse_unused(options, f"{path} is GraphML, which", "child", "parent")
            return read_graphml(text, options)
        case _:
            return read_text_table(text, options)


def _refuse_unused(options: ReaderOptions, subject: str, *used: str) -> None:
    for key in _TABLE_OPTIONS:
        require(
            key in used or getattr(options, key) is None,
            f"{subject} has no use for --{key.removesuffix('_column')} (data.{key}). Leave it out.",
        )
