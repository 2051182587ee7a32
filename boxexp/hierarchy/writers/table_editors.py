"""Adding rows to a table of edges, codes, paths or levels."""

import logging
from abc import abstractmethod
from collections import Counter
from functools import cached_property
from pathlib import Path

from boxexp.errors import require
from boxexp.hierarchy.readers import ReaderOptions, Reading
from boxexp.hierarchy.readers.draft import shown
from boxexp.hierarchy.readers.options import relations_in
from boxexp.hierarchy.readers.words import joined_words, level_columns, link_role, truth_of
from boxexp.hierarchy.writers.editors import Addition, Editor
from boxexp.hierarchy.writers.new_ids import NewIds
from boxexp.hierarchy.writers.review import DEFINITION_TITLES
from boxexp.io.sheets import delimited_lines, with_rows
from boxexp.io.table_files import plain_title

_OWN_KEYS = ("id", "uid", "key", "code")

Cells = dict[int | None, str]  # by column; None is one that the table lacks


def _key(title: str) -> str:
    return plain_title(joined_words(title)) or title


class TableEditor(Editor):
    """A subclass fills the cells that state the hierarchy, and this the others."""

    def __init__(self, path: Path, data: bytes, reading: Reading, options: ReaderOptions) -> None:
        super().__init__(path, data, reading, options)
        assert self.origin.frame is not None
        self.frame, self.column = self.origin.frame, self.origin.columns.get
        self._keys = [*map(_key, self.frame.titles)]

    @abstractmethod
    def _rows(self, addition: Addition) -> list[Cells]: ...

    def has_column(self, title: str) -> bool:
        return _key(title) in self._keys

    def id_in(self, cells: dict[str, str]) -> str:
        """It may have the title of the table's ids. One titled id belongs to a further column of that title."""
        column = None if self.names_are_ids else self.column("child", self.column("code"))
        if column is None:
            return super().id_in(cells)
        own = next((text for title, text in cells.items() if _key(title) == self._keys[column]), "")
        return own or ("" if self.has_column("id") else super().id_in(cells))

    def with_additions(self, additions: list[Addition]) -> bytes:
        rows, loses_definitions = [], False
        for addition in additions:
            described = self._described(addition) if addition.is_new else {}
            written = [text for column, text in described.items() if column is not None]
            loses_definitions |= bool(addition.definition) and addition.definition not in written
            if self.id_in(addition.cells) in written:
                self.objections.setdefault(self.id_in(addition.cells), "")
            for number, cells in enumerate(self._rows(addition)):
                counted = self._counted(addition.label, addition.cells if addition.is_new and not number else {})
                cells = {self.column("label"): addition.label} | described | counted | cells
                rows.append([cells.get(column, "") for column in range(self.frame.width)])
        if loses_definitions and self.column("definition") is None:
            logging.getLogger(__name__).warning(f"{self.path} has no column of definitions, so none is added.")
        table = self.frame.table
        if table.sheet is not None:
            return with_rows(self.path, self.data, table.sheet, max(row.line for row in table.rows()), rows)
        return self.inserted(delimited_lines(rows, table.separator or "\t"))

    def _described(self, addition: Addition) -> Cells:
        """A column of the review fills the table's column of the same title, unless that is part of the hierarchy."""
        given = {_key(title): text for title, text in addition.cells.items()}
        if self.column("definition") is None:  # the readers know fewer titles
            given |= dict.fromkeys(DEFINITION_TITLES, addition.definition)
        structure = {*self.origin.levels, *self.frame.with_role("parent"), *self.origin.columns.values()}
        cells: Cells = {at: given[key] for at, key in enumerate(self._keys) if key in given and at not in structure}
        return cells | {self.column("definition"): addition.definition}

    def _counted(self, label: str, cells: dict[str, str]) -> Cells:
        given = {_key(title): text for title, text in cells.items()}
        return {at: self.new_id(ids, label, "", given.get(self._keys[at], "")) for at, ids in self._counters.items()}

    @cached_property
    def _counters(self) -> dict[int, NewIds]:
        """The further columns that number the rows, or hold an id of each."""
        frame, counters = self.frame, {}
        structure = {at for role, at in self.origin.columns.items() if role != "id"}
        for column in (at for at in range(frame.width) if at not in structure):
            cells = frame.grid[column]
            if not all(cells) or frame.repeats(column) or frame.meanings[column].role:
                continue
            counts = any(cells == tuple(map(str, range(first, first + len(cells)))) for first in (0, 1))
            # An id such as an accession or a taxid is another registry's to give.
            is_key = joined_words(frame.titles[column]) in _OWN_KEYS if frame.header else column == self.column("id")
            if counts or is_key:
                counters[column] = NewIds([row.cells[column] for row in frame.whole_rows()])
        return counters


class CodeEditor(TableEditor):
    is_tree = True

    def _rows(self, addition: Addition) -> list[Cells]:
        return [{self.column("code"): addition.name}]


class EdgeEditor(TableEditor):
    def __init__(self, path: Path, data: bytes, reading: Reading, options: ReaderOptions) -> None:
        super().__init__(path, data, reading, options)
        self.names_are_ids = self.column("label") is None
        child = self.origin.columns["child"]
        self._row_of = {cells[child]: dict(enumerate(cells)) for _, cells in self.frame.rows() if len(cells) > child}

    def _rows(self, addition: Addition) -> list[Cells]:
        name, parents = addition.name, addition.parents
        groups = [parents] if self._parent_separator else [[parent] for parent in parents]
        rows = []
        for group in groups:
            cells = self._constants | self._lineage(addition.label, group[0])
            self._row_of.setdefault(name, {at: text for at, text in cells.items() if at is not None})
            cells[self.column("parent_label")] = self.labels.get(group[0], "")
            cells |= {self.column("child"): name, self.column("parent"): (self._parent_separator or "").join(group)}
            rows.append(cells)
        return rows

    def _lineage(self, label: str, parent: str) -> Cells:
        """Columns that repeat the hierarchy, as tiers or as a path."""
        above, ends = self._row_of.get(parent, {}), self.origin.columns.values()
        tiers = [column for column in level_columns(self.frame.titles) if column not in ends]
        steps = [above[tier] for tier in tiers if above.get(tier)]
        cells: Cells = {}
        if steps[-1:] == [self.labels.get(parent, parent)]:
            cells.update(zip(tiers, [*steps, label], strict=False))
        for column in self.frame.with_role("path"):
            marks = (mark for mark in (" > ", " / ", ">", "/") if mark in "".join(self.frame.columns[column]))
            if (mark := next(marks, None)) and above.get(column, "").endswith(self.labels.get(parent, parent)):
                cells[column] = above[column] + mark + label
        return cells

    @cached_property
    def _parent_separator(self) -> str | None:
        lists = (cell for cell in self.frame.columns[self.origin.columns["parent"]] if cell not in self._row_of)
        marks = (mark for cell in lists for mark in "|;" if all(map(self._row_of.__contains__, cell.split(mark))))
        return self.options.parent_separator or next(marks, None)

    @cached_property
    def _constants(self) -> Cells:
        """The cells that say which relation a row is of, or that its pair holds."""
        frame, cells = self.frame, Cells()
        for column in (at for at in range(frame.width) if at not in self.origin.columns.values()):
            values = [value for value, _ in Counter(frame.columns[column]).most_common()]
            if frame.marks_pairs(column):
                cells[column] = next(filter(truth_of, values), "1")
            elif len(values) == 1 and link_role(values[0]):
                cells[column] = values[0]
        if frame.relation is not None:
            column, spellings = frame.relation
            first = joined_words(relations_in(str(self.options.relation))[0])
            cells[column] = min(spellings, key=lambda spelling: (joined_words(spelling) != first, spelling))
        return cells


class PathEditor(TableEditor):
    is_tree = True

    def new_name(self, label: str, parent: str, given: str) -> str:
        separator = self.origin.separator
        return super().new_name(label, parent, given) if separator == "." else parent + separator + label

    def _rows(self, addition: Addition) -> list[Cells]:
        """A cell may hold an id before its path, or a label after its code."""
        column, cell = self.origin.columns["path"], addition.name
        matches = (self.origin.pattern.fullmatch(text) for text in reversed(self.frame.columns[column]))
        example = next(filter(None, matches))
        if "id" in example.groupdict():
            code = self.new_id(self._codes, addition.label, "", self.id_in(addition.cells))
            cell = code + example.string[example.end("id") : example.start("path")] + cell
        if "label" in example.groupdict():
            cell += example.string[example.end("path") : example.start("label")] + addition.label
        return [{column: cell}]

    @cached_property
    def _codes(self) -> NewIds:
        return NewIds(list(self.graph.codes))


class LevelEditor(TableEditor):
    is_tree = True

    def new_name(self, label: str, parent: str, given: str) -> str:
        return f"{parent} > {label}"

    def _rows(self, addition: Addition) -> list[Cells]:
        levels, above = self.origin.levels, self._steps[addition.parents[0]]
        require(len(above) < len(levels), f"it has no column for a level below that of {shown(addition.parents[0])}.")
        steps = self._steps[addition.name] = [*above, addition.label]
        return [dict(zip(levels, steps, strict=False))]

    @cached_property
    def _steps(self) -> dict[str, list[str]]:
        """The cells of each node's levels, down to its own, with any gaps."""
        steps, names = {name: name.split(" > ") for name in self.graph.names}, set(self.graph.names)
        for _, cells in self.frame.whole_rows():
            row, name = [cells[level] for level in self.origin.levels], ""
            for depth, step in enumerate(row, 1):
                if (longer := f"{name} > {step}" if name else step) in names:
                    name, steps[longer] = longer, row[:depth]
        return steps
