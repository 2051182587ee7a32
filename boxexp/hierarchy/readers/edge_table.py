"""A table with an edge in each row."""

import re
from collections import Counter
from itertools import islice, takewhile

from boxexp.errors import UserError
from boxexp.hierarchy.readers.columns import EdgeColumns, label_column
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.layout import Layout
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import IDS, RELATIONS, meaning

_PLACEHOLDERS = {"null", "none", "nil", "nan", "na", "n/a", "#n/a", "#ref!", "\\n", "-", "-1"}


def read_edge_table(layout: Layout, columns: EdgeColumns, options: ReaderOptions) -> Draft:
    child, parent, stated_by = columns
    table = layout.table
    direction = f"set by {stated_by}" if stated_by else "assumed"
    draft = Draft(str(table.path), table.kind, direction, [*table.warnings])
    draft.columns = {"child": layout.describe(child), "parent": layout.describe(parent)}
    if stated_by not in ("the flags", "the header"):
        draft.to_reverse = f"pass {flags(child=parent + 1, parent=child + 1)}"
    if not stated_by and not options.undirected:
        cause = "The header does not give a direction" if layout.header else "There is no header"
        draft.warnings.append(
            f"{cause}, so {layout.describe(child)} is assumed to be the child. "
            f"To confirm, pass {flags(child=child + 1, parent=parent + 1)}."
        )
    _add_rows(draft, layout, columns, options)
    _check_first_rows(draft, layout, columns, options)
    _check_other_columns(draft, layout, columns)
    _check_names(draft, has_ids=bool(layout.meanings[child].plain & IDS))
    return draft


def _add_rows(draft: Draft, layout: Layout, columns: EdgeColumns, options: ReaderOptions) -> None:
    child, parent, _ = columns
    used = {child, parent}
    labels = {end: label for end in used if (label := label_column(layout, end, used)) is not None}
    if layout.meanings[parent].role is None:  # then a plain 'name' is the child's alone
        labels.pop(parent, None)
    if child in labels:
        draft.columns["label"] = layout.describe(labels[child])
    width = _usual_width(layout)
    # A stray separator shifts the cells after it. Columns given by number are taken on trust.
    is_strict = layout.table.separator and (layout.header or columns.stated_by != "the flags")
    titles = _titles(layout, options)
    childless = []
    for line, cells in layout.rows():
        if is_strict and any(cells[width:]):
            raise UserError(
                f"{draft.source}, line {line}: {len(cells)} cells, where other rows have {width}. "
                f"Put quotes round a name that holds {layout.table.separator!r}."
            )
        if line in titles:
            continue
        cells = layout.padded(cells)
        if cells[child] and cells[parent]:
            draft.add_edge(cells[child], cells[parent])
        elif cells[child] or cells[parent]:
            draft.add_node(cells[child] or cells[parent])
        if not cells[child] and (child < parent or not cells[parent]):
            childless.append(line)
        for end, label in labels.items():
            if cells[end] and cells[label]:
                draft.labels.setdefault(cells[end], cells[label])
    if childless:
        draft.warnings.append(f"Rows with no child: {len(childless):,}, the first on line {childless[0]}.")
    skipped = [title for title in titles.values() if title not in draft.numbers]
    draft.warn_of("Lines at the top skipped as titles", skipped, f"To keep them, pass {flags(header='no')}.")


def _usual_width(layout: Layout) -> int:
    if layout.header:
        return len(layout.header.cells)
    widths = Counter(len(row.cells) for row in layout.sample if len(row.cells) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=1)


def _titles(layout: Layout, options: ReaderOptions) -> dict[int, str]:
    """With no header to mark where the data starts: the leading lines that have only their first cell."""
    if layout.header or options.header is False:
        return {}
    return {line: cells[0] for line, cells in takewhile(lambda row: not any(row.cells[1:]), layout.sample[:5])}


def _check_first_rows(draft: Draft, layout: Layout, columns: EdgeColumns, options: ReaderOptions) -> None:
    def ends(cells: list[str]) -> list[str]:
        return [cells[column] for column in columns[:2] if column < len(cells) and cells[column]]

    if layout.header and (skipped := [row.line for row in layout.above if len(ends(row.cells)) == 2]):
        draft.warnings.append(
            f"Rows above the header on line {layout.header.line} are skipped: {len(skipped)}. "
            f"If they are data, pass {flags(header='no')}."
        )
    known = [title for title in layout.titles if meaning(title)]
    is_guess = options.header is None and columns.stated_by == "the header" and not layout.table.has_header
    if layout.header and is_guess and len(known) == 1:  # 'Ann,manager' could be a row
        draft.warnings.append(
            f"Line {layout.header.line} is read as a header, for the word {shown(known[0])}. "
            f"If it is data, pass {flags(header='no')}."
        )
    # A header in unknown words, or a row of units, is an edge that touches no other.
    line, names = next(((row.line, ends(row.cells)) for row in layout.sample if len(ends(row.cells)) == 2), (0, []))
    is_alone = names and all(draft.ends.count(draft.numbers[name]) == 1 for name in names)
    if is_alone and options.header is None and len(draft.ends) > len(draft.numbers):
        fix = "delete it" if layout.header else f"pass {flags(header='yes')}"
        draft.warnings.append(f"Line {line} ({some(names)}) shares no name with the rest. If a header, {fix}.")


def _check_other_columns(draft: Draft, layout: Layout, columns: EdgeColumns) -> None:
    for column in layout.filled:
        if column in columns[:2] or columns.stated_by == "the flags":
            continue
        values = list(dict.fromkeys(layout.columns[column]))
        title, plain = layout.titles[column], layout.meanings[column].plain
        if plain and plain <= RELATIONS and len(values) > 1:
            draft.warnings.append(f"Every row is an edge, whatever its {shown(title)}: {some(values)}.")
        elif re.search(r"parent\W?_?\d|(?:second|other).*parent", title.lower()):
            draft.warnings.append(f"{shown(title)} is not read. Give each further parent a row of its own.")
        elif not layout.header and not layout.is_numeric(column) and len(values) > 1:
            draft.warnings.append(f"Column {column + 1} is not read: {some(values)}.")


def _check_names(draft: Draft, has_ids: bool) -> None:
    """Warns of names that were probably meant as something else."""
    children = set(draft.ends[::2])
    roots = [name for name, node in draft.numbers.items() if node not in children]
    blanks = [name for name in roots if name.lower() in _PLACEHOLDERS or (has_ids and name == "0")]
    draft.warn_of("Roots that look like a missing value", blanks, "For no parent, leave the cell empty.")
    parts = {name: [part.strip() for part in re.split("[,;|]", name)] for name in roots}
    lists = [name for name in roots if len(parts[name]) > 1 and all(map(draft.numbers.__contains__, parts[name]))]
    draft.warn_of("Roots that look like a list of parents", lists, "Give each parent a row of its own.")
    totals = [name for name in islice(reversed(draft.numbers), 2) if name.lower() in ("total", "grand total")]
    draft.warn_of("Names at the end that look like a row of totals", totals, "If so, delete the row.")
    hashes = [name for name in draft.numbers if name.startswith("#") and name not in blanks]
    draft.warn_of("Names that start with #", hashes, "For a comment, put a space after the #.")
    draft.warn_of("Names that span lines", [name for name in draft.numbers if "\n" in name], "Check their quotes.")
