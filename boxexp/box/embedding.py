"""A lookup table of boxes (section 2.3)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from boxexp.box.initializers import BoxInitializer, UniformBoxInitializer
from boxexp.box.tensors import BoxTensor, MinDeltaBoxTensor


class BoxEmbedding(torch.nn.Embedding):
    """`torch.nn.Embedding` that returns boxes: indices (...) give `box_shape` (..., embedding_dim).

    `box_factory` is a parameterization: a `BoxTensor` class, or a `functools.partial` of one.
    Other keywords, such as `sparse`, go to `torch.nn.Embedding`.
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        box_factory: Callable[..., BoxTensor] = MinDeltaBoxTensor,
        box_initializer: BoxInitializer | None = None,
        **options: Any,
    ) -> None:
        # The base class calls reset_parameters, which needs these.
        self.box_factory = box_factory
        self.box_initializer = box_initializer or UniformBoxInitializer()
        super().__init__(num_embeddings, 2 * embedding_dim, **options)

    @torch.no_grad()
    def reset_parameters(self) -> None:
        rng = np.random.default_rng(int(torch.randint(2**62, ())))  # so that torch.manual_seed decides
        boxes = self.box_initializer(self.num_embeddings, self.embedding_dim // 2, rng)
        self.weight.copy_(torch.as_tensor(self.box_factory(boxes.zZ).theta).flatten(-2))

    def forward(self, indices: torch.Tensor) -> BoxTensor:  # type: ignore[override]
        return self.box_factory(super().forward(indices).unflatten(-1, (2, -1)))

    @property
    def all_boxes(self) -> BoxTensor:
        return self.box_factory(self.weight.unflatten(-1, (2, -1)))
