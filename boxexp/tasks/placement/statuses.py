"""Whether a term is new, is in the taxonomy already, or belongs to another field.

Each cut is set by asking the same of the taxonomy's own nodes, so a stored model needs nothing more.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from boxexp.hierarchy.variants import Variants
from boxexp.tasks.placement.index import Index
from boxexp.tasks.placement.taxonomy import Taxonomy, Term
from boxexp.tasks.placement.term_encoder import NAME, WHOLE, TermEncoder

_NEIGHBOURS = 3
_STRAYS, _TWINS = 0.08, 0.01  # the shares of the nodes that would be called unrelated, and duplicates by meaning
_LEAST_TWIN = 0.85  # a cosine; a small taxonomy may have no two nodes that are alike
_SAMPLE, _FEWEST_DEFINED, _PAIRS_AT_ONCE = 1000, 10, 1 << 24


class Status(NamedTuple):
    status: str = "new"
    duplicate_of: str = ""  # a node's id, or the name of an earlier term


class _Neighbours(NamedTuple):
    """Of each term."""

    nearest: np.ndarray  # a node
    likeness: np.ndarray  # to it, in what sets the taxonomy's nodes apart
    belonging: np.ndarray  # the mean cosine to a few, in which what the nodes have in common counts too


class _Space:
    """The nodes' vectors of one kind: of their names, or of their whole texts."""

    def __init__(self, index: Index, encoder: TermEncoder, kind: int) -> None:
        self._index, self._encoder, self._kind = index, encoder, kind
        self._centred, self._plain = self._views(index.vectors)

    def _views(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Unit vectors, with and without the nodes' mean taken away."""
        if not self._encoder.frozen:
            centred = normalize(vectors.cpu().float() - self._index.vectors.mean(0))
            return centred, centred
        centred, centre = vectors[:, self._kind].float(), self._encoder.centre[self._kind].cpu()
        along = centred @ centre
        lengths = (along**2 + 1 - centre @ centre).clamp(min=0).sqrt() - along  # which make the sums unit vectors again
        return centred, centre + lengths[:, None] * centred

    def neighbours(self, vectors: Tensor, absent: np.ndarray | None = None) -> _Neighbours:
        """`absent` has a node to leave out for each vector."""
        count, parts = len(self._plain), []
        for rows in torch.arange(len(vectors)).split(max(1, _PAIRS_AT_ONCE // count)):
            centred, plain = self._views(vectors[rows])
            likeness, cosines = centred @ self._centred.T, plain @ self._plain.T
            if absent is not None:
                itself = torch.arange(len(rows)), absent[rows.numpy()]
                likeness[itself] = cosines[itself] = -1
            best = likeness.max(1)
            parts.append((best.indices, best.values, cosines.topk(min(_NEIGHBOURS, count - 1)).values.mean(1)))
        return _Neighbours(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def cuts(self) -> tuple[float, float]:
        """The likeness above which a term is a duplicate, and the belonging below which it is unrelated."""
        terms = self._index.taxonomy.terms
        nodes = np.flatnonzero([self._kind == NAME or bool(term.definition) for term in terms])
        nodes = np.random.default_rng(0).permutation(nodes)[:_SAMPLE]
        vectors = self._index.vectors[nodes]
        if self._kind == NAME and not self._encoder.frozen:
            vectors = self._encoder.vectors([Term(terms[node].name) for node in nodes])
        _, likeness, belonging = self.neighbours(vectors, nodes)
        uses = Counter(term.name.casefold() for term in terms)
        unique = likeness[[uses[terms[node].name.casefold()] == 1 for node in nodes]]
        twin = float(np.quantile(unique, 1 - _TWINS)) if len(unique) else 1.0
        return max(twin, _LEAST_TWIN) + 1e-3, float(np.quantile(belonging, _STRAYS))  # the margin is for rounding


def _names(taxonomy: Taxonomy) -> Iterator[tuple[int, str]]:
    """Each node with each text that it is called by. Labels come first."""
    graph = taxonomy.graph
    numbers = {name: node for node, name in enumerate(graph.names)}
    numbers |= {alias: numbers[name] for alias, name in graph.aliases.items()}
    for name, node in numbers.items():
        yield node, graph.labels.get(name) or name
    for name, node in numbers.items():
        texts = [*graph.translations.get(name, {}).values(), *graph.synonyms.get(name, ())]
        if not name.isdecimal() and " > " not in name:  # an id may be a name too
            texts.append(name)
        yield from ((node, text) for text in texts)


class Screen:
    """Gives the statuses of one list of terms, a part at a time."""

    def __init__(self, index: Index, encoder: TermEncoder, names: Sequence[str]) -> None:
        self._index, self._encoder, self._spaces = index, encoder, dict[int, _Space]()
        known = [(node, Term(text).plain().name) for node, text in _names(index.taxonomy)]
        self._variants = Variants([*(text for _, text in known), *(Term(name).plain().name for name in names)])
        self._nodes: dict[tuple[str, str], list[int]] = defaultdict(list)
        for node, text in known:
            for key in self._variants.keys(text):
                self._nodes[key].append(node)
        self._earlier: dict[tuple[str, str], str] = {}
        defined = sum(bool(term.definition) for term in index.taxonomy.terms)
        self._reads_definitions = defined >= min(_FEWEST_DEFINED, len(index.taxonomy))

    def _space(self, kind: int) -> _Space:
        if kind not in self._spaces:
            self._spaces[kind] = _Space(self._index, self._encoder, kind)
        return self._spaces[kind]

    def statuses(self, names: Sequence[str], terms: Sequence[Term], vectors: Tensor) -> Iterator[Status]:
        """`names` are as the user gave them, and `terms` as the model reads them."""
        by_meaning = self._by_meaning(terms, vectors)
        for name, term, vector, status in zip(names, terms, vectors.cpu(), by_meaning, strict=True):
            keys = self._variants.keys(term.name)
            nodes = next((self._nodes[key] for key in keys if key in self._nodes), None)
            earlier = next((self._earlier[key] for key in keys if key in self._earlier), None)
            for key in keys:
                self._earlier.setdefault(key, name)
            if nodes:
                yield self._duplicate(self._likeliest(nodes, term, vector))
            else:
                yield Status("duplicate", earlier) if earlier else status

    def _likeliest(self, nodes: list[int], term: Term, vector: Tensor) -> int:
        """Among those that have the term's name: the one with that label, and then the one that is most alike."""
        labelled = [node for node in nodes if self._index.taxonomy.terms[node].name.casefold() == term.name.casefold()]
        nodes = labelled or nodes
        distances = (self._index.vectors[nodes].float() - vector.float()).flatten(1).norm(dim=1)
        return nodes[int(distances.argmin())]

    def _duplicate(self, node: int) -> Status:
        return Status("duplicate", self._index.taxonomy.graph.names[node])

    def _by_meaning(self, terms: Sequence[Term], vectors: Tensor) -> list[Status]:
        """A definition, where there is one, has the last word on whether a term belongs."""
        statuses = [Status()] * len(terms)
        is_defined = np.array([self._reads_definitions and bool(term.definition) for term in terms])
        by_name = np.ones_like(is_defined) if self._encoder.frozen else ~is_defined
        for kind, rows in (NAME, np.flatnonzero(by_name)), (WHOLE, np.flatnonzero(is_defined)):
            if not len(rows):
                continue
            twin, stray = self._space(kind).cuts
            for row, node, likeness, belonging in zip(rows, *self._space(kind).neighbours(vectors[rows]), strict=True):
                if likeness > twin:
                    statuses[row] = self._duplicate(node)
                elif belonging < stray and is_defined[row] == (kind == WHOLE):
                    statuses[row] = Status("unrelated")
        return statuses
