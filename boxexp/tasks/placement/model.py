"""A trained model that places new terms in its taxonomy."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple, Self

import networkx as nx
import numpy as np
import torch

from boxexp.encoders import FrozenEncoder, LSTMEncoder, TransformerEncoder
from boxexp.errors import UserError, require
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers.draft import some
from boxexp.io.table import clean_text
from boxexp.metrics.calibration import probabilities
from boxexp.objectives.classifier import PairNetwork
from boxexp.runs.descriptions import describe, name_of
from boxexp.runs.networks import load_weights, network_weights, rebuild_all
from boxexp.runs.storage import Arrays, Description, SavedModel
from boxexp.tasks.placement.findings import KINDS, Finding, find
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.scorer import Ranker, Ranking, RegionScorer, Scorer
from boxexp.tasks.placement.shortlist import CANDIDATES
from boxexp.tasks.placement.statuses import Screen, Status
from boxexp.tasks.placement.taxonomy import Numbers, Taxonomy, Term, words
from boxexp.tasks.placement.term_encoder import TermEncoder

log = logging.getLogger(__name__)

VERSION = 1  # of the features and of what is stored. A ranker's weights mean nothing under another

_TERMS_AT_ONCE = 1024
_TEXTS = ("names", "labels", "definitions", "aliases", "synonyms", "translations")
_BUILT_IN: list[Any] = [FrozenEncoder.rebuild, LSTMEncoder.rebuild, TransformerEncoder.rebuild, PairNetwork]


class Placement(NamedTuple):
    parent: str  # the node's id
    probability: float
    path: tuple[str, ...]  # labels, from a root down to the parent


class Review(NamedTuple):
    status: str  # new, duplicate or unrelated
    duplicate_of: str  # a node's id, or the name of an earlier term
    placements: list[Placement]


def build_scorer(kind: str, terms: TermEncoder, geometry: Any, score: Any, negatives: int = 0) -> Scorer:
    require(kind in ("both", "ranker", "geometry"), f"placement.scorer is both, ranker or geometry, not {kind!r}.")
    if kind == "geometry":
        return RegionScorer(terms, geometry, score, negatives)
    return Ranker(terms, geometry, score, with_geometry=kind == "both")


def calibrated(ranking: Ranking, terms: Iterable[Term], platt_params: np.ndarray) -> np.ndarray:
    """`platt_params` has the calibration of terms with no definition, and then that of terms with one."""
    return probabilities(ranking.log_p, platt_params[[int(bool(term.definition)) for term in terms]].T[..., None])


class PlacementModel(SavedModel):
    """A trained model that places new terms in a taxonomy, as `boxexp.load` returns it."""

    usage = "This model places new terms. It answers `boxexp place RUN TEXT` and `boxexp audit RUN`."

    def __init__(self, kind: str, scorer: Scorer, index: Index, platt_params: np.ndarray) -> None:
        self._kind, self._scorer, self._index, self._platt_params = kind, scorer, index, platt_params
        self._taxonomy = index.taxonomy

    def state(self) -> tuple[Description, Arrays]:
        graph, scorer, encoder = self._taxonomy.graph, self._scorer, self._scorer.terms.encoder
        description = {
            "version": VERSION,
            "scorer": self._kind,
            "frozen": scorer.terms.frozen,
            "encoder": {"_target_": name_of(encoder.rebuild)} | encoder.blueprint(),
            "geometry": describe(scorer.geometry),
            "score": describe(scorer.score),
            "taxonomy": {key: getattr(graph, key) for key in _TEXTS},
        }
        weights = network_weights(scorer)
        arrays = {"edges": graph.edges, "vectors": self._index.vectors.cpu().numpy(), "calibration": self._platt_params}
        return description, weights | arrays

    @classmethod
    def from_state(cls, description: Description, arrays: Arrays, trust: bool) -> Self:
        require(description["version"] == VERSION, "This model of placement needs a newer boxexp.")
        parts = [description[key] for key in ("encoder", "geometry", "score")]
        encoder, geometry, score = rebuild_all(parts, trust, _BUILT_IN)
        encoder.body.requires_grad_(not description["frozen"])
        with torch.random.fork_rng([]):
            scorer = build_scorer(description["scorer"], TermEncoder(encoder), geometry, score)
        graph = Graph(edges=arrays.pop("edges"), **description["taxonomy"])
        index, platt_params = Index(Taxonomy(graph), torch.from_numpy(arrays.pop("vectors"))), arrays.pop("calibration")
        load_weights(scorer, arrays)
        return cls(description["scorer"], scorer, index, platt_params)

    def place(self, name: str, definition: str = "", top: int = 5) -> list[Placement]:
        """The likeliest parents of one term, best first, as named tuples (parent, probability, path)."""
        return next(self.place_all([(name, definition)], top))

    def place_all(self, terms: Iterable[str | tuple[str, str]], top: int = 5) -> Iterator[list[Placement]]:
        """Such a list for each name, or (name, definition), in turn. The terms are not candidates for each other."""
        return (review.placements for review in self._review(self._given(terms, top), top, None))

    def review(self, terms: Iterable[str | tuple[str, str]], top: int = 5) -> Iterator[Review]:
        """For each term in turn, a named tuple (status, duplicate_of, placements).

        The status is "new", "duplicate" or "unrelated", and a term of any status has its likeliest parents.
        """
        given = self._given(terms, top)
        return self._review(given, top, Screen(self._index, self._scorer.eval().terms, [term.name for term in given]))

    def audit(self, top: int | None = None, threshold: float = 0.5) -> list[Finding]:
        """Suspect edges, missing parents, redundant edges and duplicates whose probability is `threshold` or more.

        Each is a named tuple (finding, child, parent, score, alternative). `top` keeps the likeliest of each kind.
        """
        require(top is None or top >= 1, f"top must be at least 1, not {top}.")
        require(0 <= threshold <= 1, f"threshold is a probability from 0 to 1, not {threshold}.")
        with torch.no_grad():
            findings = [one for one in find(self._index, self._rank) if one.score >= threshold]
        return [one for kind in KINDS for one in [one for one in findings if one.finding == kind][:top]]

    def label(self, node: str) -> str:
        """The readable name of the node with this id."""
        return self._taxonomy.graph.labels.get(node) or node

    def sample_scores(self) -> np.ndarray:
        _, _, chances = self._rank_new(self._taxonomy.terms[-8:])
        return np.sort(chances)[:, -5:].ravel()

    def _given(self, terms: Iterable[str | tuple[str, str]], top: int) -> list[Term]:
        require(top >= 1, f"top must be at least 1, not {top}.")
        require(not isinstance(terms, str), "This takes a list of terms. For one term, use place.")
        given = [_checked(term) for term in terms]
        if top > CANDIDATES < len(self._taxonomy):
            log.info(f"A term has {CANDIDATES} candidates, so no more are listed.")
        self._remark_on(given)
        return given

    def _rank(self, queries: Queries) -> Ranking:
        return self._scorer.eval().rank(self._index, self._scorer.prepare(self._index, queries))

    def _as_read(self, term: Term) -> Term:
        return (term if self._taxonomy.has_definitions else Term(term.name)).plain()

    @torch.no_grad()
    def _rank_new(self, given: list[Term]) -> tuple[torch.Tensor, Numbers, np.ndarray]:
        """The vectors of each, its candidates and their probabilities. A node's parents are among those of its id."""
        taxonomy, rows = self._taxonomy, {term: row for row, term in enumerate(dict.fromkeys(given))}
        terms, same = [*map(self._as_read, rows)], np.array([self._numbers.get(term.name, -1) for term in rows])
        known = np.flatnonzero(same >= 0)
        required = taxonomy.parents.leaving(same[known])
        required[:, 0] = np.repeat(known, np.diff(taxonomy.parents.starts)[same[known]])
        vectors, order = self._scorer.eval().terms.vectors(terms), [rows[term] for term in given]
        ranking = self._rank(Queries(terms, vectors, taxonomy.edges, required=required))
        return vectors[order], ranking.nodes[order], calibrated(ranking, terms, self._platt_params)[order]

    @torch.no_grad()
    def _review(self, given: list[Term], top: int, screen: Screen | None) -> Iterator[Review]:
        """With no `screen`, every status is new."""
        taxonomy, grown = self._taxonomy, nx.DiGraph()
        if any(term.name in self._numbers for term in given):
            grown.add_nodes_from(range(len(taxonomy)))
            grown.add_edges_from(taxonomy.edges.tolist())
        for first in range(0, len(given), _TERMS_AT_ONCE):
            part = given[first : first + _TERMS_AT_ONCE]
            names, (vectors, *ranked) = [term.name for term in part], self._rank_new(part)
            statuses = screen.statuses(names, [*map(self._as_read, part)], vectors) if screen else repeat(Status())
            for name, status, nodes, chances in zip(names, statuses, *ranked, strict=False):
                if name in self._numbers:
                    nodes, chances = _without_cycles(grown, self._numbers[name], nodes, chances)
                chosen = zip(nodes[:top].tolist(), chances[:top].tolist(), strict=True)
                parents = [Placement(taxonomy.graph.names[n], chance, taxonomy.path(n)) for n, chance in chosen]
                yield Review(status.status, status.duplicate_of, parents)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: node for node, name in enumerate(self._taxonomy.graph.names)}

    @cached_property
    def _letters(self) -> set[str]:
        return set("".join(words(" ".join(term.name for term in self._taxonomy.terms))))

    def _remark_on(self, given: list[Term]) -> None:
        read = {term: self._as_read(term) for term in given}
        there = [self._taxonomy.describe(term.name) for term in read if self._taxonomy.find(term.name)]
        if there:
            log.info(f"Already in the taxonomy, and ranked in case it is another sense: {_counted(there)}.")
        foreign = [term.name for term, plain in read.items() if self._letters.isdisjoint(plain.name.casefold())]
        if foreign:
            log.warning(f"No letter in common with the taxonomy, so the parents may mean little: {_counted(foreign)}.")
        if not self._taxonomy.has_definitions and any(term.definition for term in read):
            log.warning("The taxonomy has no definitions to compare with, so only the terms' names are read.")
        if cut := self._scorer.terms.count_cut([*read.values()]):
            length = self._scorer.terms.encoder.max_length
            log.info(f"The encoder reads {length} tokens of a term, which cuts {cut:,} of {len(read):,} short.")


def _without_cycles(grown: nx.DiGraph, same: int, nodes: Numbers, chances: np.ndarray) -> tuple[Numbers, np.ndarray]:
    """A term whose name is the id of the node `same` would be that node once it is added, so it cannot go below it.

    `grown` gets the first choices of such terms too, so that they make no cycle together.
    """
    cyclic = np.isin(nodes, [same, *nx.ancestors(grown, same)])  # its edges run from child to parent
    order = cyclic.argsort(kind="stable")
    if not cyclic.all():
        grown.add_edge(same, int(nodes[order[0]]))
    return nodes[order], np.where(cyclic, 0, chances)[order]


def _counted(names: list[str]) -> str:
    return some(names) + (f" ({len(names):,} terms)" if len(names) > 3 else "")


def _checked(term: object) -> Term:
    texts = (term, "") if isinstance(term, str) else term
    if not (isinstance(texts, tuple | list) and len(texts) == 2 and all(isinstance(text, str) for text in texts)):
        raise UserError(f"A term is a name, or a name and a definition, and {term!r:.80} is not.")
    require(texts[0].strip(), "A term needs a name, and one is empty.")
    return Term(*map(clean_text, texts))
