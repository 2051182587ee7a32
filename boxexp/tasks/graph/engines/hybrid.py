"""The hybrid engine: any geometry and objective in torch, between the compiled sampler and the compiled row update."""

import numpy as np
import torch

from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.engines.settings import missing_kernel
from boxexp.tasks.graph.sampler import Batch


class HybridEngine(FusedEngine):
    name = "hybrid"

    def read_settings(self, warming_up: bool) -> None:
        network, self._warming_up = self._network, warming_up
        self._has_kernel = warming_up and network.link and not missing_kernel([network.geometry, network.link])
        if self._has_kernel:  # so methods that share a warm-up leave it with the same points
            super().read_settings(warming_up)

    def pair_loss(self, batch: Batch) -> float:
        if self._has_kernel:
            return super().pair_loss(batch)
        network, width = self._network, self._network.geometry.width
        real = np.flatnonzero(batch.labels[0] != 0)
        ends, holds = batch.ends.take(real, 1), torch.from_numpy(batch.labels[0, real] > 0)
        # The vectors are laid out parameter by parameter, so that torch's loops run along the pairs.
        sides = [
            torch.from_numpy(self._table.take(nodes, 0)).T[:width].contiguous().T.requires_grad_() for nodes in ends
        ]
        child, parent = map(network.geometry, sides)
        loss = network.pair_loss(child, parent, holds, torch.from_numpy(ends).long(), self._warming_up)
        loss.backward()
        pairs = batch.labels.shape[1]
        places = slice(len(real)) if real[-1] < len(real) else torch.from_numpy(real)
        for gradients, side in zip(torch.from_numpy(self._gradients[: 2 * pairs]).chunk(2), sides, strict=True):
            gradients[places, :width] = 0 if side.grad is None else side.grad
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
