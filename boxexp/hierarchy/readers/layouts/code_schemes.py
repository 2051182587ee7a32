"""How a classification states its tree in its codes.

111 is under 11, 311 under the range 31-33, 10A05 under the wildcard 10Axx, 0410 under the padded 0400, and 01 under
the section A or the chapter IV whose row is above it.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, pairwise

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.options import flags

MAX_RANGES = 2000  # each is compared with every other

_RANGE = re.compile(r"\(?([A-Z]*\d[\dA-Z]*) ?[-–] ?([A-Z]*\d[\dA-Z]*)\)?")
_SECTION = re.compile(r"[A-Z]{1,5}|[a-z]")
_ROMAN = re.compile(r"(?:Chapter )?(?:[IVXL]+|[ivxl]+)")
_WILDCARD = re.compile(r"(.*?\d.*?)[-. ]?[xX*]+(?:[-. ][xX*]+)*")
_PLAIN_WILDCARD = re.compile(r"(?:XX|[\d.A-Z]x+|\*)$")  # one capital X may be a digit of its own, as in T36.0X
_CHECK_DIGIT = re.compile(r"(?<=^\d{8})-\d$")
_LONGEST_PADDED = 16  # digits
_JUDGED = 2000  # codes, from which the widths of the levels are worked out
_NEARLY_ALL = 0.9

Range = tuple[str, str, str]  # its first code, its last, and its name


def is_section(code: str) -> bool:
    return bool(_SECTION.fullmatch(code) or _ROMAN.fullmatch(code))


def parents_of(draft: Draft, widths: list[int] | None) -> tuple[str, Iterable[str | None]]:
    """The rule in words, and the parent of each of the draft's codes. `widths` are the digits in each padded level."""
    codes = draft.numbers
    chapters = _chapters(codes)
    sections = _sections(codes, chapters)
    if padded := _padded(codes):
        cuts = list(accumulate(widths)) if widths else _cuts(draft.source, padded)
        length = len(next(iter(padded)))
        require(
            cuts[-1] == length, f"{draft.source}: --levels (data.levels) must add up to the {length} digits of a code."
        )
        if len(cuts) > 1:
            rule = f"codes are padded with zeros, in levels of {_widths(cuts)} digits"
            draft.codes |= {digits: code for digits, code in padded.items() if _CHECK_DIGIT.search(code)}
            above = {code: _padded_parent(digits, cuts, padded) for digits, code in padded.items()}
            return rule, (above.get(code) or sections.get(code) for code in codes)
    require(not widths, f"{draft.source} has no codes of one length, so it has no use for --code with --levels.")
    if _is_counted(codes):
        return "each code is under the one before its last dot", (_dotted_parent(code, codes) for code in codes)
    parents = zip(codes, _prefix_parents(draft, chapters), strict=True)
    return "each code is under its longest prefix", (parent or sections.get(code) for code, parent in parents)


def _chapters(codes: Collection[str]) -> set[str]:
    """The Roman numerals, unless I, V and X are letters among others. Or the few numbers among lettered codes."""
    numbers = [code for code in codes if code[0].isdecimal()]
    is_counted = 0 < len(numbers) < 100 and all(code.lstrip("0") == str(n) for n, code in enumerate(numbers, 1))
    if is_counted and any(re.match(r"[A-Z]+\d", code) for code in codes):
        return set(numbers)
    sections = [code for code in codes if not code[0].isdecimal() and is_section(code)]
    numerals = set(filter(_ROMAN.fullmatch, sections))
    if len(numerals) == len(sections) == 1:  # by itself, the I above I00 is a letter
        return set() if all(code.startswith(sections[0]) for code in codes) else numerals
    return numerals if len(numerals) == len(sections) or (sections[0] == "I" and "II" in numerals) else set()


def _sections(codes: Collection[str], chapters: set[str]) -> dict[str, str]:
    """The section above each code in the file. A letter holds only numbers, and a chapter holds any code."""
    sections, chapter, letter = {}, "", ""
    for code in codes:
        if code in chapters:
            chapter, letter = code, ""
        elif code[0].isdecimal():
            if letter or chapter:
                sections[code] = letter or chapter
        else:
            letter = code if _SECTION.fullmatch(code) else letter
            if chapter:
                sections[code] = chapter
    return sections


def _prefix_parents(draft: Draft, chapters: set[str]) -> Iterator[str | None]:
    codes = draft.numbers
    wildcards = _wildcards(codes)
    stems = {code: stem for stem, code in wildcards.items()}
    ranges = {} if wildcards else _ranges(codes)  # 10-11 is then a part of 10-XX
    require(len(ranges) <= MAX_RANGES, f"{draft.source} has over {MAX_RANGES:,} ranges of codes, which is the limit.")
    by_length: dict[int, list[Range]] = {}
    # The narrowest first, where one range is inside another.
    for span in sorted(sorted(ranges.values(), key=lambda span: span[1]), key=lambda span: span[0], reverse=True):
        by_length.setdefault(len(span[0]), []).append(span)

    def parent_of(code: str) -> str | None:
        first = last = stems.get(code, code)
        if code in ranges:
            first, last, _ = ranges[code]
        for length in range(len(first), 0, -1):
            low, high = first[:length], last[:length]
            if low == high and length < len(first):
                if low in wildcards:
                    return wildcards[low]
                # The chapter I holds I.1, but not II or I00.
                if low in codes and not (low in chapters and first[length] in "IVXLivxl0123456789"):
                    return low
            if length in by_length and (name := _range_round(low, high, by_length[length], code)):
                return name
        return None

    return (None if code in chapters else parent_of(code) for code in codes)


def _range_round(low: str, high: str, ranges: list[Range], code: str) -> str | None:
    """C7A could stand anywhere from C70 to C79, so a range must hold all of those, or else have it as an end."""
    lowest = low[:-1] + "0" if re.search(r"\d[A-Z]$", low) else low
    highest = high[:-1] + "9" if re.search(r"\d[A-Z]$", high) else high
    for start, end, name in ranges:
        holds = (start <= lowest and highest <= end) or (start <= low and high == end) or (start == low and high <= end)
        if holds and name != code:
            return name
    return None


def _ranges(codes: Collection[str]) -> dict[str, Range]:
    """No code is a range if some run backwards, as 02-01 would. Their hyphen then joins two levels."""
    matches = (_RANGE.fullmatch(code) for code in codes if "-" in code or "–" in code)
    ranges = {match[0]: (match[1], match[2], match[0]) for match in matches if match and len(match[1]) == len(match[2])}
    forwards = {code: span for code, span in ranges.items() if span[0] <= span[1]}
    return forwards if len(forwards) >= _NEARLY_ALL * len(ranges) else {}


def _wildcards(codes: Collection[str]) -> dict[str, str]:
    """Each code that ends in a wildcard, by what stands before that."""
    ending = [code for code in codes if code[-1] in "xX*"]
    if not any(map(_PLAIN_WILDCARD.search, ending)):
        return {}
    matches = filter(None, map(_WILDCARD.fullmatch, sorted(ending, key=len, reverse=True)))
    return {match[1]: match[0] for match in matches if match[1] not in codes}


def _is_counted(codes: Collection[str]) -> bool:
    """Whether 1.10 is the tenth part of 1, as its row follows those of 1.9. Otherwise it is a part of 1.1."""
    return any(code.endswith(".10") and before.startswith(f"{code[:-2]}9") for before, code in pairwise(codes))


def _dotted_parent(code: str, codes: Collection[str]) -> str | None:
    while code := code.rpartition(".")[0]:
        if code in codes:
            return code
    return None


def _padded(codes: Collection[str]) -> dict[str, str]:
    """Each code by its digits, if all have one length and some end in zero."""
    lengths: set[int] = set()
    padded: dict[str, str] = {}
    for code in codes:
        if code[0].isdecimal() or not is_section(code):
            digits = re.sub(r"[-. /]", "", _CHECK_DIGIT.sub("", code))
            lengths.add(len(digits))
            if len(lengths) > 1 or code[-1] in "xX*" or padded.setdefault(digits, code) != code:
                return {}
    is_padded = lengths and max(lengths) <= _LONGEST_PADDED and any(digits.endswith("0") for digits in padded)
    return padded if is_padded else {}


def _cut(digits: str, cut: int) -> str:
    return digits[:cut].ljust(len(digits), "0")


def _padded_parent(digits: str, cuts: list[int], padded: dict[str, str]) -> str | None:
    above = (_cut(digits, cut) for cut in reversed(cuts))
    return next((padded[other] for other in above if other != digits and other in padded), None)


def _cuts(source: str, padded: dict[str, str]) -> list[int]:
    """Where the levels end: as many as possible, such that no level of a code is zero and its parent is listed."""
    judged = list(padded)[:: len(padded) // _JUDGED + 1]
    length = len(judged[0])

    def is_level(start: int, end: int) -> bool:
        deeper = [digits for digits in judged if digits[start:].strip("0")]
        sound = sum(
            bool(digits[start:end].strip("0")) and (not start or _cut(digits, start) in padded) for digits in deeper
        )
        return sound >= _NEARLY_ALL * len(deeper) > 0

    # The ways with most levels of cutting the first `end` digits.
    best: dict[int, list[list[int]]] = {0: [[]]}
    for end in range(1, length + 1):
        ways = [[*cuts, end] for start in best if is_level(start, end) for cuts in best[start]]
        best[end] = [cuts for cuts in ways if len(cuts) == max(map(len, ways))][:100]
    ways = best[length] or [[length]]
    even = [cuts for cuts in ways if len({end - start for start, end in pairwise([0, *cuts])}) == 1]
    trees = {tuple(_padded_parent(digits, cuts, padded) for digits in judged): cuts for cuts in even or ways}
    choices = " or ".join(_widths(cuts) for cuts in list(trees.values())[:3])
    require(
        len(trees) == 1,
        f"{source} has codes that are padded with zeros, and its levels could have {choices} digits. "
        f"Beside --code, pass the digits of each level, as in {flags(levels=_widths(ways[0]))}.",
    )
    return next(iter(trees.values()))


def _widths(cuts: list[int]) -> str:
    return ",".join(str(end - start) for start, end in pairwise([0, *cuts]))
