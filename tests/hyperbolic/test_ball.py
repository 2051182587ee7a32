import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from torch.testing import assert_close

from boxexp.hyperbolic import PoincareBall

tangents = arrays(np.float64, 3, elements=st.floats(-1.5, 1.5))
balls = st.sampled_from([0.01, 1.0, 2.0]).map(PoincareBall)


@pytest.mark.parametrize("c", [0.01, 0.05, 1.0, 4.0])
@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="geoopt needs TorchScript, which this torch lacks")
def test_values_and_gradients_match_geoopt(c):
    import geoopt

    torch.manual_seed(0)
    ours, theirs = PoincareBall(c), geoopt.PoincareBall(torch.tensor(c, dtype=torch.float64))
    u, v = torch.randn(2, 6, 7, 4, dtype=torch.float64) * 0.4 / math.sqrt(c)
    x, y = theirs.expmap0(u).requires_grad_(), theirs.expmap0(v)
    for mine, reference in [
        (ours.add(x, y), theirs.mobius_add(x, y)),
        (ours.distance(x, y), theirs.dist(x, y)),
        (ours.norm(x), theirs.dist0(x)),
        (ours.expmap0(x), theirs.expmap0(x)),
        (ours.logmap0(x), theirs.logmap0(x)),
        (ours.expmap(x, v / 5), theirs.expmap(x, v / 5)),
        (ours.logmap(x, y), theirs.logmap(x, y)),
        (ours.midpoint(x), theirs.weighted_midpoint(x, reducedim=[1])),
        (PoincareBall(c, margin=1e-5).project(3 * x), theirs.projx(3 * x)),
    ]:
        assert_close(mine, reference)
        assert_close(*(torch.autograd.grad(value.sum(), x, retain_graph=True) for value in (mine, reference)))


def test_known_values():
    ball = PoincareBall(4.0)
    assert ball.norm(np.array([0.25, 0])) == pytest.approx(math.log(3) / 2)
    assert ball.add(np.array([0.25, 0]), np.array([0.25, 0])) == pytest.approx([0.4, 0])
    assert ball.distance(np.array([0.1, 0.2]), np.array([0.1, 0.2])) == 0


def test_the_midpoint_is_the_weighted_mean_in_the_klein_model():
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (5, 3))
    klein = 2 * points / (1 + (points**2).sum(1, keepdims=True))
    mean = np.average(klein, axis=0, weights=1 / np.sqrt(1 - (klein**2).sum(1)))
    assert PoincareBall().midpoint(points) == pytest.approx(mean / (1 + math.sqrt(1 - mean @ mean)))


@given(balls, tangents, tangents, tangents)
def test_distance_is_a_metric_that_translation_keeps(ball, u, v, w):
    x, y, z = (ball.expmap0(tangent) for tangent in (u, v, w))
    assert ball.distance(x, y) == ball.distance(y, x)
    assert ball.distance(x, z) <= ball.distance(x, y) + ball.distance(y, z) + 1e-9
    assert ball.distance(ball.add(z, x), ball.add(z, y)) == pytest.approx(ball.distance(x, y), abs=1e-6)


@given(balls, tangents, tangents)
def test_inverses(ball, u, v):
    x, y = ball.expmap0(u), ball.expmap0(v)
    assert ball.logmap0(x) == pytest.approx(u, abs=1e-9)
    assert ball.add(-x, ball.add(x, y)) == pytest.approx(y, abs=1e-8)
    assert ball.expmap(x, ball.logmap(x, y)) == pytest.approx(y, abs=1e-8)
    middle = ball.midpoint(np.stack([x, y]))
    assert 2 * ball.distance(x, middle) == pytest.approx(ball.distance(x, y), abs=1e-7)


def test_maps_have_the_identity_as_their_slope_at_the_origin():
    ball = PoincareBall(0.5)
    for function in ball.expmap0, ball.logmap0, ball.project:
        assert_close(torch.autograd.functional.jacobian(function, torch.zeros(3)), torch.eye(3))
