"""Whether a table holds edges or paths."""

import re
from dataclasses import replace

from boxexp.data.readers.columns import linked_columns, only_columns, stated_columns
from boxexp.data.readers.draft import Draft
from boxexp.data.readers.edge_table import read_edge_table
from boxexp.data.readers.layout import Layout, find_layout
from boxexp.data.readers.options import ReaderOptions, flags
from boxexp.data.readers.paths import find_paths, read_paths
from boxexp.data.tables.delimited import SEPARATORS, read_delimited
from boxexp.data.tables.table import Table
from boxexp.data.tables.text import Text
from boxexp.errors import UserError


def read_text_table(text: Text, options: ReaderOptions) -> Draft:
    """Without --path, a --separator that can split columns does so; any other splits paths."""
    wants_paths = options.path_column is not None or options.format == "paths"
    if options.separator in SEPARATORS and not wants_paths:
        table = read_delimited(text, [str(options.separator)])
        return read_table(table, replace(options, separator=None))

    separators = ["\t"] if options.format == "tsv" else list(SEPARATORS)
    layout = find_layout(
        read_delimited(text, [one for one in separators if one != options.separator]), options
    )
    if layout.header is None and options.child is options.parent is None and _may_be_prose(layout, text):
        lines = find_layout(read_delimited(text, []), options)
        if options.path_column in (None, 1, "1") and (paths := find_paths(lines, options)):
            return read_paths(lines, paths)
        # Two words on every line may still be a list of names.
        is_words = layout.table.separator == " " and not all(map(layout.is_numeric, layout.filled))
        if is_words and not wants_paths and not linked_columns(layout):
            raise _one_column(layout)
    return _read_layout(layout, options)


def read_table(table: Table, options: ReaderOptions) -> Draft:
    return _read_layout(find_layout(table, options), options)


def _may_be_prose(layout: Layout, text: Text) -> bool:
    """Whether the separator may be mere punctuation, as in 'Food, Drink > Tea'."""
    separator, start = layout.table.separator, text.content[:20_000]
    has_arrows = bool(re.search(r"\s>\s", start))
    if separator == " ":
        return has_arrows or not linked_columns(layout)
    is_spaced = separator == "," and not re.search(r',[^\d \xa0]|"', start)
    return is_spaced and has_arrows and not linked_columns(layout)


def _read_layout(layout: Layout, options: ReaderOptions) -> Draft:
    wants_paths = (
        options.path_column is not None or options.format == "paths" or options.separator is not None
    )
    columns = None
    if not wants_paths and layout.width > 1:
        columns = stated_columns(layout, options)
        if columns is None and not layout.with_role("path"):
            columns = linked_columns(layout)
    if columns is None and (paths := find_paths(layout, options)):
        return read_paths(layout, paths)
    if columns is None and len(layout.filled) < 2:
        raise _one_column(layout)
    return read_edge_table(layout, columns or only_columns(layout), options)


def _one_column(layout: Layout) -> UserError:
    return UserError(
        f"{layout.table.path} has only one column, and edges need two: child and parent. "
        f"If something splits its lines into columns or paths, pass {flags(separator='TEXT')}."
    )
