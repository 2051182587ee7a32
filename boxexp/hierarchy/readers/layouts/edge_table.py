"""A table with an edge in each row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, islice, takewhile

import numpy as np

from boxexp.errors import UserError
from boxexp.hierarchy.readers.columns import EdgeColumns, label_column
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.layouts.darwin_core import without_synonyms
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, IDS, PLACEHOLDERS, RELATIONS, joined_words, meaning


def read_edge_table(frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> Draft:
    child, parent, stated_by = columns
    draft = frame.draft("", f"set by {stated_by}" if stated_by else "assumed", child=child, parent=parent)
    if stated_by not in ("the flags", "the header"):
        draft.to_reverse = f"pass {flags(child=parent + 1, parent=child + 1)}"
    if not stated_by and not options.undirected:
        cause = "The header does not give a direction" if frame.header else "There is no header"
        draft.warnings.append(
            f"{cause}, so {frame.describe(child)} is assumed to be the child. "
            f"To confirm, pass {flags(child=child + 1, parent=parent + 1)}."
        )
    rows = _edge_rows(draft, frame, columns, options)
    _add_rows(draft, frame, columns, options, without_synonyms(draft, frame, columns, rows))
    _check_first_rows(draft, frame, columns, options)
    _check_other_columns(draft, frame, columns)
    _check_names(draft, has_ids=bool(frame.meanings[child].plain & IDS))
    return draft


def _add_rows(
    draft: Draft, frame: Frame, columns: EdgeColumns, options: ReaderOptions, rows: Iterable[list[str]]
) -> None:
    child, parent, _ = columns
    used = {child, parent}
    labels = {end: label for end in used if (label := label_column(frame, end, used)) is not None}
    if frame.meanings[parent].role is None:  # then a plain 'name' is the child's alone
        labels.pop(parent, None)
    if options.label is not None:
        labels[child] = frame.find(options.label)
    separator = options.parent_separator
    definition = frame.pick(options.definition, DEFINITIONS, *used, *labels.values())
    if joined_words(frame.titles[parent]) == "subtypeof":  # schema.org's table
        separator = separator or ","
        if definition is None and "comment" in frame.titles:
            definition = frame.titles.index("comment")
    for role, column in ("label", labels.get(child)), ("definition", definition):
        if column is not None:
            draft.columns[role] = frame.describe(column)

    for cells in rows:
        listed = map(str.strip, cells[parent].split(separator)) if separator else [cells[parent]]
        parents = [name for name in listed if name and name != options.no_parent]
        if cells[child]:
            draft.add_node(cells[child])
        for name in parents:
            if cells[child]:
                draft.add_edge(cells[child], name)
            else:
                draft.add_node(name)
        for end, label in labels.items():
            if cells[label] and cells[end] in draft.numbers:
                draft.labels.setdefault(cells[end], cells[label])
        if definition is not None and cells[child] and cells[definition]:
            draft.definitions.setdefault(cells[child], cells[definition])


def _edge_rows(draft: Draft, frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> Iterator[list[str]]:
    """The rows without titles, padded."""
    child, parent, _ = columns
    width = _usual_width(frame)
    # A stray separator shifts the cells after it. Columns given by number are taken on trust.
    is_strict = frame.table.separator and (frame.header or columns.stated_by != "the flags")
    titles = _titles(frame, options)
    childless = []
    for line, cells in frame.rows():
        if is_strict and any(cells[width:]):
            raise UserError(
                f"{draft.source}, line {line}: {len(cells)} cells, where other rows have {width}. "
                f"Put quotes round a name that holds {frame.table.separator!r}."
            )
        if line in titles:
            continue
        cells = frame.padded(cells)
        if not cells[child] and (child < parent or not cells[parent]):
            childless.append(line)
        yield cells
    if childless:
        draft.warnings.append(f"Rows with no child: {len(childless):,}, the first on line {childless[0]}.")
    skipped = [title for title in titles.values() if title not in draft.numbers]
    draft.warn_of("Lines at the top skipped as titles", skipped, f"To keep them, pass {flags(header='no')}.")


def _usual_width(frame: Frame) -> int:
    if frame.header:
        return len(frame.header.cells)
    widths = Counter(len(row.cells) for row in frame.sample if len(row.cells) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=1)


def _titles(frame: Frame, options: ReaderOptions) -> dict[int, str]:
    """With no header to mark where the data starts: the leading lines that have only their first cell."""
    if frame.header or options.header is False:
        return {}
    return {line: cells[0] for line, cells in takewhile(lambda row: not any(row.cells[1:]), frame.sample[:5])}


def _check_first_rows(draft: Draft, frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> None:
    def ends(cells: list[str]) -> list[str]:
        return [cells[column] for column in columns[:2] if column < len(cells) and cells[column]]

    if frame.header and (skipped := [row.line for row in frame.above if len(ends(row.cells)) == 2]):
        draft.warnings.append(
            f"Rows above the header on line {frame.header.line} are skipped: {len(skipped)}. "
            f"If they are data, pass {flags(header='no')}."
        )
    known = [title for title in frame.titles if meaning(title)]
    is_guess = options.header is None and columns.stated_by == "the header" and not frame.table.has_header
    if frame.header and is_guess and len(known) == 1:  # 'Ann,manager' could be a row
        draft.warnings.append(
            f"Line {frame.header.line} is read as a header, for the word {shown(known[0])}. "
            f"If it is data, pass {flags(header='no')}."
        )
    # A header in unknown words, or a row of units, is an edge that touches no other.
    line, names = next(((row.line, ends(row.cells)) for row in frame.sample if len(ends(row.cells)) == 2), (0, []))
    is_alone = names and all(draft.ends.count(draft.numbers.get(name, -1)) == 1 for name in names)
    if is_alone and options.header is None and len(draft.ends) > len(draft.numbers):
        fix = "delete it" if frame.header else f"pass {flags(header='yes')}"
        draft.warnings.append(f"Line {line} ({some(names)}) shares no name with the rest. If a header, {fix}.")


def _check_other_columns(draft: Draft, frame: Frame, columns: EdgeColumns) -> None:
    choose = f"To choose, pass {flags(relation='TEXT')}."
    use = f"If it holds names, relations or levels, pass {flags(label='COLUMN')}, --relation or --levels."
    for column in frame.filled:
        if (
            column in columns[:2]
            or columns.stated_by == "the flags"
            or frame.describe(column) in draft.columns.values()
        ):
            continue
        values = list(dict.fromkeys(frame.columns[column]))
        title, plain = frame.titles[column], frame.meanings[column].plain
        if plain and plain <= RELATIONS and len(values) > 1:
            draft.warnings.append(f"Every row is an edge, whatever its {shown(title)}: {some(values)}. {choose}")
        elif re.search(r"parent\W?_?\d|(?:second|other).*parent", title.lower()):
            draft.warnings.append(f"{shown(title)} is not read. Give each further parent a row of its own.")
        elif not frame.header and not frame.is_numeric(column) and len(values) > 1:
            draft.warnings.append(f"Column {column + 1} is not read: {some(values)}. {use}")


def _check_names(draft: Draft, has_ids: bool) -> None:
    """Warns of names that were probably meant as something else."""
    is_root = np.ones(len(draft.numbers), bool)
    is_root[draft.ends[::2]] = False
    roots = list(compress(draft.numbers, is_root))
    blanks = [name for name in roots if name.lower() in PLACEHOLDERS or (has_ids and name == "0")]
    draft.warn_of(
        "Roots that look like a missing value", blanks, f"If so, pass {flags(no_parent=next(iter(blanks), ''))}."
    )
    for separator in ",;|":
        parts = ((name, map(str.strip, name.split(separator))) for name in roots if separator in name)
        lists = [name for name, listed in parts if all(map(draft.numbers.__contains__, listed))]
        draft.warn_of(
            "Roots that look like a list of parents", lists, f"If so, pass {flags(parent_separator=separator)}."
        )
    totals = [name for name in islice(reversed(draft.numbers), 2) if name.lower() in ("total", "grand total")]
    draft.warn_of("Names at the end that look like a row of totals", totals, "If so, delete the row.")
    hashes = [name for name in draft.numbers if name.startswith("#") and name not in blanks]
    draft.warn_of("Names that start with #", hashes, "For a comment, put a space after the #.")
    draft.warn_of("Names that span lines", [name for name in draft.numbers if "\n" in name], "Check their quotes.")
