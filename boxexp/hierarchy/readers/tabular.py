"""Which layout a table has. `_by_flags` and then `_by_guess` try the manual's rules in order."""

import re
from dataclasses import replace
from itertools import combinations

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.columns import EdgeColumns, is_well_linked, linked_columns, only_columns, stated_columns
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.frame import Frame, is_number
from boxexp.hierarchy.readers.guesses import check_guess
from boxexp.hierarchy.readers.header import find_frame, named_columns
from boxexp.hierarchy.readers.layouts import indented
from boxexp.hierarchy.readers.layouts.edge_table import read_edge_table
from boxexp.hierarchy.readers.layouts.level_table import read_levels
from boxexp.hierarchy.readers.layouts.paths import PathColumn, are_lineages, find_paths, read_paths
from boxexp.hierarchy.readers.layouts.prefix_codes import read_codes
from boxexp.hierarchy.readers.layouts.triples import directed_by_relation, select_triples
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import level_columns
from boxexp.io.delimited import SEPARATORS, read_delimited
from boxexp.io.table import Table
from boxexp.io.text import Text

_START = 20_000  # characters looked at
_FOR_TABLES = ("header", "label", "definition", "synonyms")
_FOR_EDGES = ("child", "parent", "relation", "no_parent", "parent_separator")


def read_text_table(text: Text, options: ReaderOptions) -> Draft:
    """Without --path, a --separator that can split columns does so; any other splits paths."""
    if options.separator in SEPARATORS and options.path_column is None and options.format != "paths":
        return read_table(read_delimited(text, [str(options.separator)]), replace(options, separator=None))
    is_free = replace(options, encoding=None, cycles="error") == ReaderOptions()
    if options.format == "outline" or (is_free and indented.is_bulleted(text)):
        return _text_outline(text, options)

    has_arrows = bool(re.search(r"\s>\s", text.content[:_START]))
    taken = {options.separator, " " if has_arrows else None}
    separators = [one for one in (["\t"] if options.format == "tsv" else SEPARATORS) if one not in taken]
    frame = find_frame(read_delimited(text, separators), options)
    if frame.header is None and not any(getattr(options, key) for key in ("levels", "code", *_FOR_EDGES)):
        # The separator may be mere punctuation, as in 'Food, Drink > Tea', 'grey wolf' or a lineage.
        is_words = frame.table.separator == " " and not all(map(frame.is_numeric, frame.filled))
        is_prose = frame.table.separator == "," and not re.search(r',[^\d \xa0]|"', text.content[:_START])
        if draft := _as_lineages(text, frame, separators, options):
            return draft
        if is_words or (is_prose and has_arrows) or frame.table.separator is None:
            if (is_unlinked := not linked_columns(frame)) and options.path_column in (None, 1, "1"):
                lines = find_frame(read_delimited(text, []), options)
                if paths := find_paths(lines, options):
                    return _paths(lines, paths, options)
            if is_free and not has_arrows and indented.is_indented(text):
                return indented.read_text_outline(text)
            if is_words and is_unlinked and not options.wants_paths:
                raise _one_column(frame)
    return _by_flags(frame, options) or _by_guess(frame, options)


def names_a_layout(table: Table, options: ReaderOptions) -> bool:
    """Whether its header has the columns that the flags name, or else those of a hierarchy."""
    try:
        frame = find_frame(table, options)
    except UserError:
        return False
    is_named = frame.header and named_columns(options)
    return bool(is_named or level_columns(frame.titles) or frame.with_role("parent") or frame.with_role("path"))


def read_table(table: Table, options: ReaderOptions) -> Draft:
    frame = find_frame(table, options)
    return _by_flags(frame, options) or _by_guess(frame, options)


def _by_flags(frame: Frame, options: ReaderOptions) -> Draft | None:
    path = frame.table.path
    if options.format == "outline":
        options.refuse_unused(f"{path} is read as an outline, which", "header")
        return indented.read_table_outline(frame)
    if options.levels is not None and options.code is None:
        options.refuse_unused(f"{path} is read by --levels, which", "levels", "no_parent", *_FOR_TABLES)
        return read_levels(frame, [frame.find(level) for level in options.levels], options)
    if options.code is not None:
        options.refuse_unused(f"{path} is read by --code, which", "code", "levels", *_FOR_TABLES)
        require(
            all(map(is_number, options.levels or ())),
            "Beside --code, --levels (data.levels) takes the digits in each level of a padded code, such as 2,2,2.",
        )
        return read_codes(frame, frame.find(options.code), options)
    if options.wants_paths and (paths := find_paths(frame, options)):
        return _paths(frame, paths, options)
    if options.relation is not None:
        return read_edge_table(*select_triples(frame, options), options)
    if (options.child or options.parent) and frame.width > 1 and (ends := stated_columns(frame, options)):
        return read_edge_table(frame, ends, options)
    return None


def _by_guess(frame: Frame, options: ReaderOptions) -> Draft:
    levels = level_columns(frame.titles)
    # 'Subclass' and 'Subcategory' name a child, unless they are among the levels.
    roles = {title.role for column, title in enumerate(frame.meanings) if column not in levels}
    if levels and not (roles & {"child", "parent"} or roles >= {"first", "second"}):
        options.refuse_unused(f"{frame.table.path} has a column for each level, and", "no_parent", *_FOR_TABLES)
        return read_levels(frame, levels, options)
    if frame.width > 1 and (ends := stated_columns(frame, options)):
        return _edges(frame, ends, options)
    if frame.header is None and indented.is_staircase(frame):
        options.refuse_unused(f"{frame.table.path} is an outline, which", "header")
        return indented.read_table_outline(frame)
    if not frame.with_role("path") and (ends := linked_columns(frame)):
        return _edges(frame, ends, options)
    if paths := find_paths(frame, options):
        return _paths(frame, paths, options)
    if len(frame.filled) < 2:
        raise _one_column(frame)
    return _edges(frame, only_columns(frame), options)


def _edges(frame: Frame, ends: EdgeColumns, options: ReaderOptions) -> Draft:
    draft = read_edge_table(frame, directed_by_relation(frame, ends), options)
    if ends.stated_by is None and not options.undirected:
        check_guess(draft, frame, flags(child=ends.child + 1, parent=ends.parent + 1), ends)
    return draft


def _paths(frame: Frame, paths: PathColumn, options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{frame.table.path} is a path list, which", "path_column", "separator", *_FOR_TABLES)
    draft = read_paths(frame, paths, options)
    if not options.wants_paths:
        check_guess(draft, frame, flags(path_column=paths.column + 1))
    return draft


def _as_lineages(text: Text, frame: Frame, separators: list[str], options: ReaderOptions) -> Draft | None:
    """Where semicolons or bars seemed to split columns, but split the steps of a path."""
    separator = frame.table.separator
    if separator not in (";", "|") or frame.width < 3:
        return None
    whole = find_frame(read_delimited(text, [one for one in separators if one not in (separator, " ")]), options)
    for column in whole.filled:
        if are_lineages([tuple(filter(None, cell.split(separator))) for cell in whole.columns[column]]):
            paths = find_paths(whole, replace(options, path_column=options.path_column or column + 1))
            pairs = combinations(frame.filled[:5], 2)
            is_edges = any(is_well_linked(frame, EdgeColumns(*pair, None)) for pair in pairs)
            return _paths(whole, paths, options) if paths and not is_edges else None
    return None


def _text_outline(text: Text, options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is read as an outline, which", "header")
    if re.search(r"^[,;]+[^,;\n]", text.content[:_START], re.MULTILINE):  # indented by empty cells
        return read_table(read_delimited(text, ";,"), replace(options, format="outline"))
    if options.header:
        text = replace(text, content=re.sub(r"\S.*", "", text.content, count=1))
    return indented.read_text_outline(text)


def _one_column(frame: Frame) -> UserError:
    return UserError(
        f"{frame.table.path} has only one column, and edges need two: child and parent. "
        f"If something splits its lines into columns or paths, pass {flags(separator='TEXT')}. "
        f"For an indented list, pass {flags(format='outline')}, and for codes that nest, {flags(code=1)}."
    )
