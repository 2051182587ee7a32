"""Whatever a user's score and objective do, the hybrid engine gives the loss and gradient of autograd."""

import copy
import logging
from dataclasses import dataclass, replace
from typing import ClassVar

import pytest
import torch
from torch.testing import assert_close

from boxexp.encoders import ShallowEncoder
from boxexp.geometries import Order
from boxexp.objectives import Margin, Objective
from boxexp.tasks.graph.engines.hybrid import HybridEngine
from boxexp.tasks.graph.network import GraphNetwork
from boxexp.tasks.graph.sampler import PairSampler
from boxexp.training.optimizers import LazyAdam

EDGES = torch.stack([torch.arange(1, 100), torch.arange(1, 100) // 3], 1).int().numpy()


@dataclass
class Near:
    temperature: float = 1.0
    shared: ClassVar[float] = 1.0

    def __call__(self, child, parent):
        return -((child - parent) ** 2).sum(-1) / self.temperature / self.shared


class StraightThrough(Near):
    def __call__(self, child, parent):
        soft = ((child - parent) * self.shared).sigmoid()
        return -((child > parent).float() + soft - soft.detach()).sum(-1)


class Tiny(Near):
    def __call__(self, child, parent):
        return ((child - parent).relu() + 1e-39).log().mean(-1) / 100


class Counting(Near):
    calls = 0

    def __call__(self, child, parent):
        self.calls += 1
        return super().__call__(child, parent) / self.calls


class Keeping(Near):
    def __call__(self, child, parent):
        if child.requires_grad:
            self.mean = child.detach().mean()
        return super().__call__(child, parent)


class Complex(Near):
    def __call__(self, child, parent):
        return -torch.view_as_complex((child - parent).reshape(-1, 2, 2)).abs().sum(-1)


def by_score(objective, pairs):
    scores = objective.score(pairs.child, pairs.parent)
    scores -= 1
    return (scores - scores[pairs.positive])[~pairs.holds].relu().mean() - scores[pairs.holds].mean()


def twice(objective, pairs):
    return by_score(objective, pairs) + by_score(objective, pairs) ** 2


def with_regions(objective, pairs):
    objective.steps = getattr(objective, "steps", 0) + 1
    objective.log("steps", objective.steps)
    return by_score(objective, pairs) + objective.steps * (pairs.parent**2).mean()


def reversed_too(objective, pairs):
    return by_score(objective, pairs) + objective.score(pairs.parent, pairs.child).mean()


def cooling(objective, pairs):
    objective.score = replace(objective.score, temperature=objective.score.temperature / 2)
    return by_score(objective, pairs)


def cooling_all(objective, pairs):
    Near.shared = 0.5
    return by_score(objective, pairs)


def hooked(objective, pairs):
    pairs.parent.register_hook(lambda slope: slope / 10)
    return by_score(objective, pairs)


def penalised(objective, pairs):
    [slopes] = torch.autograd.grad(loss := by_score(objective, pairs), pairs.child, create_graph=True)
    return loss + slopes.square().sum()


def in_place(objective, pairs):
    pairs.child[:, 0] = 0
    return by_score(objective, pairs)


def reading_what_was_kept(objective, pairs):
    return by_score(objective, pairs) * (1 + objective.score.mean)


@pytest.mark.parametrize(
    ("score", "loss", "reason"),
    [
        (Near, None, None),
        (Near, by_score, None),
        (Near, twice, None),
        (StraightThrough, None, None),
        (StraightThrough, by_score, None),
        (Tiny, None, None),
        (Near, with_regions, "reads the regions"),
        (Near, reversed_too, "reads the regions"),
        (Near, cooling, "from batch to batch"),
        (Near, cooling_all, "from batch to batch"),
        (Near, hooked, "reads the regions"),
        (Near, penalised, "reads the regions"),
        (Near, in_place, "reads the regions"),
        (Counting, None, "keeps a state"),
        (Keeping, reading_what_was_kept, "keeps a state"),
        (Complex, None, "float32"),
    ],
)
def test_three_epochs_in_which_a_shared_setting_changes(score, loss, reason, monkeypatch, caplog):
    objective = type("Own", (Objective,), {"forward": loss})(score()) if loss else Margin(None, 2.5, score=score())
    vectors = torch.randn(100, 4, generator=torch.Generator().manual_seed(0))
    network = GraphNetwork(100, True, ShallowEncoder(vectors, EDGES), Order(4), objective)
    reference, sampler = copy.deepcopy(network), PairSampler(EDGES, 100, 100, 2, True, 0)
    engine = HybridEngine(network, LazyAdam(network.parameters()))
    engine.adopt_state()
    monkeypatch.setattr(logging.getLogger("boxexp"), "propagate", True)
    caplog.set_level(logging.INFO, "boxexp")
    for epoch in range(3):
        monkeypatch.setattr(Near, "shared", 1.0 + epoch)
        batch = sampler.batch(epoch, 0)
        batch.labels[0, 1] *= epoch % 2  # a void pair within the batch
        engine.read_settings(warming_up=False)
        ours, expected = engine.loss(batch, epoch + 1), reference.loss(batch, epoch + 1, warming_up=False)
        [gradient] = torch.autograd.grad(expected, reference.encoder.table)
        [count], [rows], _, [sums] = engine.gradient
        assert ours == pytest.approx(expected.item(), rel=1e-5)
        assert_close(torch.from_numpy(sums[:count, :4]), gradient.to_dense()[rows[:count]], rtol=1e-4, atol=1e-6)
    assert objective.logged == reference.objective.logged
    assert reason in caplog.text if reason else "runs in torch" not in caplog.text
