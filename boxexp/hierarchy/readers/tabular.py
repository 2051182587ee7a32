"""Whether a table holds edges or paths."""

import re
from dataclasses import replace

from boxexp.errors import UserError
from boxexp.hierarchy.readers.columns import linked_columns, only_columns, stated_columns
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.edge_table import read_edge_table
from boxexp.hierarchy.readers.layout import Layout, find_layout
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.paths import find_paths, read_paths
from boxexp.io.delimited import SEPARATORS, read_delimited
from boxexp.io.table import Table
from boxexp.io.text import Text

_START = 20_000  # characters looked at


def read_text_table(text: Text, options: ReaderOptions) -> Draft:
    """Without --path, a --separator that can split columns does so; any other splits paths."""
    wants_paths = options.path_column is not None or options.format == "paths"
    if options.separator in SEPARATORS and not wants_paths:
        table = read_delimited(text, [str(options.separator)])
        return read_table(table, replace(options, separator=None))

    has_arrows = bool(re.search(r"\s>\s", text.content[:_START]))
    taken = {options.separator, " " if has_arrows else None}
    separators = [one for one in (["\t"] if options.format == "tsv" else SEPARATORS) if one not in taken]
    layout = find_layout(read_delimited(text, separators), options)

    # The separator may be mere punctuation, as in 'Food, Drink > Tea' or 'grey wolf'.
    is_words = layout.table.separator == " " and not all(map(layout.is_numeric, layout.filled))
    is_prose = layout.table.separator == "," and not re.search(r',[^\d \xa0]|"', text.content[:_START])
    is_unguided = layout.header is None and options.child is options.parent is None
    if is_unguided and (is_words or (is_prose and has_arrows)) and not linked_columns(layout):
        lines = find_layout(read_delimited(text, []), options)
        if options.path_column in (None, 1, "1") and (paths := find_paths(lines, options)):
            return read_paths(lines, paths)
        if is_words and not wants_paths:
            raise _one_column(layout)
    return _read_layout(layout, options)


def read_table(table: Table, options: ReaderOptions) -> Draft:
    return _read_layout(find_layout(table, options), options)


def _read_layout(layout: Layout, options: ReaderOptions) -> Draft:
    wants_paths = options.path_column is not None or options.format == "paths" or options.separator is not None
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
