"""Reading a user's hierarchy. Each format's module fills in a `Draft`, which `finish` makes a graph."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from boxexp.data.readers.draft import Draft
from boxexp.data.readers.formats import binary_format, text_format
from boxexp.data.readers.graphml import read_graphml
from boxexp.data.readers.ncbi import read_ncbi
from boxexp.data.readers.objects import read_object
from boxexp.data.readers.obo import read_obo
from boxexp.data.readers.options import ReaderOptions
from boxexp.data.readers.rdf import read_rdf
from boxexp.data.readers.reading import Reading, finish
from boxexp.data.readers.tabular import read_table, read_text_table
from boxexp.data.tables.parquet import read_parquet
from boxexp.data.tables.text import decode, read_bytes
from boxexp.data.tables.xlsx import read_xlsx
from boxexp.errors import require

if TYPE_CHECKING:
    import networkx

__all__ = ["ReaderOptions", "Reading", "Source", "read_graph"]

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
