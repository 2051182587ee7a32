"""`GraphEncoder` and its gradient, on the padded arrays of the compiled engines."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from boxexp.encoders import GraphEncoder
from boxexp.kernels.hops import hop, scatter
from boxexp.kernels.rows import Touched
from boxexp.kernels.tiles import Floats, aligned_zeros


class Propagation:
    """With Â = D⁻¹A, the encoder is P = (Â + Â² + ...) / hops. A is symmetric, so the transpose of P is D P D⁻¹.

    A hop waits on memory, so the hops run on nodes that are renumbered to lie near their neighbours.
    """

    def __init__(self, encoder: GraphEncoder, stride: int, parts: int) -> None:
        nodes, self._hops, self._parts = len(encoder.table), encoder.hops, parts
        links = np.ones(len(encoder.targets), bool), encoder.targets.numpy(), encoder.starts.numpy()
        self._order = csgraph.reverse_cuthill_mckee(graph := csr_array(links, (nodes, nodes)), symmetric_mode=True)
        graph, self._places = graph[self._order][:, self._order], np.argsort(self._order).astype(np.int32)
        self._graph, self._shares = (graph.indptr, graph.indices), 1 / np.diff(graph.indptr).astype(np.float32)
        self.vectors, self._given, *self._scratch = (aligned_zeros(nodes, stride) for _ in range(4))
        self._every_row = Touched.empty(parts, -(-nodes // parts), stride)
        self._every_row.rows.flat[:nodes], room = self._order, self._every_row.rows.shape[1]
        self._every_row.counts[:] = np.clip(nodes - room * np.arange(parts), 0, room)

    def _apply(self, last_scales: Floats, out: Floats) -> None:
        """To E in `_given`, by Horner's rule: Â(E + Â(E + ÂE))."""
        inner = self._given
        for number in range(self._hops - 1, 0, -1):
            hop(*self._graph, self._shares, inner, 1.0, self._given, self._scratch[number % 2], self._parts)
            inner = self._scratch[number % 2]
        hop(*self._graph, last_scales / self._hops, inner, 0.0, self._given, out, self._parts)

    def forward(self, table: Floats) -> None:
        """Leaves the encoder's output in `vectors`."""
        table.take(self._order, 0, self._given, "clip")  # the default mode would write through a buffer
        self._apply(self._shares, self._scratch[0])
        self._scratch[0].take(self._places, 0, self.vectors, "clip")

    def backward(self, touched: Touched) -> Touched:
        """From the gradient of some of the vectors to that of every row of the table."""
        self._given[:] = 0
        for count, rows, _, sums in zip(*touched, strict=True):
            scatter(self._places.take(rows[:count]), sums, self._shares, self._given)
        self._apply(np.ones_like(self._shares), self._every_row.sums.reshape(-1, self._given.shape[1]))
        return self._every_row
