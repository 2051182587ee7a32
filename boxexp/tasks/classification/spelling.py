"""The words, pairs of words and runs of letters of a text."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import torch
from nltk.stem import PorterStemmer
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from torch import Tensor

_MOST_CHARACTERS = 2000  # of a text, whose spelling is read
_stem = lru_cache(1 << 18)(PorterStemmer().stem)


def _words(text: str) -> list[str]:
    return [_stem(word) for word in re.findall(r"\w+", text[:_MOST_CHARACTERS].casefold())]


def _pairs(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(_words(text))]


def _letters(text: str) -> list[str]:
    words = [f" {word} " for word in text[:_MOST_CHARACTERS].casefold().split()]
    return [word[start : start + 4] for word in words for start in range(max(len(word) - 3, 1))]


READINGS = _words, _pairs, _letters


def hashed_words(texts: Sequence[str], width: int) -> Tensor:
    """A unit vector for each text, to which each of its words adds at a place of its own."""
    hashing = HashingVectorizer(analyzer=_words, n_features=width, dtype=np.float32)
    return torch.from_numpy(hashing.transform(texts).toarray())


class Spelling:
    """TF-IDF of one reading of the examples, singly and pooled by label. `members` is (labels, examples)."""

    def __init__(self, reading: Callable[[str], list[str]], texts: Sequence[str], members: csr_array) -> None:
        self._count = HashingVectorizer(analyzer=reading, binary=True, norm=None, dtype=np.float32).transform
        counts = self._count(texts)
        pooled = members @ counts
        self._by_example, self._by_label = TfidfTransformer().fit(counts), TfidfTransformer(sublinear_tf=True)
        self._labels = self._by_label.fit_transform(pooled).T.tocsr()
        self._examples, self._has = self.tfidf(texts).T.tocsr(), self._labels.sign()

    def tfidf(self, texts: Sequence[str]) -> csr_array:
        return self._by_example.transform(self._count(texts))

    def compare(self, texts: Sequence[str]) -> list[Tensor]:
        """Cosines with each example and with each label's pool, and the share of the text that the pool covers."""
        weighted = self._by_label.transform(self._count(texts))
        products = self.tfidf(texts) @ self._examples, weighted @ self._labels, weighted.power(2) @ self._has
        return [torch.from_numpy(product.toarray()).float() for product in products]
