"""The default: a small network that orders a shortlist by the text of each candidate and of its relatives."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu
from tqdm import tqdm

from boxexp.errors import require
from boxexp.geometries.geometry import Geometry
from boxexp.geometries.scores import Score
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.scorer import IMPOSSIBLE, Fold, Ranking, Scored, Scorer
from boxexp.tasks.placement.shortlist import FEATURES, Shortlist, shortlist
from boxexp.tasks.placement.splits import HeldOut
from boxexp.tasks.placement.taxonomy import Numbers, leave_out
from boxexp.tasks.placement.term import Term
from boxexp.tasks.placement.term_encoder import TermEncoder

_HIDDEN, _TERMS_AT_ONCE = 64, 256


class Ranker(Scorer):
    """It corrects the shortlist's own order, so it does no worse than that where there is little to learn from.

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
