"""Path lists: 'A > B > C', or dotted codes. A node is its whole path, since last steps repeat."""

import re
from typing import NamedTuple

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.layout import Layout
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import IDS, LABELS
from boxexp.io.text import MAX_BYTES

_SEPARATORS = (">", "\u203a", "»", "::", "/", "\\", "|", ";", ".")
_ID_THEN_PATH = re.compile(r"(?P<id>\d+)(?: [-–]|,) (?P<path>.+)")  # as in Google's product taxonomy
_CODE_THEN_LABEL = re.compile(r"(?P<path>[A-Z]{0,3}\d[\d.]*|[A-Z]\.?) +(?:[-–] )?(?P<label>.+)")
_PLAIN = re.compile(r"(?P<path>.+)", re.DOTALL)


class PathColumn(NamedTuple):
    column: int
    separator: str
    pattern: re.Pattern[str]  # finds the path in a cell, and any id or label beside it


def find_paths(layout: Layout, options: ReaderOptions) -> PathColumn | None:
    """The column that the options name, or else the one whose cells look like paths."""
    is_asked = options.path_column is not None or options.format == "paths" or options.separator is not None
    if options.path_column is not None:
        columns = [layout.find(options.path_column)]
    else:
        columns = layout.with_role("path") or layout.filled
    found = [paths for column in columns if (paths := _paths_in(layout, column, options.separator, is_asked))]
    require(
        len(found) < 2,
        f"{layout.table.path} has paths in several columns. Pass {flags(path_column='COLUMN')}, "
        f"or {flags(child='COLUMN', parent='COLUMN')}.",
    )
    if is_asked and not found:
        sought = f"split by {options.separator!r}" if options.separator else "with a usual separator"
        raise UserError(
            f"{layout.table.path} has no paths {sought}. Pass {flags(path_column='COLUMN', separator='TEXT')}."
        )
    return found[0] if found else None


def _paths_in(layout: Layout, column: int, given: str | None, is_asked: bool) -> PathColumn | None:
    cells = list(map(_plain_spaces, layout.columns[column]))
    is_asked = is_asked or layout.meanings[column].role == "path"
    for separator in [given.strip() or given] if given else _SEPARATORS:
        pattern = _CODE_THEN_LABEL if separator == "." else _ID_THEN_PATH
        matches = [match for cell in cells if (match := pattern.fullmatch(cell))]
        # Titles aside, every line has the form; and a repeated "id" is part of a name.
        if len(matches) < max(len(cells) - 3, len(cells) / 2) or not _are_distinct(matches):
            pattern = _PLAIN
        paths = [match["path"] for cell in cells if (match := pattern.fullmatch(cell))]
        separator = _as_written(separator, paths)
        split = [_parts(path, separator) for path in paths]
        deep = [parts for parts in split if len(parts) > 1]
        # Unasked, dots and slashes make a path only if parents are listed too: 2.5 is a mere number.
        listed = set(split)
        is_outline = sum(parts[:-1] in listed for parts in deep) >= 0.8 * len(deep)
        is_arrows = separator == " > " or (separator == ">" and not re.search("<|[-=]>", "".join(paths)))
        if deep and (given or (len(deep) >= len(paths) / 4 and (is_arrows or is_outline or is_asked))):
            return PathColumn(column, separator, pattern)
    return None


def _plain_spaces(cell: str) -> str:
    """Paths copied from a web page have no-break spaces round their arrows."""
    return cell.replace("\xa0", " ")


def _are_distinct(matches: list[re.Match[str]]) -> bool:
    return len({match[1] for match in matches}) == len({match[0] for match in matches})


def _as_written(separator: str, paths: list[str]) -> str:
    spaced = f" {separator} "
    return spaced if any(spaced in path for path in paths) else separator


def _parts(path: str, separator: str) -> tuple[str, ...]:
    """Where separators have spaces round them, a tight one is part of a name: 'Parts / I/O', 'Age > >65'."""
    parts = [part.strip() for part in f"{path} ".split(separator)]
    while parts and not parts[-1]:
        parts.pop()
    if len(parts) > 1 and not parts[0]:  # the root of '/usr/bin' is '/usr'
        parts[:2] = [separator + parts[1]]
    return tuple(parts)


def read_paths(layout: Layout, paths: PathColumn) -> Draft:
    column, separator, pattern = paths
    table, bare = layout.table, separator.strip() or separator
    direction = f"each path runs from its root, split at {bare!r}"
    draft = Draft(str(table.path), f"path list in {table.kind}", direction, [*table.warnings])
    draft.columns["path"] = layout.describe(column)
    id_column, label_column = _beside(layout, column)
    if label_column is not None:
        draft.columns["label"] = layout.describe(label_column)
    characters, skipped = 0, []
    for line, cells in layout.rows():
        if layout.header and table.separator and any(cells[len(layout.header.cells) :]):
            raise UserError(f"{table.path}, line {line}: more cells than the header. Put the path in quotes.")
        cells = layout.padded(cells)
        match = pattern.fullmatch(_plain_spaces(cells[column]))
        if not match or not (parts := _parts(match["path"], separator)):
            skipped.append(" ".join(cells).strip())
            continue
        if not all(parts) or f"{separator}{bare} " in match["path"]:
            raise UserError(f"{table.path}, line {line}: {shown(match['path'])} has an empty step. Fill it.")
        name = separator.join(parts)
        # Naming each ancestor by its whole path takes the square of the path's length.
        if characters + len(name) * len(parts) // 2 > MAX_BYTES:
            raise UserError(f"{table.path}, line {line}: the paths spell over {MAX_BYTES:,} characters, the limit.")
        characters += _add_path(draft, name, parts, separator)
        beside = match.groupdict()
        if label := beside.get("label") or (label_column is not None and cells[label_column]):
            draft.labels[name] = label
        if key := beside.get("id") or (id_column is not None and cells[id_column]):
            draft.codes.setdefault(key, name)
    draft.codes = {key: name for key, name in draft.codes.items() if key not in draft.numbers}
    draft.warn_of("Lines with no path, which are skipped", skipped)
    if bare != separator:
        tight = [name for name in draft.numbers if bare in name.rpartition(separator)[2]]
        draft.warn_of(f"Names not split at {bare!r}", tight, "To split there, put a space on each side.")
    return draft


def _add_path(draft: Draft, name: str, parts: tuple[str, ...], separator: str) -> int:
    """Adds a path and those of its ancestors that are new. Returns the length of the new names."""
    new = []
    for part in reversed(parts):
        if name in draft.numbers:
            break
        parent = name[: -len(part)].removesuffix(separator)
        new.append((name, parent, part))
        name = parent
    for name, parent, part in reversed(new):
        draft.add_node(name)
        if parent:
            draft.add_edge(name, parent)
            if separator != ".":  # the last step of a code says nothing alone
                draft.labels[name] = part
    return sum(len(name) for name, _, _ in new)


def _beside(layout: Layout, column: int) -> tuple[int | None, int | None]:
    """The columns of ids and of labels: by the header, or else the one other column, by its type."""
    others = [other for other in layout.filled if other != column]
    if not layout.header and len(others) == 1:
        return (others[0], None) if layout.is_numeric(others[0]) else (None, others[0])
    ids, labels = ([other for other in others if layout.meanings[other].plain & kind] for kind in (IDS, LABELS))
    return next(iter(ids), None), next(iter(labels), None)
