"""Ids for new nodes, in the style of those that a file has."""

import os
import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import count
from urllib.parse import quote

_NUMBERED = re.compile(r"(.*?)(\d{1,18})")
_UUID = re.compile(r"(.*?)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_STEP = re.compile(r"([.:/_-]?)(\d{1,4})")


class NewIds:
    """`pairs` are the ids of children and their parents. No id in `ids` or `retired` is given again."""

    def __init__(
        self, ids: Sequence[str], pairs: Collection[tuple[str, str]] = (), retired: Iterable[str] = ()
    ) -> None:
        self._ids, self._taken = ids, {*ids, *retired}
        steps = (_STEP.fullmatch(child.removeprefix(parent)) for child, parent in pairs if child.startswith(parent))
        self._steps: dict[str, tuple[str, int]] = {}  # by parent, where a child's id extends its parent's
        if sum(map(bool, steps)) > 0.9 * len(pairs) > 0:
            for child, parent in pairs:
                if child.startswith(parent) and (step := _STEP.fullmatch(child.removeprefix(parent))):
                    self._steps[parent] = step[1], len(step[2]) if step[2][0] == "0" or not step[1] else 1
        self._uuid, self._number = (_usual_start(pattern, ids) for pattern in (_UUID, _NUMBERED))
        numbers = [match[2] for match in map(_NUMBERED.fullmatch, self._taken) if match and match[1] == self._number]
        self._width = max((len(digits) for digits in numbers if digits[0] == "0"), default=1)
        self._counter = count(max(map(int, numbers), default=0) + 1)

    def make(self, label: str, parent: str = "", given: str = "", reserved: Collection[str] = ()) -> str:
        free = (one for one in self._candidates(label, parent) if one not in self._taken and one not in reserved)
        new = given or next(free)
        self._taken.add(new)
        return new

    def objection(self, given: str, parent: str, must_nest: bool) -> str:
        """Why an id that a user chose cannot be given, or nothing. A spreadsheet may have saved 007 as 7."""
        if given in self._taken or (given.isdecimal() and given.lstrip("0") in self._numbers):
            return "they are taken"
        if must_nest and self._steps:
            fits = given.startswith(parent) and bool(_STEP.fullmatch(given.removeprefix(parent)))
        else:
            fits = _namespace(given) in self._namespaces and not (_namespace(given) and " " in given)
        return "" if fits else "they lack the form of the taxonomy's ids"

    @cached_property
    def _numbers(self) -> set[str]:
        return {one.lstrip("0") for one in self._taken if one.isdecimal()}

    @cached_property
    def _namespaces(self) -> set[str]:
        return set(map(_namespace, self._ids))

    def _candidates(self, label: str, parent: str) -> Iterable[str]:
        if self._steps:
            peers = (step for other, step in self._steps.items() if len(other) == len(parent))
            mark, width = self._steps.get(parent) or next(peers, None) or next(iter(self._steps.values()))
            tails = (one.removeprefix(parent + mark) for one in self._taken if one.startswith(parent + mark))
            used = [int(tail) for tail in tails if tail.isdecimal() and (mark or len(tail) == width)]
            # A gap may be the id of a node that was removed, so it is filled only if the digits run out.
            first = max(used, default=0) + 1
            return (f"{parent}{mark}{n:0{width}}" for n in count(first if mark or first < 10**width else 1))
        if self._uuid is not None:
            return (f"{self._uuid}{uuid.uuid5(uuid.NAMESPACE_URL, f'{parent} {label} {n}')}" for n in count())
        if self._number is not None:
            return (f"{self._number}{n:0{self._width}}" for n in self._counter)
        return (self._spelled(label) + (str(n) if n > 1 else "") for n in count(1))

    def _spelled(self, label: str) -> str:
        """As in `cat-rye-bread`, `RYE_BREAD` or `http://example.org/RyeBread`."""
        starts = Counter(map(_namespace, self._ids))
        start = starts.most_common(1)[0][0] or re.sub(r"[^_.-]*$", "", os.path.commonprefix(self._ids))  # noqa: RUF071
        ends = [one.removeprefix(start) for one in self._ids if one.startswith(start)]
        text, words = "".join(ends), re.findall(r"[^\W_]+", label) or [quote(label, safe="")]
        mark = max("-_ ", key=text.count)
        if not text.isupper() and sum(end[:1].isupper() for end in ends) > len(ends) / 2:
            return start + (mark if mark in text else "").join(word[0].upper() + word[1:] for word in words)
        return start + (mark.join(words).upper() if text.isupper() else mark.join(words).lower())


def _namespace(one: str) -> str:
    return re.sub(r"[^/#:]*$", "", one)


def _usual_start(pattern: re.Pattern[str], ids: Sequence[str]) -> str | None:
    """What most of the ids have before their number, or None if they have none."""
    starts = Counter(match[1] for match in map(pattern.fullmatch, ids) if match)
    return next((start for start, times in starts.most_common(1) if 2 * times >= len(ids)), None)
