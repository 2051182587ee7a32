"""Path lists: 'A > B > C', or dotted codes. A node is its whole path, since last steps repeat."""

import re
from itertools import pairwise
from typing import NamedTuple

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.frame import NUMBER, Frame
from boxexp.hierarchy.readers.layouts.other_names import OtherNames, usual_language
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, IDS, LABELS
from boxexp.io.table import LIST
from boxexp.io.text import MAX_BYTES

_SEPARATORS = (">", "\u203a", "»", "::", "/", "\\", "|", ";", ".")
_NUMBER_THEN_PATH = re.compile(r"(?P<id>\d+)(?: +[-–:]|,) +(?P<path>.+)")  # as in Google's product taxonomy
_ID_THEN_PATH = re.compile(r"(?P<id>[^\s>]+) +[-–:] +(?P<path>.+)")
_CODE_THEN_LABEL = re.compile(r"(?P<path>[A-Z]{0,3}\d[\d.]*|[A-Z]\.?) +(?:[-–] )?(?P<label>.+)")
_PLAIN = re.compile(r"(?P<path>.+)", re.DOTALL)


class PathColumn(NamedTuple):
    column: int
    separator: str
    pattern: re.Pattern[str]  # finds the path in a cell, and any id or label beside it


def find_paths(frame: Frame, options: ReaderOptions) -> PathColumn | None:
    """The column that the options name, or else the one whose cells look like paths."""
    if options.path_column is not None:
        columns = [frame.find(options.path_column)]
    else:
        columns = frame.with_role("path") or frame.filled
    candidates = [*filter(None, (_paths_in(frame, at, options.separator, options.wants_paths) for at in columns))]
    require(
        len(candidates) < 2,
        f"{frame.table.path} has paths in several columns. Pass {flags(path_column='COLUMN')}, "
        f"or {flags(child='COLUMN', parent='COLUMN')}.",
    )
    if options.wants_paths and not candidates:
        sought = f"split by {options.separator!r}" if options.separator else "with a usual separator"
        raise UserError(
            f"{frame.table.path} has no paths {sought}. Pass {flags(path_column='COLUMN', separator='TEXT')}."
        )
    return candidates[0] if candidates else None


def _paths_in(frame: Frame, column: int, given: str | None, is_wanted: bool) -> PathColumn | None:
    cells = list(map(_plain_spaces, frame.columns[column]))
    is_wanted = is_wanted or frame.meanings[column].role == "path"
    for separator in [given.strip() or given] if given else _SEPARATORS:
        pattern = _pattern(cells, separator)
        paths = [match["path"] for cell in cells if (match := pattern.fullmatch(cell))]
        separator = _as_written(separator, paths)
        split = [_parts(path, separator) for path in paths]
        deep = [parts for parts in split if len(parts) > 1]
        # Unasked, dots and slashes make a path only if parents are listed too: 2.5 is a mere number.
        listed = set(split)
        is_outline = sum(parts[:-1] in listed for parts in deep) >= 0.8 * len(deep)
        is_arrows = separator == " > " or (separator == ">" and not re.search("<|[-=]>", "".join(paths)))
        is_outline = is_outline or (separator in ";|" and are_lineages(split))
        if deep and (given or (len(deep) >= len(paths) / 4 and (is_arrows or is_outline or is_wanted))):
            return PathColumn(column, separator, pattern)
    return None


def _plain_spaces(cell: str) -> str:
    """Paths copied from a web page have no-break spaces round their arrows. In JSON, a path may be a list."""
    return cell.replace("\xa0", " ").replace(LIST, " > ")


def _pattern(cells: list[str], separator: str) -> re.Pattern[str]:
    for pattern in [_CODE_THEN_LABEL] if separator == "." else [_NUMBER_THEN_PATH, _ID_THEN_PATH]:
        matches = [match for cell in cells if (match := pattern.fullmatch(cell))]
        lines = len({match[0] for match in matches})
        # Titles aside, every line has the form. An "id" that repeats is part of a name.
        if len(matches) < max(len(cells) - 3, len(cells) / 2) or len({match[1] for match in matches}) < 0.9 * lines:
            continue
        # So is a word, as in 'Food - Fresh > Tea', unless the paths meet once it is gone.
        if pattern is not _ID_THEN_PATH or len({_parts(match["path"], separator)[:1] for match in matches}) < lines:
            return pattern
    return _PLAIN


def are_lineages(paths: list[tuple[str, ...]]) -> bool:
    """Whether steps are words that keep their place under a few roots, which a list of tags does not."""
    links = [link for parts in paths for link in pairwise(parts)]
    above = {step: parent for parent, step in links}
    return (
        sum(len(parts) > 2 for parts in paths) > len(paths) / 2
        and len({parts[:1] for parts in paths}) <= len(paths) / 2
        and sum(above[step] == parent and not NUMBER.fullmatch(step) for parent, step in links) >= 0.75 * len(links)
    )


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


def read_paths(frame: Frame, paths: PathColumn, options: ReaderOptions) -> Draft:
    column, separator, pattern = paths
    table, bare = frame.table, separator.strip() or separator
    id_column, label_column, definition = _beside(frame, paths, options)
    direction = f"each path runs from its root, split at {bare!r}"
    draft = frame.draft("path list", direction, path=column, id=id_column, label=label_column, definition=definition)
    draft.origin.separator, draft.origin.pattern = separator, pattern
    other_names = OtherNames.find(draft, frame, options, None)
    characters, skipped = 0, []
    for line, cells in frame.whole_rows():
        match = pattern.fullmatch(_plain_spaces(cells[column]))
        if not match and separator != "." and bare in cells[column]:
            raise UserError(f"{table.path}, line {line}: {shown(cells[column])} lacks the id that other paths have.")
        if not match or not (parts := _parts(match["path"], separator)):
            skipped.append(" ".join(cells).strip())
            continue
        if not all(parts) or f"{separator}{bare} " in match["path"]:
            raise UserError(f"{table.path}, line {line}: {shown(match['path'])} has an empty step. Fill it.")
        name = separator.join(parts)
        # Naming each ancestor by its whole path takes the square of the path's length.
        if characters + len(name) * len(parts) // 2 > MAX_BYTES:
            raise UserError(f"{table.path}, line {line}: the paths spell over {MAX_BYTES:,} characters, the limit.")
        characters += _add_path(draft, name, parts, separator, line)
        draft.listed.append(draft.numbers[name])
        beside = match.groupdict()
        if label := beside.get("label") or (label_column is not None and cells[label_column]):
            draft.labels[name] = label
        if key := beside.get("id") or (id_column is not None and cells[id_column]):
            draft.add_code(key, name)
        if definition is not None and cells[definition]:
            draft.definitions.setdefault(name, cells[definition])
        if other_names:
            other_names.add(draft, name, cells)
    draft.skip_rows("path", skipped, flags(path_column="COLUMN"))
    if frame.header is options.header is None and draft.ends and 0 not in draft.ends:  # the first node has no edge
        raise UserError(
            f"{table.path}, line {frame.sample[0].line}: {shown(next(iter(draft.numbers)))} is on no other path. "
            f"If it is a header or a title, pass {flags(header='yes')}. If not, pass {flags(header='no')}."
        )
    if separator == "." and options.separator is None:
        _check_dotted(draft, column)
    if bare != separator and options.separator != separator:
        _check_tight(draft, separator)
    return draft


def _check_dotted(draft: Draft, column: int) -> None:
    """In a code such as 01.11 each digit may be a level. Counted steps would pass 01.9 or 01.10 on the way."""
    for name in draft.numbers:
        has_two_digits = name[-3:-2] == "." and name[-2:].isdecimal() and name[:-1] in draft.numbers
        if has_two_digits and f"{name[:-2]}9" not in draft.numbers and f"{name[:-2]}10" not in draft.numbers:
            raise UserError(
                f"{draft.where(name)}: {shown(name)} may be under {shown(name[:-1])} or beside it. If each digit is a "
                f"level, pass {flags(code=column + 1)}. If only the dots split levels, pass {flags(separator='.')}."
            )


def _check_tight(draft: Draft, separator: str) -> None:
    """Among spaced separators, one with no spaces is a slip or part of a name, as in 'I/O' and 'Age > >65'."""
    bare = separator.strip()
    for name in draft.numbers:
        step = name.rpartition(separator)[2]
        if bare not in step:
            continue
        before, _, after = step.partition(bare)
        is_arrow = bare == ">" and before and re.match(r" ?[^\W\d]", after)
        if is_arrow or (before and (name.removesuffix(step) + before).strip() in draft.numbers):
            raise UserError(
                f"{draft.where(name)}: {shown(step)} has a {bare!r} without a space on each side. If it splits the "
                f"path, add the spaces. If it is part of a name, pass {flags(separator=separator)}."
            )


def _add_path(draft: Draft, name: str, parts: tuple[str, ...], separator: str, line: int) -> int:
    """Adds a path and those of its ancestors that are new. Returns the length of the new names."""
    new, characters = [], 0
    for part in reversed(parts):
        if name in draft.numbers:
            break
        parent = name[: -len(part)].removesuffix(separator)
        new.append((name, parent, part))
        name = parent
    for name, parent, part in reversed(new):
        node = draft.add_node(name)
        characters += len(name)
        if parent:
            draft.link(node, draft.numbers[parent], line)
            if separator != ".":  # the last step of a code says nothing alone
                draft.labels[name] = part
    return characters


def _beside(frame: Frame, paths: PathColumn, options: ReaderOptions) -> tuple[int | None, int | None, int | None]:
    """The columns of ids, labels and definitions: by the flags or the header, or else the one other column."""
    column, is_dotted = paths.column, paths.separator == "."
    label = frame.pick(options.label, LABELS, column)
    if label is None and is_dotted and options.definition is None:  # a code's description is its name
        label = frame.pick(None, DEFINITIONS, column)
    if label is None and is_dotted:
        label = usual_language(frame)
    if label is not None and options.label is None and not is_dotted and _names_items(frame, column, label):
        label = None
    definition = frame.pick(options.definition, DEFINITIONS, column, label)
    ids = frame.pick(None, IDS, column, label, definition)
    others = [other for other in frame.filled if other != column]
    if not frame.header and len(others) == 1 and others[0] not in (label, definition):
        is_key = others[0] < column or all(re.fullmatch(r"\S*\d\S*", cell) for cell in frame.columns[others[0]])
        if frame.is_numeric(others[0]) or (is_key and not is_dotted):
            return others[0], label, definition
        return None, others[0], definition
    return ids, label, definition


def _names_items(frame: Frame, column: int, label: int) -> bool:
    """Several names on one path are those of its items, as in a list of products."""
    return len(set(zip(frame.grid[column], frame.grid[label], strict=True))) > len(set(frame.grid[column]))
