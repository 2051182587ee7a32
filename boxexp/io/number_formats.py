"""A number as a spreadsheet shows it, where its format makes it a code: 7 under `000` is 007."""

import re
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

from boxexp.io.table import as_text

_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?\d+(?:\.\d+)?)\]")
# A digit's place, the decimal point, or text that is shown as it is. The rest make an amount, and not a code.
_TOKEN = re.compile(
    r'(?P<place>[0#.])|"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<plain>[-/:() ])|\[[^]]*\]|_.|(?P<other>.)'
)


def as_shown(value: float, number_format: str) -> str:
    """The plain value where the format rounds it, or is one for amounts."""
    plain = as_text(value)
    if number_format == "General" or value < 0:
        return plain
    pieces = _pieces(_section(value, number_format))
    places = "".join(piece for piece, is_place in pieces if is_place)
    whole_places, _, fraction_places = places.partition(".")
    whole, _, fraction = plain.lstrip("0").partition(".")
    if not whole_places or "." in fraction_places or "e" in plain or len(fraction) > len(fraction_places):
        return plain
    # Digits fill the places from the point outwards, and the first place takes any that are left over.
    digits = [whole[: -len(whole_places) + 1 or None], *_padded(whole, len(whole_places))[1:]]
    if "." in places:
        digits += [".", *fraction, *[""] * (len(fraction_places) - len(fraction))]
    filled = (digit or place.strip("#") for digit, place in zip(digits, places, strict=True))
    return "".join(next(filled) if is_place else piece for piece, is_place in pieces).strip().removesuffix(".")


def _padded(digits: str, length: int) -> list[str]:
    return [*[""] * length, *digits][-length:]


def _section(value: float, number_format: str) -> str:
    """A format may have several, as in `[<100]00;00\\.00`."""
    for section in number_format.split(";"):
        condition = _CONDITION.search(section)
        if not condition or _COMPARISONS[condition[1]](value, float(condition[2])):
            return section
    return ""


@lru_cache(1000)
def _pieces(section: str) -> list[tuple[str, bool]]:
    """Each piece, and whether it is a digit's place or the point."""
    tokens = list(_TOKEN.finditer(section))
    if any(token["other"] for token in tokens):
        return []
    return [(token[token.lastgroup], token.lastgroup == "place") for token in tokens if token.lastgroup]
