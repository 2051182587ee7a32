"""Pooling over one leading axis of an array of boxes (section 2.2.3).

A mask has the shape of the boxes without their last axis, and is true for the boxes that count.
"""

from dataclasses import dataclass

from boxexp.arrays import Array, floating, namespace, require_all
from boxexp.box.tensors import BoxTensor
from boxexp.errors import require


@dataclass(frozen=True)
class _Pooler:
    dim: int = 0
    keepdim: bool = False

    def _counted(self, box: BoxTensor, mask: Array | None) -> Array:
        """The mask, of shape (..., 1)."""
        shape = box.box_shape[:-1]
        leading = 0 <= self.dim < len(shape) or -len(shape) <= self.dim + 1 < 0
        require(leading, f"dim={self.dim} is not a leading axis of boxes of shape {box.box_shape}.")
        if mask is None:
            return namespace(box.z).ones_like(box.z[..., :1]) > 0
        require(tuple(mask.shape) == shape, f"The mask must have shape {shape}, not {tuple(mask.shape)}.")
        counted = floating(mask)[..., None] != 0
        require_all(namespace(counted).any(counted, self.dim), "The mask leaves a pool with no box.")
        return counted


class HardIntersectionBoxPooler(_Pooler):
    """The intersection of the boxes along `dim`. It is called with (box, keep=None), where true marks the boxes that
    count. It refuses a `mask`, which box-embeddings reads the other way round.
    """

    def __call__(self, box: BoxTensor, mask: Array | None = None, *, keep: Array | None = None) -> BoxTensor:
        require(
            mask is None,
            "HardIntersectionBoxPooler takes keep=, which is true for the boxes that count. A mask of box-embeddings "
            "is true for those to leave out, so for one of those pass keep=~mask.",
        )
        (z, Z), counted = box.zZ, self._counted(box, keep)
        xp = namespace(z)
        return BoxTensor.from_zZ(
            xp.amax(xp.where(counted, z, -xp.inf), self.dim, keepdims=self.keepdim),
            xp.amin(xp.where(counted, Z, xp.inf), self.dim, keepdims=self.keepdim),
        )


class MeanBoxPooler(_Pooler):
    """The mean of each corner along `dim`. It is called with (box, mask=None), where true marks the boxes that
    count.
    """

    def __call__(self, box: BoxTensor, mask: Array | None = None) -> BoxTensor:
        (z, Z), counted = box.zZ, self._counted(box, mask)
        xp = namespace(z)

        def total(x: Array) -> Array:
            return xp.sum(xp.where(counted, x, 0), self.dim, keepdims=self.keepdim)

        count = total(xp.ones_like(z))
        return BoxTensor.from_zZ(total(z) / count, total(Z) / count)
