"""Reading a user's hierarchy. Each format's module fills in a `Draft`, which `finish` makes a graph."""

import logging
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from boxexp.errors import UserError, require
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.formats import binary_format, is_xml, text_format, xml_format
from boxexp.hierarchy.readers.graphml import read_graphml
from boxexp.hierarchy.readers.json_files import read_json
from boxexp.hierarchy.readers.ncbi import read_ncbi
from boxexp.hierarchy.readers.objects import read_object
from boxexp.hierarchy.readers.ontologies.obo import read_obo
from boxexp.hierarchy.readers.ontologies.rdf import read_rdf_xml, read_turtle
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.hierarchy.readers.reading import Reading, finish
from boxexp.hierarchy.readers.tabular import read_table, read_text_table
from boxexp.io.parquet import read_parquet
from boxexp.io.safe_xml import Xml, xml_as_saved, xml_of
from boxexp.io.text import decode, read_bytes, unpacked
from boxexp.io.xlsx import read_xlsx

if TYPE_CHECKING:
    import networkx

__all__ = ["ReaderOptions", "Reading", "Source", "read_graph", "read_hierarchy"]

Source: TypeAlias = "str | os.PathLike[str] | networkx.Graph | Iterable[tuple[object, object]]"
SizeCheck: TypeAlias = Callable[[int], None]

_DEFAULTS = ReaderOptions()


def read_graph(source: Source, options: ReaderOptions = _DEFAULTS, check_size: SizeCheck | None = None) -> Reading:
    """Reads a file, a networkx graph whose edges run from child to parent, or (child, parent) pairs.

    `check_size` is given the number of nodes, and may refuse it before any more work is done.
    """
    try:
        draft = _read_source(source, options)
        if check_size:
            check_size(len(draft.numbers))
        return finish(draft, options)
    except MemoryError:
        pass  # leaving the handler frees what was read
    name = source if isinstance(source, str | os.PathLike) else "the hierarchy"
    raise UserError(f"There is not enough memory to read {name}. Read a part of it, or use a larger machine.")


def read_hierarchy(source: Source, options: ReaderOptions, check_size: SizeCheck | None = None) -> Graph:
    """The graph alone, with its warnings logged."""
    reading = read_graph(source, options, check_size)
    for warning in reading.warnings:
        logging.getLogger(__name__).warning(warning)
    return reading.graph


def _read_source(source: Source, options: ReaderOptions) -> Draft:
    if not isinstance(source, str | os.PathLike):
        options.refuse_unused("A Python object")
        return read_object(source)
    require(not re.match(r"\w\w+://", str(source)), f"{source} is an address. Download the file first.")
    return _read_file(Path(os.path.expanduser(source)), options)  # noqa: PTH111 (Path's raises on ~$book.xlsx)


def _read_file(path: Path, options: ReaderOptions) -> Draft:
    data = unpacked(path, read_bytes(path))
    require(data, f"{path} is empty.")
    container = binary_format(data) if options.format in (None, "paths", "outline") else options.format
    if container == "xlsx":
        table = read_xlsx(path, data, options.sheet, indents=options.format == "outline")
        return read_table(table, replace(options, sheet=None))
    require(options.sheet is None, f"{path} is no workbook, so it has no use for --sheet (data.sheet). Leave it out.")
    if container == "parquet":
        return read_table(read_parquet(path, data), options)
    may_be_xml = options.format in (None, "rdf", "graphml")
    if may_be_xml and options.encoding is None and (xml := xml_as_saved(path, data)):
        return _read_xml(xml, options)
    text = decode(path, data, options.encoding)
    del data
    match "xml" if may_be_xml and is_xml(text) else options.format or text_format(text):
        case "xml" | "graphml":
            return _read_xml(xml_of(text), options)
        case "json":
            return read_json(text, options)
        case "obo":
            return read_obo(text, options)
        case "rdf":
            return read_turtle(text, options)
        case "ncbi":
            options.refuse_unused(f"{path} is NCBI's nodes.dmp, which")
            return read_ncbi(text)
        case _:
            return read_text_table(text, options)


def _read_xml(xml: Xml, options: ReaderOptions) -> Draft:
    if (options.format or xml_format(xml)) == "rdf":
        return read_rdf_xml(xml, options)
    options.refuse_unused(f"{xml.path} is GraphML, which", "child", "parent")
    return read_graphml(xml, options)
