"""Names that differ only in case, hyphens, English plurals or the order of their words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

_RULES = """s: ies:y ses:s xes:x zes:z zzes:z ches:ch shes:sh oes:o ies:i ves:f ves:fe ses:sis xes:xis ices:ex ices:ix
    ae:a i:us a:um ata:a ena:enon ria:rion era:us ora:us eaux:eau
    men:man children:child people:person feet:foot teeth:tooth geese:goose mice:mouse lice:louse oxen:ox"""
# The ending of a plural and of its singular, the likeliest first.
PLURAL_ENDINGS = [rule.split(":") for rule in _RULES.split()]
_BETWEEN_WORDS = re.compile(r"[\s_,;:/()\[\]\u2010-\u2015\u00ad-]+")


def _words(name: str) -> list[str]:
    """Signs such as those of C++ and C# stay."""
    text = re.sub(r"['’]|\.(?!\d)", "", unicodedata.normalize("NFKC", name).casefold()).replace("&", " and ")
    return _BETWEEN_WORDS.sub(" ", text).split() or [name]


def _singulars(word: str) -> Iterator[str]:
    for plural, singular in PLURAL_ENDINGS if not word.endswith("ss") else ():
        if word.endswith(plural) and (len(word) > len(plural) + 1 or len(plural) > 2):
            yield word.removesuffix(plural) + singular


class Variants:
    """A word counts as a plural only if its singular is in one of the `names`, so no dictionary is needed.

    A stemmer would also join words such as organ and organization.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._known = {word for words in map(_words, names) for word in (*words, "".join(words))}
        self._singular: dict[str, str] = {}

    def keys(self, name: str) -> list[tuple[str, str]]:
        """Two names are variants if they share a key. The closest kind of likeness comes first."""
        words = _words(name)
        singulars = list(map(self._reduced, words))
        keys = [("same", " ".join(words)), ("singular", " ".join(singulars)), ("sorted", " ".join(sorted(singulars)))]
        if not re.search(r"\d \d", keys[0][1]):  # 1-2 is neither 12 nor 2-1
            return [*keys, ("joined", self._reduced("".join(words))), ("joined", "".join(singulars))]
        return keys[:2]

    def _reduced(self, word: str) -> str:
        if word not in self._singular:
            self._singular[word] = word  # first, since the rules may lead in a circle
            if singular := next(filter(self._known.__contains__, _singulars(word)), None):
                self._singular[word] = self._reduced(singular)
        return self._singular[word]


def are_variants(first: str, second: str) -> bool:
    variants = Variants([first, second])
    return not set(variants.keys(first)).isdisjoint(variants.keys(second))
