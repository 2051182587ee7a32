"""Parents that have no row of their own. Many are no nodes: they are lists, ids saved as floats, or marks for none."""

import re

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import MAYBE_MISSING, MISSING

_FLOAT = re.compile(r"(-?\d+)([.,])0+")  # with a comma, it may also be a list that ends in the node 0
_BRACKETS = re.compile(r"[\[{(](.*)[\]})]", re.DOTALL)  # as Python and PostgreSQL write a list
_THING = re.compile(r"owl:Thing|https?://www\.w3\.org/2002/07/owl#Thing|0{8}(?:-0{4}){3}-0{12}")
_BROKEN = re.compile(r"#(?:REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)")


def settle_parents(draft: Draft, options: ReaderOptions, lists_nodes: bool) -> None:
    """`lists_nodes` is whether the table is one with a row for each node, and not only for each edge."""
    draft.replace_nodes(_floats(draft))
    if options.parent_separator is None:
        draft.replace_nodes(_lists(draft))
    draft.replace_nodes({name: [] for name in _placeholders(draft, options, lists_nodes)})
    unlisted = draft.unlisted()
    _refuse_lost_zeros(draft, unlisted)
    if unlisted and (_has_root_rows(draft) or (lists_nodes and draft.labels)):
        draft.warn_of("Parents with no row of their own", unlisted)


def _has_root_rows(draft: Draft) -> bool:
    return not np.isin(draft.listed, draft.edges[:, 0]).all()


def _lists(draft: Draft) -> dict[str, list[str]]:
    """A cell is a list if each of its parts is a node. One such cell shows what splits the others."""
    unlisted = draft.unlisted()
    bracketed = {name: match[1] for name in unlisted if (match := _BRACKETS.fullmatch(name))}
    lists = {name: _parts(draft, inner, ",") for name, inner in bracketed.items()}
    if not any(part in draft.numbers for parts in lists.values() for part in parts):
        lists = {}
    # Spaces and slashes are common in names, so they count only where every true node has a row.
    for separator in "|;\n," + (" /+&" if unlisted and _has_root_rows(draft) else ""):
        cells = {name: _parts(draft, name, separator) for name in unlisted if separator in name and name not in lists}
        if not cells:
            continue
        cells = _without_headings(draft, cells)
        whole = {name: parts for name, parts in cells.items() if parts and all(map(draft.numbers.__contains__, parts))}
        is_in_names = sum(separator in name for name in draft.numbers) > sum(separator in name for name in unlisted)
        if whole and not is_in_names:
            lists |= cells
        elif separator in "|;\n,":
            lists |= whole
        for name, parts in cells.items():
            is_suspect = separator in "|;" or (separator in ",\n" and any(part in draft.numbers for part in parts))
            if name not in lists and is_suspect and not is_in_names:
                raise UserError(
                    f"{draft.where(name)}: {shown(name)} may be one parent or several. If it is several, "
                    f"pass {flags(parent_separator=separator)}. If it is one, give it a row of its own."
                )
    return {name: [part for part in parts if part not in lists] for name, parts in lists.items()}


def _parts(draft: Draft, cell: str, separator: str) -> list[str]:
    parts = [part.strip() for part in cell.split(separator)]
    parts = [part[1:-1] if part[0] == part[-1] in "'\"" else part for part in parts if part]
    return [part[:-2] if part.endswith(".0") and part not in draft.numbers else part for part in parts if part]


def _without_headings(draft: Draft, cells: dict[str, list[str]]) -> dict[str, list[str]]:
    """'Food, Drink' is one name where it is the parent of 'Food'."""
    edges = draft.edges
    below = set(map(tuple, edges[np.isin(edges[:, 1], [draft.numbers[name] for name in cells])].tolist()))
    return {
        name: parts
        for name, parts in cells.items()
        if not any((draft.numbers.get(part), draft.numbers[name]) in below for part in parts)
    }


def _floats(draft: Draft) -> dict[str, list[str]]:
    """One gap makes pandas save a column of ids as 1.0, 2.0 and so on. Either column may be the one."""
    unlisted = draft.unlisted()
    matches = filter(None, map(_FLOAT.fullmatch, unlisted))
    floats = {match[0]: [match[1]] for match in matches if match[2] == "." or "0" not in draft.numbers}
    if any(name in draft.numbers for (name,) in floats.values()):
        return floats
    return {name: [f"{name}.0"] for name in unlisted if name.isdecimal() and _is_beside(draft, f"{name}.0", name)}


def _is_beside(draft: Draft, name: str, parent: str) -> bool:
    """Whether `name` is a node, and not the child that 1.0 may be of 1."""
    return name in draft.numbers and f"{parent}.1" not in draft.numbers and f"{parent}.2" not in draft.numbers


def _placeholders(draft: Draft, options: ReaderOptions, lists_nodes: bool) -> list[str]:
    """NULL is never a name. NA may be North America, unless it is the one parent that has no row."""
    unlisted = draft.unlisted()
    if name := next(filter(_BROKEN.fullmatch, unlisted), None):
        fix = f"Correct the formula there, or pass {flags(no_parent=name)}."
        raise UserError(f"{draft.where(name)}: the parent is the spreadsheet error {name}. {fix}")
    if options.no_parent is not None:
        return [name for name in unlisted if options.no_parent in (name, name.removesuffix(".0"))]
    sure = [name for name in unlisted if name.lower() in MISSING or name in ("-1", "-1.0") or _THING.fullmatch(name)]
    maybe = [name for name in unlisted if name.lower() in MAYBE_MISSING or (lists_nodes and name in ("0", "0.0"))]
    if maybe:
        has_other_edges = set(draft.ends[1::2]) != {draft.numbers[maybe[0]]}
        require(
            len(unlisted) == 1 and has_other_edges and not _has_root_rows(draft),
            f"{draft.where(maybe[0])}: the parent {shown(maybe[0])} has no row of its own. If it means that there is "
            f"no parent, pass {flags(no_parent=maybe[0])}. If it is a name, pass {flags(no_parent='')}.",
        )
    return sure + maybe


def _refuse_lost_zeros(draft: Draft, unlisted: list[str]) -> None:
    numbers = {name.lstrip("0"): name for name in unlisted if name.isdecimal()}
    for name in draft.numbers if numbers else ():
        if (parent := numbers.get(name.lstrip("0"), name)) != name:
            raise UserError(
                f"{draft.where(parent)}: the parent {shown(parent)} has no row, but {shown(name)} is a node. If a "
                "spreadsheet dropped leading zeros, save both columns as text. If not, give each a row of its own."
            )
