"""`GraphEncoder` and its gradient, on the padded arrays of the compiled engines."""

import numpy as np

from boxexp.encoders import GraphEncoder
from boxexp.kernels.hops import hop, scatter
from boxexp.kernels.rows import Touched
from boxexp.kernels.tiles import Floats, aligned_zeros


class Propagation:
    """With Â = D⁻¹A, the encoder is P = (Â + Â² + ...) / hops. A is symmetric, so the transpose of P is D P D⁻¹."""

    def __init__(self, encoder: GraphEncoder, stride: int, parts: int) -> None:
        self._graph = encoder.starts.numpy(), encoder.targets.numpy()
        self._hops, self._parts, self._shares = encoder.hops, parts, 1 / encoder.sizes[:, 0].numpy()
        nodes = len(self._shares)
        self.vectors, self._outer, *self._scratch = (aligned_zeros(nodes, stride) for _ in range(4))
        self._every_row = Touched.empty(parts, -(-nodes // parts), stride)
        self._every_row.rows.flat = np.arange(self._every_row.rows.size)
        self._every_row.counts[:] = (self._every_row.rows < nodes).sum(1)

    def _apply(self, table: Floats, last_scales: Floats, out: Floats) -> None:
        """By Horner's rule: Â(E + Â(E + ÂE))."""
        inner = table
        for number in range(self._hops - 1):
            hop(*self._graph, self._shares, inner, 1.0, table, inner := self._scratch[number % 2], self._parts)
        hop(*self._graph, last_scales / self._hops, inner, 0.0, table, out, self._parts)

    def forward(self, table: Floats) -> None:
        """Leaves the encoder's output in `vectors`."""
        self._apply(table, self._shares, self.vectors)

    def backward(self, touched: Touched) -> Touched:
        """From the gradient of some of the vectors to that of every row of the table."""
        self._outer[:] = 0
        for count, rows, _, sums in zip(*touched, strict=True):
            scatter(rows, count, sums, self._shares, self._outer)
        self._apply(self._outer, np.ones_like(self._shares), self._every_row.sums.reshape(-1, self._outer.shape[1]))
        return self._every_row
