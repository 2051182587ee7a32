"""The nodes among which a term is placed, and how alike a term is to each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from boxexp.hierarchy.edges import Edges
from boxexp.tasks.placement.spelling import Spelling
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy, Term
from boxexp.tasks.placement.term_encoder import NAME, OPENING, WHOLE

# The similarities, in order: these cosines between a term's vector and a node's, then those of spelling, then a blend.
COSINES = [
    (NAME, NAME), (WHOLE, WHOLE), (OPENING, OPENING), (OPENING, NAME), (WHOLE, NAME), (NAME, OPENING), (OPENING, WHOLE),
]  # fmt: skip
LETTERS = len(COSINES)
IN_NAME, IN_DEFINITION, BLEND = range(LETTERS + Spelling.COUNT - 2, LETTERS + Spelling.COUNT + 1)
SIMILARITIES = BLEND + 1

_SHARES = {0: 0.15, 1: 0.35, 2: 0.25, LETTERS: 0.05, LETTERS + 3: 0.1, LETTERS + 4: 0.1}  # in the blend
_PAIRS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Queries:
    """Terms to place. A node that is placed as if it were new must be `absent`, and have none of the `edges`."""

    terms: Sequence[Term]
    vectors: Tensor
    edges: Edges  # of the taxonomy as it stands for these terms
    absent: Numbers | None = None
    required: Edges | None = None  # rows of (term, node) that are scored however unlikely they seem

    def required_in(self, part: slice) -> tuple[Numbers, Numbers]:
        """Those of a part of the terms, which are numbered from its start."""
        terms, nodes = np.zeros((2, 0), int) if self.required is None else self.required.T
        inside = (part.start <= terms) & (terms < part.stop)
        return terms[inside] - part.start, nodes[inside]


@dataclass(frozen=True)
class Index:
    taxonomy: Taxonomy
    vectors: Tensor  # of each node, from `TermEncoder.vectors`

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling(self.taxonomy.terms)

    @cached_property
    def _by_kind(self) -> list[Tensor]:
        return [self.vectors[:, kind].float() for kind in (NAME, WHOLE, OPENING)]

    @cached_property
    def name_lengths(self) -> np.ndarray:
        return np.array([len(term.name.split()) for term in self.taxonomy.terms])

    def similarities(self, queries: Queries) -> Iterator[tuple[slice, Tensor]]:
        """A part of the terms at a time, as (`SIMILARITIES`, terms, nodes). The next part overwrites it."""
        nodes = len(self.taxonomy)
        size = min(max(1, _PAIRS_AT_ONCE // nodes), len(queries.terms), 256)
        memory = torch.empty(SIMILARITIES * size * nodes, dtype=torch.float32)
        for first in range(0, len(queries.terms), size):
            vectors = queries.vectors[part := slice(first, first + size)].float()
            alike = memory[: SIMILARITIES * len(vectors) * nodes].view(SIMILARITIES, -1, nodes)
            for row, (of_term, of_node) in enumerate(COSINES):
                torch.mm(vectors[:, of_term], self._by_kind[of_node].T, out=alike[row])
            for row, matrix in enumerate(self._spelling.compare(queries.terms[part]), LETTERS):
                matrix.toarray(out=alike[row].numpy())
            alike[BLEND] = 0
            for row, share in _SHARES.items():
                alike[BLEND].add_(alike[row], alpha=share)
            if queries.absent is not None:
                alike.numpy()[..., queries.absent] = 0
            yield part, alike
