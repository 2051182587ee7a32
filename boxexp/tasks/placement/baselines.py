"""Three ways to choose a parent with no training. Each has variants, of which the validation terms choose one."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from boxexp.tasks.placement.index import COSINES, IN_DEFINITION, IN_NAME, LETTERS, SIMILARITIES, Index, Queries
from boxexp.tasks.placement.shortlist import votes
from boxexp.tasks.placement.splits import HeldOut
from boxexp.tasks.placement.taxonomy import as_matrix

_VOTERS = (1, 3, 5, 10, 20, 40)


def _variants(similarities: Tensor, up: csr_array, lengths: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The name of a baseline, and one variant's scores of (terms, nodes)."""
    alike, children = similarities.numpy(), up.sum(0)
    fallback = alike[LETTERS] / 1e3  # where no name is mentioned, the nearest spelling
    for in_name, size, length in product((0.2, 1, 5), (0, 0.1, 1), (0, 0.5)):
        mentions = in_name * alike[IN_NAME] + alike[IN_DEFINITION]
        yield "string", mentions * (1 + size * np.log1p(children) + length * lengths).astype(np.float32) + fallback
    for row in range(len(COSINES)):
        yield "cosine", alike[row]
    best, neighbours = (found.numpy() for found in similarities.topk(min(max(_VOTERS), len(children))))
    for row, count in product(range(SIMILARITIES), _VOTERS):
        for weights in (best[row], best[row].clip(0) ** 8):
            yield "vote", votes(weights[:, :count], neighbours[row, :, :count], len(children)) @ up


def _hits1(index: Index, part: HeldOut, vectors: Tensor) -> dict[str, np.ndarray]:
    """Of each variant of each baseline."""
    edges, count, choices = index.taxonomy.edges, len(index.taxonomy), []
    up = as_matrix(edges, count, count)
    for _, alike in index.similarities(Queries(part.terms, vectors, edges)):
        firsts = [(name, scores.argmax(1)) for name, scores in _variants(alike, up, index.name_lengths)]
        choices.append(np.stack([nodes for _, nodes in firsts], 1))
    names, hits = np.array([name for name, _ in firsts]), part.are_parents(np.concatenate(choices)).mean(0)
    return {name: hits[names == name] for name, _ in firsts}


def baselines(index: Index, valid: tuple[HeldOut, Tensor], test: tuple[HeldOut, Tensor]) -> dict[str, float]:
    """The test terms' hits1 under each. The terms come with their vectors."""
    tuning, tested = _hits1(index, *valid), _hits1(index, *test)
    return {name: float(tested[name][hits.argmax()]) for name, hits in tuning.items()}
