"""Text to boxes, cones or points, with every node ranked by the geometry's score alone."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.scores import Score
from boxexp.tasks.placement.index import Index, Queries
from boxexp.tasks.placement.scorer import IMPOSSIBLE, Fold, Ranking, Scored, Scorer
from boxexp.tasks.placement.shortlist import CANDIDATES
from boxexp.tasks.placement.taxonomy import Numbers, as_matrix
from boxexp.tasks.placement.term import Term
from boxexp.tasks.placement.term_encoder import TermEncoder

_NODES_AT_ONCE = 4096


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
        parts, found = torch.arange(len(index.vectors)).split(_NODES_AT_ONCE), []
        for number, output in enumerate(self.terms(prepared.vectors)):
            child = self.geometry(output[None])
            logits = torch.cat([self._logits(child, parents, 1, nodes)[0] for nodes in parts]).cpu()
            if prepared.absent is not None:
                logits[prepared.absent] = IMPOSSIBLE
            order = logits.clone()
            order[prepared.required_in(slice(number, number + 1))[1]] = np.inf
            best = order.topk(min(CANDIDATES, len(order))).indices
            found.append((best.where(logits[best] > IMPOSSIBLE, -1), logits.log_softmax(0)[best]))
        return Ranking.of(*map(torch.stack, zip(*found, strict=True)))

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
                ours, theirs = vectors[: len(numbers)], vectors[len(numbers) :]
            else:
                ours, theirs = fixed[numbers], index.vectors[nodes]
            ours, theirs = self.geometry(self.terms(ours, noisy=True)), self.geometry(self.terms(theirs))
            logits = self._logits(ours, theirs, len(numbers), torch.arange(len(nodes)))
            # A common parent is a candidate more often than others, and would be punished for it.
            drawn = 1 - (1 - share[nodes]) ** len(numbers) * (1 - 1 / count) ** self.negatives
            right, itself = parents[:, nodes].toarray() > 0, children[numbers, None] == nodes
            shift = np.where(itself, IMPOSSIBLE, np.where(right, 0, -np.log(drawn))).astype(np.float32)
            return Scored(logits + torch.from_numpy(shift).to(logits.device), torch.from_numpy(right).to(logits.device))

        return scored
