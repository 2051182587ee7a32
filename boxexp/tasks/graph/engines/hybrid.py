"""The hybrid engine: any geometry and objective in torch, between the compiled sampler and the compiled row update."""

import numpy as np
import torch

from boxexp.arrays import Learned
from boxexp.kernels.tiles import gather_all
from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.engines.kernel_settings import missing_kernel
from boxexp.tasks.graph.sampler import Batch


class HybridEngine(FusedEngine):
    name = "hybrid"

    def _learned_temperatures(self) -> set[Learned]:
        return set()  # the optimiser itself steps them

    def read_settings(self, warming_up: bool) -> None:
        network, self._warming_up = self._network, warming_up
        self._has_kernel = warming_up and network.link and not missing_kernel([network.geometry, network.link])
        if self._has_kernel:  # so methods that share a warm-up leave it with the same points
            super().read_settings(warming_up)

    def pair_loss(self, batch: Batch) -> float:
        if self._has_kernel:
            return super().pair_loss(batch)
        network, width = self._network, self._network.geometry.width
        real, pairs = np.flatnonzero(batch.labels[0] != 0), batch.labels.shape[1]
        count, ends = len(real), batch.ends
        places: slice | np.ndarray = slice(count)
        if real[-1] >= count:  # void pairs lie among them, and not only after them
            ends, places = ends.take(np.resize(real, pairs), 1), real
        # The vectors are laid out parameter by parameter, so that torch's loops run along the pairs.
        sides = []
        for nodes in ends:
            columns = np.empty((self._stride, pairs), np.float32)
            gather_all(self._table, nodes, columns)
            sides.append(torch.from_numpy(columns[:width, :count].T).requires_grad_())
        holds, items = torch.from_numpy(batch.labels[0, places] > 0), torch.from_numpy(ends[:, :count]).long()
        child, parent = map(network.geometry, sides)
        loss = network.pair_loss(child, parent, holds, items, self._warming_up)
        learned = [weight for weight in self._optimizer.param_groups[0]["params"] if weight.requires_grad]
        # `backward` would first copy each side's gradient into the layout of its vectors.
        slopes = torch.autograd.grad(loss, [*sides, *learned], allow_unused=True)
        for gradients, slope in zip(torch.from_numpy(self._gradients[: 2 * pairs]).chunk(2), slopes, strict=False):
            gradients[places, :width] = 0 if slope is None else slope
        for weight, slope in zip(learned, slopes[2:], strict=True):
            weight.grad = None if slope is None else slope.clone()
        return loss.item()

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
