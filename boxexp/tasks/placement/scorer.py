"""The two ways of ordering a term's candidates: a small network over a shortlist, or a geometry's score alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu
from tqdm import tqdm

from boxexp.errors import require
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.scores import Score
from boxexp.hierarchy.ancestry import as_matrix
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.shortlist import CANDIDATES, FEATURES, Shortlist, shortlist
from boxexp.tasks.placement.splits import HeldOut
from boxexp.tasks.placement.taxonomy import Numbers, Term, leave_out
from boxexp.tasks.placement.term_encoder import TermEncoder

IMPOSSIBLE = -1e4  # a logit; finite, so that a row of them has a softmax and a gradient

_HIDDEN, _TERMS_AT_ONCE = 64, 256

_NODES_AT_ONCE = 4096


class Ranking(NamedTuple):
    """(terms, candidates), best first."""

    nodes: Numbers  # -1 where a small taxonomy has no more
    log_p: np.ndarray  # of a softmax over the term's candidates, not yet calibrated

    @classmethod
    def of(cls, nodes: Tensor, log_p: Tensor) -> "Ranking":
        ordered, order = log_p.cpu().float().sort(dim=1, descending=True, stable=True)
        return cls(nodes.cpu().gather(1, order).numpy(), ordered.double().numpy())


class Scored(NamedTuple):
    """Some terms against their candidates, in training."""

    logits: Tensor  # (terms, candidates)
    right: Tensor  # is the candidate a true parent?

    def loss(self) -> Tensor:
        """Minus the log of the probability of the true parents together. A term with none to choose adds nothing."""
        losses = self.logits.logsumexp(1) - self.logits.masked_fill(~self.right, IMPOSSIBLE).logsumexp(1)
        return (losses * self.right.any(1)).mean()


class Fold(NamedTuple):
    """Training nodes that are taken out together and placed again, with or without their definitions."""

    nodes: Numbers
    names_alone: bool


class Scorer(nn.Module, ABC):
    """`score` is an objective's, of a child's region and a parent's."""

    def __init__(self, terms: TermEncoder, geometry: Geometry, score: Score) -> None:
        super().__init__()
        self.terms, self.geometry, self.score = terms, geometry, score

    def prepare(self, index: Index, queries: Queries) -> Any:
        """The part of ranking that does not depend on what training changes."""
        return queries

    @abstractmethod
    def rank(self, index: Index, prepared: Any) -> Ranking: ...

    @abstractmethod
    def training_set(self, index: Index, folds: list[Fold]) -> Callable[[Numbers], Scored]:
        """Gives a function that scores some of the folds' terms, which are numbered from the first fold to the last."""

    def region_scores(self, children: Regions, parents: Regions, places: Tensor) -> Tensor:
        """(children, candidates): each child against the parents at its row of `places`."""
        rows = torch.arange(len(places), device=places.device).repeat_interleave(places.shape[1])
        scores = self.score(self._take(children, rows), self._take(parents, places.flatten()))
        return scores.view(places.shape).clamp(min=IMPOSSIBLE / 10)

    def _take(self, regions: Regions, rows: Tensor) -> Regions:
        return self.geometry.map(lambda array: array.index_select(0, rows), regions)


class Ranker(Scorer):
    """The default: a small network that orders a shortlist by the text of each candidate and of its relatives.

    It corrects the shortlist's own order, so it does no worse than that where there is little to learn from.
    With `with_geometry`, the score of the two texts' regions is one more feature, and they are learned through it.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, terms: TermEncoder, geometry: Geometry, score: Score, with_geometry: bool) -> None:
        super().__init__(terms, geometry, score)
        fix = "Use encoder=frozen, or placement.scorer=geometry to tune the encoder."
        require(terms.frozen, f"The ranker needs a transformer whose weights stay as they are. {fix}")
        self.with_geometry = with_geometry
        self.first, self.second = nn.Linear(FEATURES + with_geometry, _HIDDEN), nn.Linear(_HIDDEN, _HIDDEN)
        self.last = nn.Parameter(torch.zeros(_HIDDEN))
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("scale", torch.ones(FEATURES))

    def forward(self, index: Index, listed: Shortlist) -> Tensor:
        raw = listed.features.to(self.mean)
        features = (raw - self.mean) / self.scale
        if self.with_geometry:
            distinct, places = listed.nodes.unique(return_inverse=True)
            outputs = self.terms(listed.vectors, noisy=True), self.terms(index.vectors[distinct])
            children, parents = map(self.geometry, outputs)
            scores = self.region_scores(children, parents, places.to(raw.device))
            features = torch.cat([features, scores[..., None].to(raw)], -1)
        hidden = silu(self.first(features))
        logits = 2 * raw[..., 0] + (hidden + silu(self.second(hidden))) @ self.last
        return logits.masked_fill(listed.nodes.to(raw.device) < 0, IMPOSSIBLE)

    def prepare(self, index: Index, queries: Queries) -> Shortlist:
        return shortlist(index, queries)

    @torch.no_grad()
    def rank(self, index: Index, prepared: Shortlist) -> Ranking:
        parts = map(Shortlist, *(field.split(_TERMS_AT_ONCE) for field in prepared))
        return Ranking.of(prepared.nodes, torch.cat([self(index, part).log_softmax(1) for part in parts]))

    def training_set(self, index: Index, folds: list[Fold]) -> Callable[[Numbers], Scored]:
        shown = tqdm(folds, "Leaving nodes out", unit=" folds", leave=False, disable=None, delay=1)
        lists, rights = zip(*(self._left_out(index, fold) for fold in shown), strict=True)
        examples, right = Shortlist.join(lists), torch.cat(rights)
        sample = examples.features[:: 1 + len(right) // 1000].flatten(0, 1).float()
        self.mean.copy_(sample.mean(0))
        self.scale.copy_(sample.std(0).where(sample.std(0) > 1e-3, 1))

        def scored(numbers: Numbers) -> Scored:
            logits = self(index, Shortlist(*(field[numbers] for field in examples)))
            return Scored(logits, right[numbers].to(logits.device))

        return scored

    def _left_out(self, index: Index, fold: Fold) -> tuple[Shortlist, Tensor]:
        """The fold's terms meet the taxonomy without them, exactly as held-out terms do."""
        edges, parents = leave_out(index.taxonomy.edges, len(index.taxonomy), fold.nodes)
        terms, vectors = [index.taxonomy.terms[node] for node in fold.nodes], index.vectors[fold.nodes.astype(np.int64)]
        if fold.names_alone:
            vectors = self.terms.vectors(terms := [Term(term.name) for term in terms])
        listed = shortlist(index, Queries(terms, vectors, edges, fold.nodes))
        return listed, torch.from_numpy(HeldOut(terms, parents).are_parents(listed.nodes.numpy()))


class RegionScorer(Scorer):
    """In training, the candidates of a batch are its terms' parents and `negatives` nodes drawn at random."""

    def __init__(self, terms: TermEncoder, geometry: Geometry, score: Score, negatives: int = 0) -> None:
        super().__init__(terms, geometry, score)
        self.negatives, self.log_sharpness = negatives, nn.Parameter(torch.zeros(()))

    def _logits(self, children: Regions, parents: Regions, terms: int, nodes: Tensor) -> Tensor:
        """Of every child against the parents at `nodes`."""
        scores = self.region_scores(children, parents, nodes.to(self.log_sharpness.device).expand(terms, -1))
        # The factor lets the sharpness move as far in a run as the weights do.
        return (scores * (5 * self.log_sharpness).exp()).clamp(min=IMPOSSIBLE / 2)

    @torch.no_grad()
    def rank(self, index: Index, prepared: Queries) -> Ranking:
        parents = self.geometry(torch.cat([self.terms(part) for part in index.vectors.split(_NODES_AT_ONCE)]))
        parts, rows = torch.arange(len(index.vectors)).split(_NODES_AT_ONCE), []
        for number, output in enumerate(self.terms(prepared.vectors)):
            child = self.geometry(output[None])
            logits = torch.cat([self._logits(child, parents, 1, nodes)[0] for nodes in parts]).cpu()
            if prepared.absent is not None:
                logits[prepared.absent] = IMPOSSIBLE
            order = logits.clone()
            order[prepared.required_in(slice(number, number + 1))[1]] = np.inf
            best = order.topk(min(CANDIDATES, len(order))).indices
            rows.append((best.where(logits[best] > IMPOSSIBLE, -1), logits.log_softmax(0)[best]))
        return Ranking.of(*map(torch.stack, zip(*rows, strict=True)))

    def training_set(self, index: Index, folds: list[Fold]) -> Callable[[Numbers], Scored]:
        taxonomy, count = index.taxonomy, len(index.taxonomy)
        children, up = np.concatenate([fold.nodes for fold in folds]), as_matrix(taxonomy.edges, count, count)
        terms = [taxonomy.terms[node] for node in children]
        alone = np.concatenate([np.full(len(fold.nodes), fold.names_alone) for fold in folds])
        terms = [Term(term.name) if bare else term for term, bare in zip(terms, alone, strict=True)]
        fixed = self.terms.vectors(terms) if self.terms.frozen else None
        share = up[children].mean(0)  # of the terms that have each node for a parent

        def scored(numbers: Numbers) -> Scored:
            parents = up[children[numbers]]
            nodes = np.union1d(parents.indices, torch.randint(count, [self.negatives]).numpy())
            if fixed is None:
                vectors = self.terms.vectors([terms[n] for n in numbers] + [taxonomy.terms[node] for node in nodes])
                lower, upper = vectors[: len(numbers)], vectors[len(numbers) :]
            else:
                lower, upper = fixed[numbers], index.vectors[nodes]
            lower, upper = self.geometry(self.terms(lower, noisy=True)), self.geometry(self.terms(upper))
            logits = self._logits(lower, upper, len(numbers), torch.arange(len(nodes)))
            # A common parent is a candidate more often than others, and would be punished for it.
            drawn = 1 - (1 - share[nodes]) ** len(numbers) * (1 - 1 / count) ** self.negatives
            right, itself = parents[:, nodes].toarray() > 0, children[numbers, None] == nodes
            shift = np.where(itself, IMPOSSIBLE, np.where(right, 0, -np.log(drawn))).astype(np.float32)
            return Scored(logits + torch.from_numpy(shift).to(logits.device), torch.from_numpy(right).to(logits.device))

        return scored
