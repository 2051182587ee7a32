"""How alike terms and nodes are in their words, with no pretrained model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from nltk.stem import PorterStemmer
from scipy.sparse import csr_array

from boxexp.tasks.placement.taxonomy import Term, words

Bag = dict[str, float]  # a weight for each word, phrase or run of letters

_FUNCTION_WORDS = frozenset(
    "a an and any are as at be by for from in is it its of on or that the to which with".split()  # noqa: SIM905
)
_LONGEST_NAME = 6  # in words, that is looked for in a text
_stem = lru_cache(1 << 18)(PorterStemmer().stem)


def stems(text: str) -> list[str]:
    tokens = words(text)
    return [_stem(word) for word in [word for word in tokens if word not in _FUNCTION_WORDS] or tokens]


def _phrases(tokens: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each run of words with its start and end, from the last to the first. Word order within it is ignored."""
    for start in reversed(range(len(tokens))):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
            yield start, end, " ".join(sorted(tokens[start:end]))


class _Words:
    def __init__(self, term: Term) -> None:
        self.name, self.definition = stems(term.name), stems(term.definition)

    def whole_name(self) -> Bag:
        return {" ".join(sorted(self.name)): 1.0}

    def name_words(self) -> Bag:
        return dict.fromkeys(self.name, 1.0)

    def name_letters(self) -> Bag:
        text = f" {' '.join(self.name)} "
        return dict.fromkeys((text[start : start + 4] for start in range(len(text) - 3)), 1.0)

    def last_word(self) -> Bag:
        """An English name ends in its kind: "rye bread" is a bread."""
        return dict.fromkeys(self.name[-1:], 1.0)

    def all_words(self) -> Bag:
        return dict.fromkeys(self.name + self.definition, 1.0)

    def opening_words(self) -> Bag:
        """A definition opens with its kind: "a bread made with rye"."""
        return {word: 0.6**place for place, word in reversed([*enumerate((self.definition or self.name[::-1])[:8])])}

    def name_phrases(self) -> Bag:
        count = len(self.name)
        return {text: (end - start + (end == count)) / (count + 1) for start, end, text in _phrases(self.name)}

    def definition_phrases(self) -> Bag:
        return {text: 3 / (3 + start) for start, _, text in _phrases(self.definition[:24])}


Reading = Callable[[_Words], Bag]

# The cosine, under TF-IDF, between a reading of the term and a reading of the node.
_COSINES: list[tuple[Reading, Reading]] = [
    (_Words.name_letters, _Words.name_letters),
    (_Words.name_words, _Words.name_words),
    (_Words.last_word, _Words.last_word),
    (_Words.all_words, _Words.all_words),
    (_Words.opening_words, _Words.opening_words),
    (_Words.opening_words, _Words.name_words),
    (_Words.name_words, _Words.opening_words),
]
# How prominently the node's whole name occurs in a reading of the term, or 0.
_MENTIONS: list[Reading] = [_Words.name_phrases, _Words.definition_phrases]


class _Postings:
    """The nodes' bags as a sparse matrix of (keys, nodes)."""

    def __init__(self, bags: list[Bag], cosine: bool) -> None:
        counts = Counter(key for bag in bags for key in bag)
        self._numbers, self._cosine = {key: number for number, key in enumerate(counts)}, cosine
        # The last is for a key that no node has. It is as rare as one that a single node has, because a node that
        # is left out for training still counts here, and must not look different from a new term.
        self._rarity = np.log1p(len(bags) / np.array([*counts.values(), 1]).clip(3))
        self._nodes = self._matrix(bags).T.tocsr()

    def _matrix(self, bags: list[Bag]) -> csr_array:
        rows = np.repeat(np.arange(len(bags)), [*map(len, bags)])
        keys = np.array([self._numbers.get(key, -1) for bag in bags for key in bag], np.int64)
        weights = np.array([weight for bag in bags for weight in bag.values()], float)
        if self._cosine:
            weights *= self._rarity[keys]
            weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        known, shape = keys >= 0, (len(bags), len(self._numbers))
        return csr_array((weights[known], (rows[known], keys[known])), shape, np.float32)

    def compare(self, bags: list[Bag]) -> csr_array:
        return self._matrix(bags) @ self._nodes


class Spelling:
    COUNT = len(_COSINES) + len(_MENTIONS)

    def __init__(self, nodes: Sequence[Term]) -> None:
        self._nodes = [*map(_Words, nodes)]

    @cached_property
    def _postings(self) -> list[tuple[Reading, _Postings]]:
        readings = {reading for _, reading in _COSINES}
        cosines = {reading: _Postings([*map(reading, self._nodes)], cosine=True) for reading in readings}
        names = _Postings([node.whole_name() for node in self._nodes], cosine=False)
        return [(of_term, cosines[of_node]) for of_term, of_node in _COSINES] + [
            (of_term, names) for of_term in _MENTIONS
        ]

    def compare(self, terms: Sequence[Term]) -> list[csr_array]:
        """`COUNT` matrices of (terms, nodes), from 0 to 1. The last two are the mentions in name and definition."""
        read = [*map(_Words, terms)]
        return [postings.compare([*map(reading, read)]) for reading, postings in self._postings]
