"""A table of codes that state their own tree."""

import re

import numpy as np

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.layouts.code_schemes import is_section, parents_of
from boxexp.hierarchy.readers.layouts.other_names import OtherNames, usual_language
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, LABELS, is_synonyms, words_of

MAX_CODE = 100  # characters


def read_codes(frame: Frame, column: int, options: ReaderOptions) -> Draft:
    label = _label_column(frame, column, options)
    definition = frame.pick(options.definition, DEFINITIONS, column, label)
    draft = frame.draft("codes", "", code=column, label=label, definition=definition)
    other_names = OtherNames.find(draft, frame, options, column)
    blank, first_line = [], _first_line(frame, column, options)
    for line, cells in frame.whole_rows():
        code = cells[column]
        is_note = label is not None and not cells[label] and re.search(r"[^\W\d]{2} [^\W\d]{2}", code)
        if not code or is_note or line < first_line:
            blank.append(" ".join(cells).strip())
            continue
        if len(code) > MAX_CODE:
            raise UserError(f"{draft.source}, line {line}: {shown(code)} is too long for a code, at over {MAX_CODE}.")
        draft.listed.append(draft.add_node(code))
        if label is not None and cells[label] and draft.labels.setdefault(code, cells[label]) != cells[label]:
            require(
                options.synonyms is not None,
                f"{draft.source}, line {line}: the code {shown(code)} is both {shown(draft.labels[code])} and "
                f"{shown(cells[label])}. If a spreadsheet dropped leading zeros, save the codes as text. "
                f"If they are names of one node, pass {flags(synonyms=label + 1)}.",
            )
            draft.add_synonyms(code, [cells[label]])
        if definition is not None and cells[definition]:
            draft.definitions.setdefault(code, cells[definition])
        if other_names:
            other_names.add(draft, code, cells)
    draft.skip_rows("code", blank, flags(code="COLUMN"))
    widths = [int(width) for width in options.levels] if options.levels else None
    draft.direction, parents = parents_of(draft, widths)
    for node, parent in enumerate(parents):
        if parent:
            draft.link(node, draft.numbers[parent])
    _check(draft, frame.describe(column))
    return draft


def _first_line(frame: Frame, column: int, options: ReaderOptions) -> int:
    """Above codes that have digits, a word that starts none of them is a title or a header."""
    codes = frame.columns[column]
    if options.header is False or sum(bool(re.search(r"\d", code)) for code in codes) <= len(codes) / 2:
        return 0
    for row, code in zip(frame.sample[:5], frame.grid[column], strict=False):
        if re.search(r"\d", code) or is_section(code) or sum(other.startswith(code) for other in codes) > 1:
            return row.line
    return 0


def _check(draft: Draft, column: str) -> None:
    require(
        draft.ends,
        f"{draft.source}: no code in {column} starts with another ({some(draft.numbers)}). Name another column.",
    )
    has_edge = np.bincount(draft.ends, minlength=len(draft.numbers)) > 0
    lone = [code for code, linked in zip(draft.numbers, has_edge.tolist(), strict=True) if not linked]
    require(
        len(lone) <= len(draft.numbers) / 2,
        f"{draft.source}: {len(lone):,} of the {len(draft.numbers):,} codes in {column} neither start with another nor "
        f"start one ({some(lone)}). If a spreadsheet dropped zeros, save the codes as text. Or name another column.",
    )
    empty = list(filter(is_section, lone))
    require(
        len(empty) < 2 or 2 * len(empty) <= sum(map(is_section, draft.numbers)),
        f"{draft.source}: the sections {some(empty)} hold no codes. Put each section's row above its own codes.",
    )


def look_like_codes(frame: Frame, column: int) -> bool:
    """Whether most cells extend an earlier one, other than by counting: 10 follows 9, and is no kind of 1."""
    cells = frame.columns[column]
    codes = {cell for cell in cells if re.fullmatch(r"[A-Z]{0,3}\d[\d.]*", cell)}
    counted = sum(code.isdecimal() and len(code) < 20 and str(int(code) + 1) in codes for code in codes)
    nested = sum(code[:-1].rstrip(".") in codes or code[:-2] in codes for code in codes)
    ordered = sum(map(str.__le__, cells, cells[1:]))
    return nested >= max(len(cells) / 2, 3) and ordered >= 0.7 * len(cells) and counted < 0.7 * len(codes)


def _label_column(frame: Frame, column: int, options: ReaderOptions) -> int | None:
    if options.label is not None:
        return frame.find(options.label)
    used = column, frame.pick(options.definition, set())
    texts = [other for other in frame.filled if other not in used and not frame.is_numeric(other)]
    texts = [other for other in texts if not is_synonyms(frame.titles[other])]
    texts = [other for other in texts if other != frame.pick(options.synonyms, set())] or texts
    if frame.pick(None, LABELS, *used) is None and (label := usual_language(frame)) is not None:
        return label
    for words in LABELS, DEFINITIONS:
        if titled := [other for other in texts if words.intersection(words_of(frame.titles[other]))]:
            return titled[0]
    return texts[0] if len(texts) == 1 else None
