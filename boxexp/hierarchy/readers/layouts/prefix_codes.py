"""Codes that nest by prefix: 111 is under 11, 311 under the range 31-33, and 01 under the section A above it."""

import re

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown, some
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.hierarchy.readers.words import DEFINITIONS, LABELS, words_of

MAX_CODE = 100  # characters
MAX_RANGES = 2000  # each is compared with every other

_RANGE = re.compile(r"([A-Z]*\d+) ?[-–] ?([A-Z]*\d+)")
_SECTION = re.compile(r"[A-Z]{1,5}|[a-z]")

Range = tuple[str, str, str]  # its first code, its last, and its name


def read_codes(frame: Frame, column: int, options: ReaderOptions) -> Draft:
    label = _label_column(frame, column, options)
    definition = frame.pick(options.definition, DEFINITIONS, column, label)
    draft = frame.draft(
        "codes", "each code is under its longest prefix", code=column, label=label, definition=definition
    )
    sections: dict[str, str] = {}  # of each numbered code
    section, blank, reused = "", [], []
    for line, cells in frame.whole_rows():
        if not (code := cells[column]):
            blank.append(" ".join(cells).strip())
            continue
        if len(code) > MAX_CODE:
            raise UserError(f"{draft.source}, line {line}: {shown(code)} is too long for a code, at over {MAX_CODE}.")
        draft.add_node(code)
        if _SECTION.fullmatch(code):
            section = code
        elif section and code[0].isdecimal():
            sections.setdefault(code, section)
        if label is not None and cells[label] and draft.labels.setdefault(code, cells[label]) != cells[label]:
            reused.append(code)
        if definition is not None and cells[definition]:
            draft.definitions.setdefault(code, cells[definition])
    _link(draft, sections)
    require(
        draft.ends,
        f"{draft.source}: no code in {frame.describe(column)} starts with another ({some(draft.numbers)}). "
        "Remove any zeros that pad the codes to one length, or name another column.",
    )
    draft.warn_of("Rows with no code, which are skipped", blank)
    draft.warn_of(
        "Codes with several labels", reused, "If a spreadsheet dropped leading zeros, save the codes as text."
    )
    counted = [code for code in draft.numbers if code.endswith(".10") and f"{code[:-2]}9" in draft.numbers]
    fix = flags(path_column=column + 1, separator=".")
    draft.warn_of("Codes that are put under .1, but may follow .9", counted, f"If they do, pass {fix}.")
    return draft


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
    definition = frame.pick(options.definition, set())
    texts = [other for other in frame.filled if other not in (column, definition) and not frame.is_numeric(other)]
    for words in LABELS, DEFINITIONS:
        if titled := [other for other in texts if words.intersection(words_of(frame.titles[other]))]:
            return titled[0]
    return texts[0] if len(texts) == 1 else None


def _link(draft: Draft, sections: dict[str, str]) -> None:
    codes = draft.numbers
    ranges = {code: span for code in codes if (span := _as_range(code))}
    require(len(ranges) <= MAX_RANGES, f"{draft.source} has over {MAX_RANGES:,} ranges of codes, which is the limit.")
    # The narrowest first, where one range is inside another.
    spans = sorted(sorted(ranges.values(), key=lambda span: span[1]), key=lambda span: span[0], reverse=True)
    by_length = {length: [span for span in spans if len(span[0]) == length] for length in {len(s[0]) for s in spans}}
    is_roman = all(re.fullmatch("[IVXL]+", section) for section in sections.values())

    def parent_of(code: str) -> str | None:
        if sections and is_roman and _SECTION.fullmatch(code):  # II is not under I
            return None
        first, last, _ = ranges.get(code, (code, code, code))
        for length in range(len(first), 0, -1):
            low, high = first[:length], last[:length]
            if low == high and length < len(first) and low in codes:
                return low
            for start, end, name in by_length.get(length, ()):
                if start <= low and high <= end and name != code:
                    return name
        return sections.get(code)

    for code in codes:
        if parent := parent_of(code):
            draft.add_edge(code, parent)


def _as_range(code: str) -> Range | None:
    match = _RANGE.fullmatch(code)
    return (match[1], match[2], code) if match and len(match[1]) == len(match[2]) and match[1] < match[2] else None
