"""The hybrid engine: any geometry and objective, between the compiled sampler and the compiled row update.

A score runs as a traced program where it can, and a built-in loss of it in its kernel. The rest runs in torch.
"""

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import Learned
from boxexp.kernels.programs import Program, program_scores
from boxexp.kernels.tiles import gather_all
from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.engines.kernel_settings import loss_of_any_score, missing_kernel
from boxexp.tasks.graph.engines.traced_score import TracedScore
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.tasks.graph.sampler import Batch

Places = slice | np.ndarray  # of the pairs of a batch that are not void


class HybridEngine(FusedEngine):
    name = "hybrid"

    def __init__(self, network: GraphNetwork, optimizer: torch.optim.Optimizer) -> None:
        super().__init__(network, optimizer)
        self._traced = TracedScore(network.geometry, network.objective.score)

    def _learned_temperatures(self) -> set[Learned]:
        return set()  # the optimiser itself steps them

    def read_settings(self, warming_up: bool) -> None:
        network, self._warming_up = self._network, warming_up
        self._has_kernel = warming_up and network.link and not missing_kernel([network.geometry, network.link])
        if self._has_kernel:  # so methods that share a warm-up leave it with the same points
            super().read_settings(warming_up)
        loss = loss_of_any_score(network, warming_up)
        program = self._traced.program_for(network.objective.score) if loss else None
        self._without_torch = (program, loss) if program and loss else None

    def pair_loss(self, batch: Batch) -> float:
        if self._has_kernel:
            return super().pair_loss(batch)
        if not self._without_torch:
            return self._loss_in_torch(batch)
        program, loss = self._without_torch
        program_scores(self._table, *batch, program, self._scores, self._gradients, self._parts)
        return self._loss_of_scores(batch, loss)

    def _loss_in_torch(self, batch: Batch) -> float:
        network, is_real = self._network, batch.labels[0] != 0
        count, ends = int(np.count_nonzero(is_real)), batch.ends
        places: Places = slice(count)
        if is_real[count:].any():  # void pairs lie among them, and not only after them
            places = np.flatnonzero(is_real)
            ends = ends.take(np.resize(places, len(is_real)), 1)
        sides = [self._vectors(nodes)[:count].requires_grad_() for nodes in ends]
        scores = torch.zeros(count, requires_grad=True)

        def run(program: Program) -> Tensor:
            program_scores(self._table, *batch, program, self._scores, self._gradients, self._parts)
            return scores + torch.from_numpy(self._scores[0, places])

        holds, items = torch.from_numpy(batch.labels[0, places] > 0), torch.from_numpy(ends[:, :count]).long()
        child, parent = map(network.geometry, sides)
        with self._traced.answering(child, parent, run):
            loss = network.pair_loss(child, parent, holds, items, self._warming_up)
        learned = [weight for weight in self._optimizer.param_groups[0]["params"] if weight.requires_grad]
        # `backward` would first copy each side's gradient into the layout of its vectors.
        by_score, *slopes = torch.autograd.grad(loss, [scores, *sides, *learned], allow_unused=True)
        for end in range(2):
            self._keep_gradient(slice(end * len(is_real), (end + 1) * len(is_real)), places, by_score, slopes[end])
        for weight, slope in zip(learned, slopes[2:], strict=True):
            weight.grad = None if slope is None else slope.clone()
        return loss.item()

    def _vectors(self, nodes: np.ndarray) -> Tensor:
        """They are laid out parameter by parameter, so that torch's loops run along the pairs."""
        columns = np.empty((self._stride, len(nodes)), np.float32)
        gather_all(self._table, nodes, columns)
        return torch.from_numpy(columns[: self._network.geometry.width].T)

    def _keep_gradient(self, end: slice, places: Places, by_score: Tensor | None, by_vectors: Tensor | None) -> None:
        """Joins the loss's slope in the program's scores, whose own gradients are kept, and what torch found itself."""
        gradients = torch.from_numpy(self._gradients[end, : self._network.geometry.width])
        factors = self._factors[0, end]
        if by_score is None:
            factors[:], gradients[places] = 1, 0 if by_vectors is None else by_vectors
        elif by_vectors is None:
            factors[places] = by_score.numpy()
        else:
            factors[:], gradients[places] = 1, by_vectors + by_score[:, None] * gradients[places]

    def penalty_loss(self) -> float:
        if self._penalty or not self._network.regularizer:  # the kernel has this regulariser, or there is none
            return super().penalty_loss()
        total, width = 0.0, self._network.geometry.width
        for count, rows, waited, sums in zip(*self.touched, strict=True):
            vectors = torch.from_numpy(self._table[rows[:count], :width]).requires_grad_()
            loss = self._network.penalty_loss(self._network.geometry(vectors), torch.from_numpy(waited[0, :count]))
            loss.backward()
            sums[:count, :width] += np.asarray(vectors.grad)
            total += loss.item()
        return total

    def step(self, batch: Batch, step: int) -> float:
        loss = super().step(batch, step)
        if len(self._optimizer.param_groups[0]["params"]) > 1:  # a component has learned numbers of its own
            self._optimizer.step()
            self._optimizer.zero_grad()
        return loss
