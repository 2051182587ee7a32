"""Laws for encoders and objectives. Each raises if it is broken."""

import inspect
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.testing import assert_close

from boxexp.box import MinDeltaBoxTensor
from boxexp.checks.frameworks import require_finite, saved_and_rebuilt
from boxexp.config.instantiation import instantiate, target
from boxexp.config.settings import Config
from boxexp.encoders import ImageEncoder, NodeEncoder, SentenceEncoder
from boxexp.errors import UserError, require
from boxexp.geometries import Boxes, Euclidean, Geometry, Poincare
from boxexp.geometries.learned import TorchScore, in_numpy, learned_numbers
from boxexp.objectives import Items, Objective, Pairs

_COUNT, _DIM = 4, 3
_SENTENCES = ["A dog is in the park.", "The dog is old.", "", "A boat is in the old harbour in the town, is it not?"]


def _drawn(*shape: int) -> Tensor:
    return torch.rand(shape, generator=torch.Generator().manual_seed(0))


def encoder_with_inputs(config: Config) -> tuple[nn.Module, Any]:
    torch.manual_seed(0)
    if issubclass(kind := target(config, "encoder"), NodeEncoder):
        edges = np.array([[1, 0], [2, 0], [3, 1]], np.int32)
        texts = {"texts": _SENTENCES} if "texts" in inspect.signature(kind).parameters else {}
        return instantiate(config, "encoder", _drawn(_COUNT, 2 * _DIM), edges, **texts), torch.arange(_COUNT)
    if issubclass(kind, SentenceEncoder):
        encoder = instantiate(config, "encoder", 2 * _DIM, _SENTENCES)
        return encoder, encoder.tokenize(_SENTENCES)[0]
    if "features" in inspect.signature(kind).parameters:
        return instantiate(config, "encoder", 2 * _DIM, 7), _drawn(_COUNT, 7)
    kinds = "An encoder subclasses NodeEncoder, SentenceEncoder or ImageEncoder, or takes a number of `features`."
    require(issubclass(kind, ImageEncoder), kinds)
    return instantiate(config, "encoder", 2 * _DIM), _drawn(_COUNT, 84, 84, 3)


def _has_its_width(encoder: nn.Module, inputs: Any) -> None:
    """It gives a finite vector of its width for each input, in float32."""
    vectors = encoder(inputs)
    require(
        (vectors.shape, vectors.dtype) == ((_COUNT, 2 * _DIM), torch.float32),
        f"It gave {vectors.shape}, {vectors.dtype}.",
    )
    require_finite("forward", "for sample inputs", vectors.detach())


def _learns(encoder: nn.Module, inputs: Any) -> None:
    """A finite gradient reaches its parameters."""
    (encoder(inputs) * _drawn(_COUNT, 2 * _DIM)).sum().backward()
    gradients = [weight.grad.to_dense() for weight in encoder.parameters() if weight.grad is not None]
    require(any(g.any() for g in gradients), "None does.")
    require_finite("forward", "for sample inputs", 0.0, torch.cat([g.flatten() for g in gradients]))


def _ignores_the_batch(encoder: nn.Module, inputs: Any) -> None:
    """In evaluation, a vector does not depend on the rest of the batch."""
    assert_close(encoder.eval()(inputs[1:2]), encoder(inputs)[1:2], atol=1e-4, rtol=1e-4)


def objectives_on_geometries(config: Config) -> list[tuple[Objective, Geometry]]:
    """On the config's geometry if that is a user's own, and otherwise on each built-in one that it accepts."""
    require(issubclass(target(config, "objective"), Objective), "An objective subclasses boxexp.objectives.Objective.")
    accepted: list[tuple[Objective, Geometry]] = []
    refusal = None
    chosen, usual = instantiate(config, "geometry"), [Boxes(_DIM, MinDeltaBoxTensor), Poincare(_DIM), Euclidean(_DIM)]
    for geometry in usual if type(chosen) in map(type, usual) else [chosen]:
        torch.manual_seed(0)
        try:
            accepted.append((instantiate(config, "objective", geometry=geometry), geometry))
        except UserError as error:
            refusal = error
    require(accepted, f"It accepts no geometry. {refusal}")
    return accepted


def _loss(objective: Objective, geometry: Geometry, vectors: Tensor) -> tuple[Tensor, Tensor]:
    vectors = vectors.clone().requires_grad_()
    places = torch.arange(vectors.shape[1])
    items = torch.stack([places, places + len(places)])
    objective.prepare(
        Items(
            lambda: geometry(vectors.detach().flatten(0, 1)),
            items.T.numpy(),
            objective.with_directions,
            False,
            np.arange(items.numel()),
        )
    )
    child, parent = map(geometry, vectors)
    loss = objective(Pairs(child, parent, places % 2 == 0, positive=places // 2 * 2, items=items))
    return loss.detach(), torch.autograd.grad(loss, vectors)[0]


def _falls(objective: Objective, geometry: Geometry) -> None:
    """Its loss is one number, which a small step down its gradient lowers."""
    loss, gradient = _loss(objective, geometry, vectors := _drawn(2, 16, geometry.width) - 0.5)
    require(loss.ndim == 0, f"The loss has the shape {tuple(loss.shape)}.")
    require_finite("the loss", "for ordinary pairs", loss, gradient)
    require(_loss(objective, geometry, vectors - 1e-3 * gradient / gradient.norm())[0] < loss, "The loss did not fall.")


def _stays_finite(objective: Objective, geometry: Geometry) -> None:
    """Its loss and gradient are finite at the origin, where child and parent coincide, and far out."""
    spread = _drawn(2, 16, geometry.width) - 0.5
    awkward = {
        "where the child equals the parent": spread[[0, 0]],
        "at the origin": 0 * spread,
        "far from the origin": 100 * spread,
    }
    for inputs, vectors in awkward.items():
        require_finite("the loss", inputs, *_loss(objective, geometry, vectors))


def _scores(objective: Objective, geometry: Geometry) -> None:
    """It gives a score for each pair, which a saved run gives too."""
    vectors = _drawn(2, 16, geometry.width).double() - 0.5
    with torch.no_grad():
        scores = objective.double().score(*map(geometry, vectors))
    require(scores.shape == (16,), f"Sixteen pairs gave the shape {tuple(scores.shape)}.")
    if objective.with_directions or objective.without_directions:
        plain, again = in_numpy(geometry), saved_and_rebuilt(objective.score)
        again = TorchScore(again, plain) if learned_numbers(again) else again
        np.testing.assert_allclose(again(*map(plain, vectors.numpy())), scores, atol=1e-7)


ENCODER_LAWS = _has_its_width, _learns, _ignores_the_batch
OBJECTIVE_LAWS = _falls, _stays_finite, _scores
