"""A table with an edge in each row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.columns import EdgeColumns, further_parents, label_column
from boxexp.hierarchy.readers.draft import Doubt, Draft, shown
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.layouts.edge_checks import check_edge_table
from boxexp.hierarchy.readers.layouts.other_names import OtherNames, usual_language
from boxexp.hierarchy.readers.layouts.parent_cells import settle_parents
from boxexp.hierarchy.readers.layouts.triples import true_rows
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, IDS, joined_words, truth_of
from boxexp.io.table import LIST, Row

_TOTALS = {"Total", "TOTAL", "total", "Total:", "Totals", "Grand Total", "Grand total", "GRAND TOTAL"}
_FOOTNOTE = re.compile(r": |^[*©]|(?: \S+){5}")


class _Texts(NamedTuple):
    """The columns that describe the two ends of an edge."""

    label: int | None
    parent_label: int | None
    definition: int | None


def read_edge_table(frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> Draft:
    child, parent, stated_by = columns
    parents = [parent, *(further_parents(frame, columns) if options.parent is None else ())]
    texts = _text_columns(frame, columns, options)
    direction = f"set by {stated_by}" if stated_by else "assumed"
    draft = frame.draft("", direction, child=child, parent=parent, label=texts.label, definition=texts.definition)
    draft.origin.other_columns = parents
    if texts.parent_label is not None:
        draft.origin.columns["parent_label"] = texts.parent_label
    frame.table.refuse_faults(parents, frame.sample[0].line)
    draft.columns["parent"] = ", ".join(map(frame.describe, parents))
    confirm = flags(child=child + 1, parent=parent + 1)
    if stated_by not in ("the flags", "the header"):
        reverse = flags(child=parent + 1, parent=child + 1)
        draft.doubt = Doubt(f"pass {confirm}", f"pass {reverse}", is_convention=stated_by is not None)
    if not stated_by and not options.undirected:
        cause = "The header does not give a direction" if frame.header else "There is no header"
        draft.warnings.append(
            f"{cause}, so {frame.describe(child)} is assumed to be the child. To confirm, pass {confirm}."
        )

    rows = true_rows(draft, frame, columns, _edge_rows(draft, frame, columns, options))
    rows = _without_synonyms(draft, frame, columns, _without_obsolete(draft, frame, child, texts.label, rows))
    _add_rows(draft, frame, child, parents, texts, options, rows)
    draft.replace_nodes({name: [] for name in draft.unlisted() if name in draft.obsolete} if draft.obsolete else {})
    settle_parents(draft, options, frame.lists_nodes(child, parent))
    check_edge_table(draft, frame, columns, options)
    return draft


def _text_columns(frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> _Texts:
    child, parent, _ = columns
    label = label_column(frame, child, {child, parent}) if options.label is None else frame.find(options.label)
    if options.label is None and label is not None and frame.marks_pairs(label):
        label = None
    # A plain 'name' is the child's alone.
    parent_label = label_column(frame, parent, {child, parent}) if frame.meanings[parent].role else None
    definition = frame.pick(options.definition, DEFINITIONS, child, parent, label, parent_label)
    if definition is None and joined_words(frame.titles[parent]) == "subtypeof" and "comment" in frame.titles:
        definition = frame.titles.index("comment")  # schema.org's table
    if label is None and frame.meanings[child].plain & IDS:
        label = usual_language(frame)
        is_free = label is None and options.definition is None
        if is_free and definition is not None and _names_codes(frame, child, definition):
            label, definition = definition, None
    return _Texts(label, parent_label, definition)


def _names_codes(frame: Frame, codes: int, description: int) -> bool:
    """A code says nothing by itself, so its description is its name, unless that is written in sentences."""
    has_digit = [bool(re.search(r"\d", cell)) or cell.isupper() for cell in frame.columns[codes]]
    is_sentence = [cell.endswith(".") for cell in frame.columns[description]]
    return sum(has_digit) > len(has_digit) / 2 and sum(is_sentence) < len(is_sentence) / 2


def _add_rows(
    draft: Draft,
    frame: Frame,
    child: int,
    parents: list[int],
    texts: _Texts,
    options: ReaderOptions,
    rows: Iterable[Row],
) -> None:
    label, parent_label, definition = texts
    other_names = OtherNames.find(draft, frame, options, child)
    separator = LIST if parents[0] in frame.table.lists else options.parent_separator
    if joined_words(frame.titles[parents[0]]) == "subtypeof":
        separator = separator or ","
    no_parent, relabelled = ("", options.no_parent), {}
    for line, cells in rows:
        name = cells[child]
        if name:
            node = draft.add_node(name)
            draft.listed.append(node)
        for column in parents:
            for parent in map(str.strip, cells[column].split(separator)) if separator else (cells[column],):
                if parent not in no_parent:
                    above = draft.add_node(parent)
                    if name:
                        draft.link(node, above, line)
        if parent_label is not None and cells[parent_label] and cells[parents[0]] in draft.numbers:
            draft.labels.setdefault(cells[parents[0]], cells[parent_label])
        if not name:
            continue
        if label is not None and cells[label] and draft.labels.setdefault(name, cells[label]) != cells[label]:
            draft.add_synonyms(name, [cells[label]])
            relabelled[name] = line
        if definition is not None and cells[definition]:
            draft.definitions.setdefault(name, cells[definition])
        if other_names:
            other_names.add(draft, name, cells)
    if relabelled and frame.meanings[child].plain & IDS:
        _refuse_reused_ids(draft, relabelled)


def _refuse_reused_ids(draft: Draft, relabelled: dict[str, int]) -> None:
    """An id with two labels and two parents was given to two nodes."""
    parents = np.bincount(np.unique(draft.edges, axis=0)[:, 0], minlength=len(draft.numbers))
    rows = np.bincount(draft.listed)
    for name, line in relabelled.items():
        require(
            parents[draft.numbers[name]] < rows[draft.numbers[name]],
            f"{draft.source}, line {line}: the id {shown(name)} is both {shown(draft.labels[name])} and "
            f"{shown(draft.synonyms[name][-1])}, under different parents. Give each node an id of its own.",
        )


def _without_obsolete(draft: Draft, frame: Frame, child: int, label: int | None, rows: Iterable[Row]) -> Iterable[Row]:
    """Ontology portals export the classes that are no longer used too, and mark them in a column."""
    words = [joined_words(title).removeprefix("is") for title in frame.titles]
    marks = [column for column, word in enumerate(words) if word in ("obsolete", "deprecated")]
    if not marks:
        return rows

    def current() -> Iterator[Row]:
        left_out = []
        for row in rows:
            if truth_of(row.cells[marks[0]]):
                left_out.append(row.cells[child])
                keys = (row.cells[column] for column in (child, label) if column is not None)
                draft.obsolete |= {key: [] for key in keys if key}
            else:
                yield row
        draft.warn_of("Obsolete terms left out", left_out)

    return current()


def _edge_rows(draft: Draft, frame: Frame, columns: EdgeColumns, options: ReaderOptions) -> Iterator[Row]:
    """The rows without titles, notes and a total, padded."""
    child, parent, _ = columns
    width = _usual_width(frame)
    # A stray separator shifts the cells after it. Columns given by number are taken on trust.
    is_strict = frame.table.separator and (frame.header or columns.stated_by != "the flags")
    titles, notes, footers = _titles(frame, options), [], []
    for row in frame.rows():
        line, cells = row
        if len(cells) != frame.width or len(cells) > width:
            if is_strict and any(cells[width:]):
                raise UserError(
                    f"{draft.source}, line {line}: {len(cells)} cells, where other rows have {width}. "
                    f"Put quotes round a name that holds {frame.table.separator!r}."
                )
            cells = frame.padded(cells)
            row = Row(line, cells)
        if line in titles:
            continue
        if not cells[child] and not cells[parent]:
            notes.append(" ".join(cells).strip())
        elif not cells[child] and child < parent:
            fix = "Fill in the child, or delete the row."
            raise UserError(f"{draft.source}, line {line}: {shown(cells[parent])} has no child beside it. {fix}")
        elif cells[0] in _TOTALS or (not cells[parent] and not any(cells[1:]) and _FOOTNOTE.search(cells[0])):
            footers.append(row)
        else:
            yield from footers
            footers.clear()
            yield row
    for row in footers:  # at the very end, where it is a sum or a note unless it joins the other rows
        if any(row.cells[end] in draft.numbers for end in (child, parent)):
            yield row
        else:
            notes.append(" ".join(row.cells).strip())
    draft.skip_rows("child", notes, flags(child="COLUMN"))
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


def _without_synonyms(draft: Draft, frame: Frame, ends: EdgeColumns, rows: Iterable[Row]) -> Iterable[Row]:
    """In a Darwin Core checklist a synonym has a row, but it is a second name for its accepted taxon."""
    titles = list(map(joined_words, frame.titles))
    is_checklist = titles[ends.parent] == "parentnameusageid" and "acceptednameusageid" in titles
    return _accepted(draft, titles, ends.child, rows) if is_checklist and ends.stated_by != "the flags" else rows


def _accepted(draft: Draft, titles: list[str], taxon: int, rows: Iterable[Row]) -> Iterator[Row]:
    accepted, synonyms = titles.index("acceptednameusageid"), []
    for row in rows:
        if row.cells[accepted] in ("", row.cells[taxon]):
            yield row
        else:
            synonyms.append(row)
    labels = set(draft.labels.values())
    name = titles.index("scientificname") if "scientificname" in titles else taxon
    folded = []
    for line, cells in synonyms:
        if cells[taxon] in draft.numbers or cells[accepted] not in draft.numbers:  # a parent, or an orphan
            yield Row(line, cells)
            continue
        folded.append(cells[name])
        draft.add_synonyms(cells[accepted], [cells[name]])
        for key in cells[taxon], cells[name]:
            if key and key not in labels:
                draft.add_code(key, cells[accepted])
    draft.warn_of("Synonyms, which lead to their accepted taxon", folded)
