"""The hybrid engine: any geometry and objective, between the compiled sampler and the compiled row update.

A score runs as a traced program where it can, and a built-in loss of it in its kernel. The rest runs in torch.
"""

import logging
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from boxexp.arrays import Learned
from boxexp.geometries.geometry import Regions
from boxexp.kernels.programs import program_scores
from boxexp.kernels.tiles import gather_all
from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.engines.kernel_settings import loss_of_any_score, missing_kernel
from boxexp.tasks.graph.engines.traced_score import TracedScore
from boxexp.tasks.graph.engines.tracing import Untraceable
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.tasks.graph.sampler import Batch

FEWEST_TRACED = 8  # batches between two readings of the settings; a trace costs about as much as that many in torch


def _real_pairs(batch: Batch) -> slice | np.ndarray:
    """The places of those that are not void. Most often the void ones are only the padding."""
    is_real = batch.labels[0] != 0
    count = np.count_nonzero(is_real)
    return np.flatnonzero(is_real) if is_real[count:].any() else slice(count)


class HybridEngine(FusedEngine):
    name = "hybrid"

    def __init__(self, network: GraphNetwork, optimizer: torch.optim.Optimizer) -> None:
        super().__init__(network, optimizer)
        self._traced = TracedScore(network.geometry)
        # The fastest comes first. One that the user's code cannot take is dropped for good.
        self._ways: list[Callable[[Batch], float]] = [
            self._traced_loss,
            partial(self._torch_loss, by_columns=True),
            partial(self._torch_loss, by_columns=False),
        ]

    def _learned_temperatures(self) -> set[Learned]:
        return set()  # the optimiser itself steps them

    def read_settings(self, warming_up: bool, batches: int = FEWEST_TRACED) -> None:
        network, self._warming_up = self._network, warming_up
        self._has_kernel = warming_up and network.link and not missing_kernel([network.geometry, network.link])
        if self._has_kernel:  # so methods that share a warm-up leave it with the same points
            super().read_settings(warming_up)
        self._may_trace = batches >= FEWEST_TRACED and network.terms(warming_up) == [network.objective]
        self._kernel_loss, self._is_traced = loss_of_any_score(network.objective, network.geometry), False

    def pair_loss(self, batch: Batch) -> float:
        if self._has_kernel:
            return super().pair_loss(batch)
        objective = self._network.objective
        attributes, logged = vars(objective).copy(), len(objective.logged)
        *faster, plainest = (way for way in self._ways if self._may_trace or way != self._traced_loss)
        for way in faster:
            try:
                return way(batch)
            except Exception as error:  # a true mistake will show again in the plainest way
                self._ways.remove(way)
                objective.__dict__ = attributes.copy()
                del objective.logged[logged:]
                if way == self._traced_loss:
                    reason = error if isinstance(error, Untraceable) else f"tracing it raised {type(error).__name__}"
                    logging.getLogger(__name__).info(f"The score runs in torch, which is slower, as {reason}.")
        return plainest(batch)

    def _traced_loss(self, batch: Batch) -> float:
        if not self._is_traced:
            self._traced.retrace(self._network.objective.score)
            self._is_traced = True
        program_scores(self._table, *batch, self._traced.program, self._scores, self._gradients, self._parts)
        if self._kernel_loss:
            return self._loss_of_scores(batch, self._kernel_loss)
        places = _real_pairs(batch)
        scores = torch.from_numpy(self._scores[0, places]).requires_grad_()
        with self._traced.answering(scores) as regions:
            loss = self._objective_loss(batch, places, *regions)
        [slopes] = self._differentiate(loss, scores)
        self._factors[0, : batch.ends.size].reshape(2, -1)[:, places] = slopes.numpy()
        return loss.item()

    def _torch_loss(self, batch: Batch, by_columns: bool) -> float:
        """`by_columns`, torch's loops run along the pairs, but the vectors cannot be flattened or changed in place."""
        places, width, sides = _real_pairs(batch), self._network.geometry.width, []
        for nodes in batch.ends[:, places]:
            columns = np.empty((self._stride, batch.ends.shape[1]), np.float32)
            gather_all(self._table, np.resize(nodes, columns.shape[1]), columns)
            sides.append(torch.from_numpy(columns[:width, : len(nodes)].T).requires_grad_())
        given = sides if by_columns else [side.clone(memory_format=torch.contiguous_format) for side in sides]
        loss = self._objective_loss(batch, places, *map(self._network.geometry, given))
        gradients = torch.from_numpy(self._gradients[: batch.ends.size]).chunk(2)
        for rows, slopes in zip(gradients, self._differentiate(loss, *sides), strict=True):
            rows[places, :width] = slopes
        self._factors[:] = 1
        return loss.item()

    def _objective_loss(self, batch: Batch, places: slice | np.ndarray, child: Regions, parent: Regions) -> Tensor:
        holds, items = torch.from_numpy(batch.labels[0, places] > 0), torch.from_numpy(batch.ends[:, places]).long()
        return self._network.pair_loss(child, parent, holds, items, self._warming_up)

    def _differentiate(self, loss: Tensor, *inputs: Tensor) -> list[Tensor]:
        """The slopes in `inputs`, which `backward` would copy into their layout. Learned numbers get theirs too."""
        learned = [weight for weight in self._optimizer.param_groups[0]["params"] if weight.requires_grad]
        slopes = torch.autograd.grad(loss, [*inputs, *learned], allow_unused=True)
        for weight, slope in zip(learned, slopes[len(inputs) :], strict=True):
            weight.grad = None if slope is None else slope.clone()
        return [torch.zeros(()) if slope is None else slope for slope in slopes[: len(inputs)]]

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
