"""The text on a picture: what it says, how large it is, and where it goes. Lengths are in points."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, islice, pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font

SMALLEST, LARGEST = 5.0, 13.0  # font sizes
LEADING = 1.2  # the height of a line, in font sizes
_LONGEST = 48  # characters
_BREAKS = re.compile(r"(?<=[ _/-])(?![ _/-])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")  # where a line may end
_MOST_FREE = 60  # any more would hide the points that they name

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top


class Label(NamedTuple):
    node: int
    x: float  # of its centre
    y: float
    size: float


def plain(text: str) -> str:
    """One short, readable line. A WordNet name loses its sense: `sea_cow.n.01` is `sea cow`."""
    if synset := re.fullmatch(r"(\S+)\.[nvars]\.\d\d", text):
        text = synset[1].replace("_", " ")
    line = "".join(character if character.isprintable() else " " for character in text[:_LONGEST])
    return line if len(text) <= _LONGEST else line[:-1] + "…"


@cache
def _advance(character: str) -> float:
    font = get_font(findfont(FontProperties()))
    if not font.get_char_index(ord(character)):
        return 1.2  # whatever stands in for it is about square
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def extent(text: str) -> tuple[float, float]:
    """Width and height at size 1, with a margin."""
    lines = text.split("\n")
    return max(sum(map(_advance, line)) for line in lines) + 0.5, LEADING * len(lines)


def size_in(text: str, slot: Rectangle) -> float:
    """The largest size at which `text` fits."""
    (width, height), (left, bottom, right, top) = extent(text), slot
    return min((right - left) / width, (top - bottom) / height)


def wrapped(text: str, slot: Rectangle) -> str:
    """`text` on as many lines, up to three, as let it be largest. It breaks between words, also in CamelCase."""
    if slot[3] - slot[1] < 2 * LEADING * SMALLEST:
        return text
    breaks = [match.start() for match in _BREAKS.finditer(text) if match.start() < len(text)]
    ways = (
        "\n".join(text[start:end].rstrip() for start, end in pairwise([0, *cuts, len(text)]))
        for count in range(3)
        for cuts in combinations(breaks, count)
    )
    return max(ways, key=lambda way: min(size_in(way, slot), LARGEST))


def _apart(choices: Iterable[Iterable[Label]], texts: list[str], frame: Rectangle, gap: float) -> Iterator[Label]:
    """Of each node's choices, the first that is in the frame and clear of those already taken."""
    taken = np.empty((0, 4))
    for labels in choices:
        for label in labels:
            half = np.multiply(extent(texts[label.node]), label.size / 2)
            centre = label.x, label.y
            low, high = centre - half, centre + half
            collides = ((taken[:, :2] < high) & (low < taken[:, 2:])).all(1).any()
            if not collides and (frame[:2] <= low).all() and (high <= frame[2:]).all():
                taken = np.vstack([taken, [*low - gap, *high + gap]])
                yield label
                break


def in_slots(texts: list[str], slots: np.ndarray, largest: list[float], frame: Rectangle) -> list[Label]:
    """Each label that is legible in the middle of its own rectangle."""
    centres = (slots[:, :2] + slots[:, 2:]) / 2
    labels = (
        Label(node, x, y, min(size_in(texts[node], slots[node]), largest[node])) for node, (x, y) in enumerate(centres)
    )
    return list(_apart(([label] for label in labels if label.size >= SMALLEST), texts, frame, -1e-6))


def beside(texts: list[str], anchors: np.ndarray, sizes: list[float], frame: Rectangle) -> list[Label]:
    """Labels that touch their anchors, for the nodes with the largest type that have room."""

    def around(node: int) -> Iterator[Label]:
        (x, y), (width, height) = anchors[node], np.multiply(extent(texts[node]), sizes[node] / 2)
        for right, up in (1, 1), (1, -1), (-1, 1), (-1, -1):
            yield Label(node, x + right * (width + 1), y + up * (height + 1), sizes[node])

    nodes = sorted(range(len(texts)), key=lambda node: -sizes[node])
    return list(islice(_apart(map(around, nodes), texts, frame, 4), _MOST_FREE))
