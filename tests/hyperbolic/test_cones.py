import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from boxexp.hyperbolic import (
    EntailmentCones,
    GHConeLoss,
    HConeLoss,
    PoincareBall,
    UHConeLoss,
    normalize_levels,
    relation,
)

CONES, YES, NO = EntailmentCones(), torch.tensor(True), torch.tensor(False)


def polar(radius, angle):
    return radius * np.array([math.cos(angle), math.sin(angle)])


points = st.builds(polar, st.floats(0.11, 0.95), st.floats(-math.pi, math.pi))


@given(points, points, st.sampled_from([0.05, 1.0, 3.0]))
def test_angle_and_aperture_are_the_published_formulas_at_any_curvature(x, y, c):
    assume(np.linalg.norm(x - y) > 1e-3)
    cones, xx, yy, xy = EntailmentCones(PoincareBall(c)), x @ x, y @ y, x @ y
    cosine = (xy * (1 + xx) - xx * (1 + yy)) / (np.linalg.norm(x - y) * math.sqrt(xx * (1 + xx * yy - 2 * xy)))
    assert math.cos(cones.angle(y / math.sqrt(c), x / math.sqrt(c))) == pytest.approx(cosine, abs=1e-9)
    assert math.sin(cones.aperture(x / math.sqrt(c))) == pytest.approx(0.1 * (1 - xx) / math.sqrt(xx))


steps = st.tuples(st.floats(-0.99, 0.99), st.floats(0.05, 2))


@given(points, steps, steps)
def test_cones_are_transitive(top, first, second):
    def child_of(parent, share, distance):
        bearing = math.atan2(parent[1], parent[0]) + share * CONES.aperture(parent)
        return CONES.ball.expmap(parent, polar(distance * (1 - parent @ parent) / 2, bearing))

    middle = child_of(top, *first)
    bottom = child_of(middle, *second)
    assert CONES.energy(middle, top) == CONES.energy(bottom, middle) == CONES.energy(bottom, top) == 0


@given(points, points)
def test_proposition_2_1_hcone_cannot_fit_a_symmetric_pair(x, y):
    assume(np.linalg.norm(x - y) > 1e-3)
    pair = torch.from_numpy(np.stack([x, y]))
    assert HConeLoss()(pair, pair.flip(0), YES) > 0.1


@given(points, st.floats(0.05, 2))
def test_corollary_3_1_uhcone_has_an_asymmetric_energy_and_fits_both_orders(parent, distance):
    child = CONES.ball.expmap(parent, distance * (1 - parent @ parent) * parent)
    assert CONES.energy(child, parent) == 0 < CONES.energy(parent, child)
    pair, loss = torch.from_numpy(np.stack([child, parent])), UHConeLoss()
    assert loss(pair, pair.flip(0), YES) == 0
    assert loss.share == 1


def test_levels():
    levels = normalize_levels(np.array([2.0, 2.3, 4.0, 6.0]))
    assert levels == pytest.approx([0, 0.075, 0.5, 1])
    assert relation(levels[[0, 0, 3]], levels[[1, 2, 2]]).tolist() == [0, 1, -1]
    assert not normalize_levels(np.array([7.6, 7.6001, 7.6002])).any()  # rounding at the ball's edge
    assert not normalize_levels(np.zeros(3)).any()


def test_known_losses():
    inner, outer = torch.tensor([0.5, 0.0]), torch.tensor([0.8, 0.0])
    backwards = math.pi - math.asin(0.1 * 0.36 / 0.8)
    assert HConeLoss()(inner, outer, YES).item() == pytest.approx(backwards)
    assert HConeLoss(margin=0.3, negative_weight=2)(outer, inner, NO).item() == pytest.approx(0.6)
    assert HConeLoss()(inner, outer, NO) == 0

    gated = GHConeLoss(dim=2)
    for parameter in gated.parameters():
        parameter.data.zero_()
    assert gated(inner, outer, YES).item() == pytest.approx(backwards / 2)

    uhcone, high, low = UHConeLoss(), torch.tensor(0.0), torch.tensor(1.0)
    assert uhcone(inner, outer, NO).item() == pytest.approx(0.5)
    assert uhcone(inner, outer, YES, levels=(low, high)).item() == pytest.approx(backwards)
    assert (uhcone(inner, outer, NO, levels=(low, low)), uhcone.share) == (0, 0)


def test_gradients_match_finite_differences():
    torch.manual_seed(0)
    x, y = (0.2 * torch.randn(12, 3, dtype=torch.float64).requires_grad_() for _ in "xy")
    for loss in HConeLoss(margin=2), GHConeLoss(3, margin=2).double(), UHConeLoss(margin=2):
        assert torch.autograd.gradcheck(lambda x, y, loss=loss: loss(x, y, torch.arange(12) % 2), (x, y))


def awkward_pairs(ball, dtype):
    """Every pair of: the origin, near it, inside, on the boundary, and opposite on the boundary."""
    places = ball.radius * torch.tensor([[0, 0], [1e-20, 0], [0.3, 0.4], [0.6, 0.8], [-0.6, -0.8], [1, 0]])
    return (
        torch.stack(ends).to(dtype).requires_grad_() for ends in zip(*itertools.product(places, places), strict=True)
    )


@pytest.mark.parametrize("c", [0.01, 1.0])
@pytest.mark.parametrize(("dtype", "autocast"), [(torch.float32, False), (torch.float32, True), (torch.bfloat16, True)])
def test_everything_is_finite_at_the_origin_the_boundary_and_x_equal_y(c, dtype, autocast):
    ball = PoincareBall(c)
    cones, (x, y) = EntailmentCones(ball), awkward_pairs(ball, dtype)
    with torch.autocast("cpu", enabled=autocast):
        values = [f(x) for f in (ball.norm, ball.project, ball.expmap0, ball.logmap0, cones.aperture)]
        values += [f(x, y) for f in (ball.add, ball.distance, ball.expmap, ball.logmap, cones.angle, cones.energy)]
        values += [ball.midpoint(torch.stack([x, y], 1)), ball.expmap0(1e6 * x)]
        losses = HConeLoss(cones), GHConeLoss(2, cones), UHConeLoss(cones)
        values += [loss(x, y, related) for loss in losses for related in (YES, NO)]
    for value in values:
        assert value.dtype == torch.float32
        gradients = torch.autograd.grad(value.sum(), (x, y), materialize_grads=True)
        assert all(tensor.isfinite().all() for tensor in (value, *gradients))


@pytest.mark.slow
def test_a_thousand_steps_from_the_origin_and_the_boundary():
    torch.manual_seed(0)
    ball, losses = PoincareBall(), [HConeLoss(), GHConeLoss(2), UHConeLoss()]
    x, y = awkward_pairs(ball, torch.float32)
    optimizer = torch.optim.Adam([x, y, *losses[1].parameters()], lr=0.01)
    for step in range(1000):
        ends = ball.project(x), ball.project(y)
        loss = losses[step % 3](*ends, torch.rand(len(x)) < 0.5) + 0.01 * ball.distance(*ends).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        assert loss.isfinite()
    assert torch.cat([x, y]).isfinite().all()


@pytest.mark.parametrize("name", ["distance", "add", "expmap", "logmap", "slack", "expmap0", "logmap0", "aperture"])
def test_a_tensor_curvature_has_the_right_gradient_and_a_numbers_value(name):
    points = torch.tensor([[[0.3, 0.2], [0.1, -0.5]], [[-0.2, 0.4], [0.35, 0.1]]], dtype=torch.float64)

    def formula(curvature):
        ball = PoincareBall(curvature)
        function = getattr(ball, name, None) or getattr(EntailmentCones(ball), name)
        return function(points[0]) if name in ("expmap0", "logmap0", "aperture") else function(*points)

    curvature = torch.tensor(0.7, dtype=torch.float64, requires_grad=True)
    assert torch.allclose(formula(curvature), formula(0.7))
    assert torch.autograd.gradcheck(formula, curvature)


def test_curvature_is_learned_through_a_cone_loss():
    curvature = torch.nn.Parameter(torch.tensor([0.2]))
    loss, optimizer = HConeLoss(EntailmentCones(PoincareBall(curvature))), torch.optim.SGD([curvature], 0.01)
    pair = torch.tensor([[0.6, 0.3]]), torch.tensor([[0.5, 0.0]]), torch.tensor([True])
    before = loss(*pair)
    before.backward()
    optimizer.step()
    assert curvature.item() != pytest.approx(0.2)
    assert loss(*pair) < before
