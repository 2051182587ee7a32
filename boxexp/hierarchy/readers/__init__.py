"""Reading a user's hierarchy. Each format's module fills in a `Draft`, which `finish` makes a graph."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from boxexp.errors import UserError, require
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.draft import Draft, Origin
from boxexp.hierarchy.readers.formats import is_functional_owl, is_xml, text_format, xml_format
from boxexp.hierarchy.readers.json_files import read_json
from boxexp.hierarchy.readers.ncbi import read_ncbi
from boxexp.hierarchy.readers.nested_xml import read_nested_xml
from boxexp.hierarchy.readers.networkx_graphs import read_graphml
from boxexp.hierarchy.readers.objects import read_object
from boxexp.hierarchy.readers.ontologies.obo import read_obo
from boxexp.hierarchy.readers.ontologies.rdf import read_functional, read_rdf_xml, read_turtle
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.reading import Reading, finish
from boxexp.hierarchy.readers.tabular import names_a_layout, read_table, read_text_table
from boxexp.io.parquet import read_parquet
from boxexp.io.safe_xml import Xml, xml_as_saved, xml_of
from boxexp.io.table_files import binary_format, choose_sheet
from boxexp.io.text import decode, read_bytes, unpacked
from boxexp.io.xlsx import read_sheets

if TYPE_CHECKING:
    import networkx

__all__ = ["ReaderOptions", "Reading", "Source", "read_graph", "read_hierarchy", "read_whole_file"]

Source: TypeAlias = "str | os.PathLike[str] | networkx.Graph | Mapping | Iterable[tuple[object, object]]"
SizeCheck: TypeAlias = Callable[[int], None]

_DEFAULTS = ReaderOptions()


def read_graph(source: Source, options: ReaderOptions = _DEFAULTS, check_size: SizeCheck | None = None) -> Reading:
    """Reads a file, a networkx graph whose edges run from child to parent, a dict, or (child, parent) pairs.

    `check_size` is given the number of nodes, and may refuse it before any more work is done.
    """
    try:
        draft = _read_source(source, options)
        draft.origin = Origin()  # which frees the file's text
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


def read_whole_file(path: Path, options: ReaderOptions, data: bytes | None = None) -> Reading:
    """With its `origin`, for a command that writes. `data` stands in for what the file holds."""
    return finish(_read_file(path, options, data), options)


def _read_source(source: Source, options: ReaderOptions) -> Draft:
    if not isinstance(source, str | os.PathLike):
        return read_object(source, options)
    require(not re.match(r"\w\w+://", str(source)), f"{source} is an address. Download the file first.")
    return _read_file(Path(os.path.expanduser(source)), options)  # noqa: PTH111 (Path's raises on ~$book.xlsx)


def _read_file(path: Path, options: ReaderOptions, data: bytes | None = None) -> Draft:
    data = unpacked(path, read_bytes(path)) if data is None else data
    require(data, f"{path} is empty.")
    container = binary_format(data) if options.format in (None, "paths", "outline") else options.format
    if container == "xlsx":
        sheets = read_sheets(path, data, options.sheet, indents=options.format == "outline")
        table = choose_sheet(sheets, lambda sheet: names_a_layout(sheet, options), f"Pass {flags(sheet='NAME')}.")
        return read_table(table, replace(options, sheet=None))
    require(options.sheet is None, f"{path} is no workbook, so it has no use for --sheet (data.sheet). Leave it out.")
    if container == "parquet":
        return read_table(read_parquet(path, data), options)
    may_be_xml = options.format in (None, "rdf", "graphml", "xml")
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
            return read_functional(text, options) if is_functional_owl(text) else read_turtle(text, options)
        case "ncbi":
            options.refuse_unused(f"{path} is NCBI's nodes.dmp, which")
            return read_ncbi(text)
        case _:
            return read_text_table(text, options)


def _read_xml(xml: Xml, options: ReaderOptions) -> Draft:
    readers = {"rdf": read_rdf_xml, "graphml": read_graphml, "xml": read_nested_xml}
    return readers[options.format or xml_format(xml)](xml, options)
