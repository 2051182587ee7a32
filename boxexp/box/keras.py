"""A lookup table of boxes for Keras, on its TensorFlow back end. Import this module before loading a saved model."""

from dataclasses import asdict
from typing import Any

import numpy as np

from boxexp.box.initializers import UniformBoxInitializer
from boxexp.box.tensors import PARAMETERIZATIONS, BoxTensor
from boxexp.errors import optional, require

keras = optional("keras", "tensorflow")

__all__ = ["BoxEmbedding"]


@keras.saving.register_keras_serializable("boxexp")
class BoxEmbedding(keras.layers.Layer):  # type: ignore[name-defined]
    """Indices (...) give corners (..., 2, embedding_dim), so that `BoxTensor(layer(indices))` is their boxes.

    A layer must give tensors and be made of JSON, so the parameterization goes by its name, with its `options`.
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        parameterization: str = "min_delta",
        options: dict[str, Any] | None = None,
        box_initializer: UniformBoxInitializer | dict[str, float] | None = None,
        **settings: Any,
    ) -> None:
        require(keras.backend.backend() == "tensorflow", "This layer needs Keras's TensorFlow back end.")
        require(parameterization in PARAMETERIZATIONS, f"parameterization is one of {', '.join(PARAMETERIZATIONS)}.")
        super().__init__(**settings)
        if not isinstance(box_initializer, UniformBoxInitializer):
            box_initializer = UniformBoxInitializer(**box_initializer or {})
        self.num_embeddings, self.embedding_dim, self.box_initializer = num_embeddings, embedding_dim, box_initializer
        self.parameterization, self.options = parameterization, dict(options or {})
        shape = num_embeddings, 2, embedding_dim
        self.theta = self.add_weight(name="theta", shape=shape, initializer=self._start, autocast=False)
        self.built = True

    def _boxes(self, data: Any) -> BoxTensor:
        return PARAMETERIZATIONS[self.parameterization](data, **self.options)

    def _start(self, shape: tuple[int, ...], dtype: Any = None) -> Any:
        rng = np.random.default_rng(np.random.randint(2**31))  # so that keras.utils.set_random_seed decides
        return self._boxes(self.box_initializer(self.num_embeddings, self.embedding_dim, rng).zZ).theta.astype(dtype)

    def call(self, indices: Any) -> Any:
        theta = keras.ops.take(self.theta, keras.ops.cast(indices, "int32"), axis=0)
        return BoxTensor(self._boxes(theta).zZ).theta

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return *input_shape, 2, self.embedding_dim

    @property
    def all_boxes(self) -> BoxTensor:
        """The boxes of all the rows."""
        return self._boxes(self.theta.value)

    def get_config(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in ("num_embeddings", "embedding_dim", "parameterization")}
        return (
            super().get_config()
            | settings
            | {"options": dict(self.options), "box_initializer": asdict(self.box_initializer)}
        )
