"""How near a text is to each label's examples, in meaning and in spelling. A label's own texts are examples too."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import torch
from nltk.stem import PorterStemmer
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from torch import Tensor
from torch.nn.functional import normalize

# The weight of each kind of evidence, until validation data says otherwise. They were fitted on the validation items
# of NAICS and the job titles.
USUAL_WEIGHTS = {
    "head": 1.0,
    "centre": 6.0,
    "definition": 3.0,
    "nearest": 1.0,
    "examples": 0.2,
    "words/nearest": -1.0,
    "words/pooled": 0.0,
    "words/covered": 2.0,
    "pairs/nearest": 1.0,
    "pairs/pooled": 3.0,
    "pairs/covered": 0.0,
    "letters/nearest": 1.0,
    "letters/pooled": 1.0,
    "letters/covered": 3.0,
}

_MOST_CHARACTERS = 2000  # of a text, whose spelling is read
_stem = lru_cache(1 << 18)(PorterStemmer().stem)


def _words(text: str) -> list[str]:
    return [_stem(word) for word in re.findall(r"\w+", text[:_MOST_CHARACTERS].casefold())]


def _pairs(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(_words(text))]


def _letters(text: str) -> list[str]:
    words = [f" {word} " for word in text[:_MOST_CHARACTERS].casefold().split()]
    return [word[start : start + 4] for word in words for start in range(max(len(word) - 3, 1))]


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


class Neighbours:
    """`marks` is (examples, choices). The first examples are the choices' own texts with their definitions."""

    def __init__(self, texts: Sequence[str], vectors: Tensor, marks: csr_array) -> None:
        self.texts, self.vectors, self.marks = texts, vectors.half().float(), marks  # as they are stored
        self._members = marks.T.astype(np.float32).tocsr()
        self._centres = normalize(torch.from_numpy(self._members @ self.vectors.numpy()), dim=1)
        self._examples, self._choices = (torch.from_numpy(side).long() for side in marks.nonzero())

    @cached_property
    def spellings(self) -> list[Spelling]:
        return [Spelling(reading, self.texts, self._members) for reading in (_words, _pairs, _letters)]

    def _nearest(self, cosines: Tensor) -> Tensor:
        nearest, choices = torch.zeros(len(cosines), len(self._centres)), self._choices.expand(len(cosines), -1)
        return nearest.scatter_reduce_(1, choices, cosines.index_select(1, self._examples), "amax")

    def evidence(self, texts: Sequence[str], vectors: Tensor) -> Iterator[Tensor]:
        """Each is (texts, choices). They come in the order of `USUAL_WEIGHTS`, after the head's."""
        cosines = vectors @ self.vectors.T
        yield vectors @ self._centres.T
        yield cosines[:, : len(self._centres)]
        yield self._nearest(cosines)
        yield torch.bincount(self._choices).log().expand(len(texts), -1)
        for spelling in self.spellings:
            by_example, pooled, covered = spelling.compare(texts)
            yield from (self._nearest(by_example), pooled, covered)


def fit_weights(evidence: Tensor, are_right: Tensor, prior: float = 0.5) -> Tensor:
    """From (items, candidates, kinds), by the likelihood of the right ones. With few items they stay near the usual."""
    usual, has_right = torch.tensor([*USUAL_WEIGHTS.values()]), are_right.any(1)
    with torch.inference_mode(False), torch.enable_grad():
        evidence, are_wrong = evidence[has_right].clone(), ~are_right[has_right]
        weights = usual.clone().requires_grad_()
        optimizer = torch.optim.LBFGS([weights], max_iter=50, line_search_fn="strong_wolfe")

        def cost() -> Tensor:
            optimizer.zero_grad()
            log_p = (evidence @ weights).log_softmax(1).masked_fill(are_wrong, -torch.inf).logsumexp(1)
            total = (prior * (weights - usual).square().sum() - log_p.sum()) / (len(log_p) + 1)
            total.backward()
            return total

        optimizer.step(cost)
    return weights.detach()
