"""From accepted terms to the next version of a hierarchy's file."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from boxexp.errors import UserError, require, suggestion
from boxexp.hierarchy.differences import Version, differences
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, Reading, read_whole_file
from boxexp.hierarchy.readers.draft import shown, some
from boxexp.hierarchy.variants import are_variants
from boxexp.hierarchy.writers.editors import Addition, Editor, OboEditor, RdfEditor
from boxexp.hierarchy.writers.review import (
    DEFINITION_TITLES,
    Accepted,
    as_number,
    senses,
    warn_of_untitled_definitions,
)
from boxexp.hierarchy.writers.table_editors import CodeEditor, EdgeEditor, LevelEditor, PathEditor
from boxexp.io.table import folded
from boxexp.io.table_files import plain_title
from boxexp.io.text import read_bytes, unpacked


class _Plan:
    """The hierarchy as it grows. Nodes are known by their names."""

    def __init__(self, graph: Graph, editor: Editor) -> None:
        self.editor, self.additions = editor, list[Addition]()
        self.labels = {name: graph.labels.get(name, name) for name in graph.names}
        self.ids = graph.codes | graph.aliases | {name: name for name in graph.names}
        self.parents: dict[str, list[str]] = defaultdict(list)
        for child, parent in graph.edges.tolist():
            self.parents[graph.names[child]].append(graph.names[parent])
        self.by_label: dict[str, list[str]] = defaultdict(list)
        for name, label in self.labels.items():
            self.by_label[folded(label)].append(name)
        self.by_number: dict[float | None, set[str]] = defaultdict(set)
        for one, name in self.ids.items():
            if (number := as_number(one)) is not None:
                self.by_number[number].add(name)

    def add(self, rows: list[Accepted]) -> None:
        """The rows of one term. A node with its label under one of its parents is the term, from an earlier time."""
        row = rows[0]
        definition = next((one.definition for one in rows if one.definition), "")
        cells = {title: text for one in reversed(rows) for title, text in one.cells.items() if text}
        parents = {self._agreed_parent(one): one for one in rows}
        twins = [twin for one in rows for twin in self._twins(one)]
        for parent, one in parents.items():
            if any(folded(self.labels[node]) == folded(row.term) for node in self._at_and_above(parent)):
                cause = f"{shown(row.term)} would lie under itself, which is a cycle"
                raise UserError(f"{one.where}: {cause}. Choose another parent, or give the term a name of its own.")
            above = (self.labels[twin] for twin in self._twins(one) if twin in self._at_and_above(parent))
            alike = [label for label in above if are_variants(row.term, label)]  # one of like meaning may be narrower
            if alike:
                cause = f"{shown(row.term)} is a duplicate of {shown(alike[0])}, and would lie under it"
                raise UserError(f"{one.where}: {cause}. Reject it, or if it is narrower, change its status to new.")
        namesakes = self.by_label[folded(row.term)]
        same = [name for name in namesakes if self.editor.names_are_ids or parents.keys() & self.parents[name]]
        name = same[0] if same else self.editor.new_name(row.term, next(iter(parents)), self.editor.id_in(cells))
        if not (new := [parent for parent in parents if parent not in self.parents[name]]):
            return
        self.parents[name] += new
        require(
            len(self.parents[name]) == 1 or not self.editor.is_tree,
            f"{rows[-1].where}: {shown(row.term)} would have several parents, and the taxonomy's layout gives a node "
            "one. Accept one of them, or first make the taxonomy a table with `boxexp convert`.",
        )
        if not same:
            self.labels[name] = row.term
            namesakes.append(name)
        twin = self.labels[twins[0]] if twins else ""
        self.additions.append(Addition(name, self.labels[name], definition, new, not same, cells, twin))

    def _twins(self, row: Accepted) -> list[str]:
        """The node, or the earlier term, that the row is marked as a duplicate of."""
        if row.duplicate_of in self.ids:
            return [self.ids[row.duplicate_of]]
        return self.by_label[folded(row.duplicate_of)] or sorted(self.by_number[as_number(row.duplicate_of)])

    def _at_and_above(self, name: str) -> list[str]:
        nodes = [name]
        for node in nodes:
            nodes += [parent for parent in self.parents[node] if parent not in nodes]
        return nodes

    def _is_at(self, name: str, path: str) -> bool:
        """Whether a path of labels, which need not start at a root, ends at this node."""
        label, path = (folded(text.replace(">", " > ")) for text in (self.labels[name], path))
        above = path.removesuffix(f" > {label}")
        return path == label or (above != path and any(self._is_at(parent, above) for parent in self.parents[name]))

    def _agreed_parent(self, row: Accepted) -> str:
        """The path is stale if only the parent was edited. If both were, they must agree."""
        name = self._parent(row)
        require(
            not (row.digests and row.path) or row.has_first_path or self._is_at(name, row.path),
            f"{row.where}: the parent {shown(row.parent)} is {shown(self.labels[name])}, but the path is "
            f"{shown(row.path)}. Write the one that you mean as the parent, and empty the path.",
        )
        return name

    def _parent(self, row: Accepted) -> str:
        text = row.parent
        require(text, f"{row.where}: {shown(row.term)} is accepted, but has no parent. Fill it in.")
        # A spreadsheet saves the id 007 as 7, and 1.10 as 1.1.
        alike = self.by_number[as_number(text)]
        listed = [name for name in alike if self._is_at(name, row.path)]
        if text in self.ids:
            if listed and self.ids[text] not in listed:
                cause = f"the parent {text} may be {listed[0]}, whose path the row has, as a spreadsheet changed it"
                raise UserError(f"{row.where}: {cause}. Write the parent's label in its place.")
            return self.ids[text]
        nodes = listed or self.by_label[folded(text)] or sorted(alike)
        if not nodes:
            nodes = [name for name in self.by_label[folded(text.rpartition(">")[2])] if self._is_at(name, text)]
        if not nodes:
            hint = suggestion(text, self.labels.values()) or " Correct it there."
            raise UserError(f"{row.where}: the parent {shown(text)} is no node, and no accepted term.{hint}")
        fix = "Write its id, or its path as in 'A > B'."
        require(len(nodes) == 1, f"{row.where}: the parent {shown(text)} may be any of {some(nodes)}. {fix}")
        return nodes[0]


def _corrected(row: Accepted) -> Accepted:
    """A path that was edited, beside a parent that was not, names the parent."""
    is_correction = row.digests and row.path and not row.has_first_path and (row.has_first_parent or not row.parent)
    return replace(row, parent=row.path, path="") if is_correction else row


def _parents_first(rows: Sequence[Accepted], plan: _Plan) -> list[list[Accepted]]:
    """The rows of each term, in the order of the review unless a term is the parent of an earlier one."""
    groups: dict[str, list[Accepted]] = defaultdict(list)
    for row in rows:
        groups[folded(row.term)].append(row)
    terms = [term for group in groups.values() for term in senses(group, lambda row: plan.editor.id_in(row.cells))]
    numbers = defaultdict(list)
    for number, term in enumerate(terms):
        numbers[folded(term[0].term)].append(number)
    sorter = TopologicalSorter[int]({number: [] for number in range(len(terms))})
    for number, term in enumerate(terms):
        names = (folded(row.parent.rpartition(">")[2]) for row in term if row.parent not in plan.ids)
        sorter.add(number, *(other for name in names for other in numbers[name]))
    try:
        return [terms[number] for number in sorter.static_order()]
    except CycleError as error:
        cycle = [terms[number][0] for number in reversed(error.args[1])]
        names_shown = " -> ".join(shown(row.term) for row in cycle[:20])
        raise UserError(f"{cycle[0].where}: the accepted rows make a cycle, {names_shown}. Correct one.") from error


@contextmanager
def _kept_whole(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        fix = "Make it a plain table with `boxexp convert FILE --out NEW.xlsx`, and apply the review to that."
        raise UserError(f"Cannot add to {path} and keep it whole: {error} {fix}") from error


def _editor(reading: Reading) -> Callable[..., Editor]:
    origin, kind = reading.origin, reading.format.partition(",")[0]
    if origin.frame is not None and kind.endswith(("text", "xlsx")):
        if origin.levels:
            return LevelEditor
        for role, editor in ("child", EdgeEditor), ("code", CodeEditor), ("path", PathEditor):
            if role in origin.columns:
                return editor
    require(kind in ("OBO", "RDF/XML", "Turtle"), f"it is {kind}, which is read but not written.")
    return OboEditor if kind == "OBO" else RdfEditor


def next_version(path: Path, options: ReaderOptions, rows: Sequence[Accepted]) -> tuple[bytes, list[Addition]]:
    """The file with the accepted terms, and what was added. Terms that it already has are left as they are."""
    data = unpacked(path, read_bytes(path))
    reading = read_whole_file(path, options, data)
    for warning in reading.warnings:
        logging.getLogger(__name__).warning(warning)
    require(reading.graph.directed, f"{path} does not say which end of an edge is the parent.")
    with _kept_whole(path):
        editor = _editor(reading)(path, data, reading, options)
    plan = _Plan(reading.graph, editor)
    editor.given_ids = {editor.id_in(row.cells) for row in rows}
    for term in _parents_first([*map(_corrected, rows)], plan):
        plan.add(term)
    if not plan.additions:
        return data, []
    if reading.graph.definitions and not any(plain_title(title) in DEFINITION_TITLES for title in rows[0].cells):
        unused = {title: [row.cells[title] for row in rows] for title in rows[0].cells if not editor.has_column(title)}
        warn_of_untitled_definitions(rows[0].where.rpartition(", line ")[0], unused)
    with _kept_whole(path):
        data = editor.with_additions(plan.additions)
        _check(reading.graph, read_whole_file(path, options, data).graph, plan)
    _warn_of_unused_ids(plan)
    return data, plan.additions


def _warn_of_unused_ids(plan: _Plan) -> None:
    unused = defaultdict(list)
    for addition in plan.additions:
        if addition.is_new and (given := plan.editor.id_in(addition.cells)):
            unused[plan.editor.objections.get(given, "the taxonomy has no column for ids")].append(given)
    for reason, ids in unused.items():
        if reason:
            logging.getLogger(__name__).warning(f"These ids of the review are not used, as {reason}: {some(ids, 10)}.")


def _check(before: Graph, after: Graph, plan: _Plan) -> None:
    """The new file must read as the old one with the additions, and as nothing else."""
    version, numbers = Version(after), {name: node for node, name in enumerate(after.names)}
    for addition in plan.additions:
        node = numbers.get(addition.name)
        parents = set() if node is None else {after.names[one] for one in version.parents(node)}
        is_right = parents == {*plan.parents[addition.name]}
        is_right = is_right and version.labels[numbers[addition.name]] == addition.label
        require(is_right, f"{shown(addition.label)} would not be read back as it was accepted.")
    added, removed, renamed, moved = differences(before, after)
    new = {addition.name for addition in plan.additions if addition.is_new}
    grown = {addition.name for addition in plan.additions} - new
    is_same = (len(added), len(moved)) == (len(new), len(grown)) and not removed and not renamed
    require(is_same, "with the new terms, its other nodes would be read differently.")
