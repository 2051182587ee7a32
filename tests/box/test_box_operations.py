import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from torch.testing import assert_close

from boxexp.box import (
    BesselApproxVolume,
    BoxTensor,
    GumbelIntersection,
    HardIntersection,
    HardIntersectionBoxPooler,
    HardVolume,
    Intersection,
    L2SideBoxRegularizer,
    MeanBoxPooler,
    MinDeltaBoxTensor,
    SoftVolume,
    Volume,
    VolumeBoxRegularizer,
)
from boxexp.geometries import Boxes, LogContainment
from boxexp.objectives import Containment, Pairs

MODELS = {
    "hard": (HardIntersection(), HardVolume()),
    "soft": (HardIntersection(), SoftVolume(volume_temperature=0.5)),
    "gumbel": (GumbelIntersection(0.1), BesselApproxVolume(True, 0.5, 0.1)),
}
boxes = arrays(np.float64, (2, 3), elements=st.floats(-50, 50)).map(MinDeltaBoxTensor)


def box(z, Z):
    return BoxTensor.from_zZ(torch.tensor(z, dtype=torch.float64), torch.tensor(Z, dtype=torch.float64))


def softplus(x):
    return math.log1p(math.exp(x))


def test_tables_3_and_4():
    a, b = box([0, 0], [2, 3]), box([1, -1], [4, 1])
    assert_close(HardIntersection()(a, b).zZ, box([1, 0], [2, 1]).zZ)
    gumbel = GumbelIntersection(0.5)(a, b)
    assert gumbel.z[0].item() == pytest.approx(0.5 * math.log(math.exp(0) + math.exp(2)))
    assert gumbel.Z[1].item() == pytest.approx(-0.5 * math.log(math.exp(-6) + math.exp(-2)))
    shrink = 2 * 0.5772156649 * 0.3
    for kind, options, expected in [
        (HardVolume, (), 6),
        (SoftVolume, (2.0,), 4 * softplus(1) * softplus(1.5)),
        (BesselApproxVolume, (2.0, 0.3), 4 * softplus((2 - shrink) / 2) * softplus((3 - shrink) / 2)),
    ]:
        for volume in kind, Volume:
            assert volume(False, *options)(a).item() == pytest.approx(expected)
            assert volume(True, *options)(a).item() == pytest.approx(math.log(expected))
    assert HardVolume(log_scale=False)(box([1, 1], [0, 0])) == 0


@given(boxes, boxes, boxes, st.sampled_from([0, 1e-4, 0.1, 5]))
def test_intersection_commutes_associates_and_stays_inside(a, b, c, temperature):
    meet = Intersection(temperature)
    np.testing.assert_array_equal(meet(a, b).zZ, meet(b, a).zZ)
    np.testing.assert_allclose(meet(meet(a, b), c).zZ, meet(a, meet(b, c)).zZ, atol=1e-9)
    assert (meet(a, b).z >= a.z).all()
    assert (meet(a, b).Z <= a.Z).all()


@given(boxes, boxes, st.sampled_from(list(MODELS)))
def test_bayes_rule_and_numpy_agrees_with_torch(a, b, model):
    score = LogContainment(*MODELS[model])
    assert score(a, b) <= 0
    assert score(a, b) + score.volume(a) == pytest.approx(score(b, a) + score.volume(b), abs=1e-8)
    if model != "hard":  # whose log magnifies the last bit of a tiny side
        tensors = [MinDeltaBoxTensor(torch.from_numpy(x.theta)) for x in (a, b)]
        assert score(*tensors).item() == pytest.approx(score(a, b), abs=1e-9)


PLACES = {"identical": (0, 1, 0, 1), "touching": (0, 1, 1, 2), "point": (1, 1, 0, 2), "far": (0, 1, 1001, 1002)}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("dim", [1, 5, 1000])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("model", MODELS)
def test_hard_cases_are_finite_and_match_float64(model, place, dim, dtype):
    def losses_and_gradients(dtype):
        corners = torch.tensor(PLACES[place], dtype=dtype)[:, None].repeat(1, dim).requires_grad_()
        child, parent = BoxTensor(corners[:2]), BoxTensor(corners[2:])
        objective, edge = Containment(Boxes(dim), *MODELS[model]), torch.tensor(True)
        losses = [objective(Pairs(child, parent, holds)) for holds in (edge, ~edge)]
        losses += [VolumeBoxRegularizer()(parent), L2SideBoxRegularizer(log_scale=True)(child)]
        return [x for loss in losses for x in (loss, *torch.autograd.grad(loss, corners))]

    found = losses_and_gradients(dtype)
    assert all(x.isfinite().all() for x in found)
    rtol = 2e-2 if (model, place) == ("gumbel", "point") else 2e-3  # there 1 - P is 1e-5, near float32's step
    assert_close(found, losses_and_gradients(torch.float64), rtol=rtol, atol=2e-4, check_dtype=False)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("gap", [100, 1000])
def test_distant_boxes_keep_their_gradient(gap, dtype):
    corners = torch.tensor([[0], [1], [1 + gap], [2 + gap]], dtype=dtype, requires_grad=True)
    log_volume = SoftVolume(volume_temperature=0.5)(HardIntersection()(BoxTensor(corners[:2]), BoxTensor(corners[2:])))
    log_volume.backward()
    assert log_volume.item() == pytest.approx(math.log(0.5) - 2 * gap)
    assert corners.grad.flatten().tolist() == [0, 2, -2, 0]


@pytest.mark.parametrize("tied", [False, True])
def test_gumbel_gradients_match_finite_differences_even_at_ties(tied):
    torch.manual_seed(0)
    child = torch.randn(4, 2, 3, dtype=torch.float64, requires_grad=True)
    parent = (child.detach() + (0 if tied else torch.randn_like(child))).requires_grad_()
    score = LogContainment(*MODELS["gumbel"])
    assert torch.autograd.gradcheck(lambda *pair: score(*map(MinDeltaBoxTensor, pair)), (child, parent))


def test_poolers():
    three = box([[0], [1], [8]], [[4], [3], [9]])
    assert_close(HardIntersectionBoxPooler()(three).zZ, box([8], [3]).zZ)
    assert_close(MeanBoxPooler(keepdim=True)(three).zZ, box([[3]], [[16 / 3]]).zZ)
    mask = torch.tensor([True, True, False])
    assert_close(HardIntersectionBoxPooler()(three, keep=mask).zZ, box([1], [3]).zZ)
    with pytest.raises(ValueError, match="keep=~mask"):  # box-embeddings would pool the third box alone
        HardIntersectionBoxPooler()(three, mask)
    assert_close(MeanBoxPooler(dim=-2)(three, mask).zZ, box([0.5], [3.5]).zZ)
    with pytest.raises(ValueError, match="not a leading axis"):
        MeanBoxPooler(dim=-1)(three)
    with pytest.raises(ValueError, match="no box"):
        MeanBoxPooler()(three, torch.zeros(3))


def test_regularizers():
    two = box([[0, 0], [0, 0]], [[1, 2], [0, 0]])
    big, point = softplus(1) * softplus(2), math.log(2) ** 2
    for regularizer, expected in [
        (L2SideBoxRegularizer(weight=2), 10),
        (L2SideBoxRegularizer(reduction="mean"), 1.25),
        (VolumeBoxRegularizer(weight=3), 3 * (big + point)),
        (VolumeBoxRegularizer(threshold=1), big - 1),
        (VolumeBoxRegularizer(relative=True, reduction="mean"), (big / point + 1) / 2),
    ]:
        assert regularizer(two).item() == pytest.approx(expected)


@pytest.mark.parametrize(("cap", "slope"), [(0, 1), (0.5, 0.5)])
def test_the_loss_is_cross_entropy_and_the_cap_bounds_its_slope(cap, slope):
    top = torch.tensor([1.0], dtype=torch.float64, requires_grad=True)
    half = Pairs(box([0], [2]), BoxTensor.from_zZ(0 * top.detach(), top), torch.tensor(False))
    objective = Containment(Boxes(1), *MODELS["hard"], negative_cap=cap)
    objective(half).backward()
    assert top.grad.item() == pytest.approx(slope)  # P / (1 + cap - P), as d log P / d top is 1
    assert objective(half._replace(holds=torch.tensor(True))).item() == pytest.approx(math.log(2))


def test_stiffness_and_the_pull_that_changes_with_progress():
    def measured(holds, progress):
        tops = torch.tensor([[2.0], [1.0]], dtype=torch.float64, requires_grad=True)
        objective = Containment(Boxes(1), *MODELS["hard"], stiffness=2, early_pull=0.25)
        objective.progress = progress
        loss = objective(Pairs(*(BoxTensor.from_zZ(0 * top.detach(), top) for top in tops), torch.tensor(holds)))
        return loss.item(), *torch.autograd.grad(loss, tops)[0].flatten().tolist()

    gap = math.log(2)
    assert measured(True, 1) == pytest.approx((gap + gap**2, (1 + 2 * gap) / 2, -(1 + 2 * gap)))
    assert measured(True, 0.5) == pytest.approx((gap + gap**2, (1 + 2 * gap) / 2, -(1 + 2 * gap) / 2))
    assert measured(False, 0.5) == pytest.approx((gap, -1 / 2, 1), rel=1e-5)


def test_a_side_of_zero_can_grow_under_any_release_of_torch():
    theta = torch.tensor([[0.0, 0.0], [0.0, 2.0]], requires_grad=True)
    HardVolume(log_scale=False)(BoxTensor(theta)).backward()
    assert theta.grad.tolist() == [[-2, 0], [2, 0]]


@pytest.mark.parametrize("volume", [HardVolume, SoftVolume, BesselApproxVolume, Volume])
def test_a_temperature_is_not_taken_for_log_scale(volume):
    with pytest.raises(ValueError, match="first argument is log_scale"):
        volume(0.5)
