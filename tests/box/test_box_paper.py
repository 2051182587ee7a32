"""The calls of the box paper's listings, and agreement with its library, box-embeddings 0.1.0."""

import math
from functools import partial

import numpy
import pytest
import torch
from box_embeddings import parameterizations
from box_embeddings.modules import intersection, pooling, regularization, volume
from torch.testing import assert_close

from boxexp import box as ours
from boxexp.box import (
    BesselApproxVolume,
    BoxTensor,
    GumbelIntersection,
    HardIntersection,
    HardIntersectionBoxPooler,
    HardVolume,
    Intersection,
    L2SideBoxRegularizer,
    MinDeltaBoxTensor,
    SigmoidBoxTensor,
    SoftVolume,
    Volume,
)

THETA = torch.tensor([[[-2, -2], [-1, -1]], [[1, 0], [3, 4]]])


def test_listings_1_and_2():
    box = BoxTensor(THETA)
    assert (box[0].z.tolist(), box[1].Z.tolist()) == ([-2, -2], [3, 4])
    assert MinDeltaBoxTensor(THETA).Z[0, 0].item() == pytest.approx(-2 + math.log1p(math.exp(-1)))
    assert SigmoidBoxTensor(THETA).z[1, 1] == 0.5


def test_listings_3_to_5():
    boxA, boxB = BoxTensor(THETA[0]), BoxTensor(THETA[1])
    hard_ab = HardIntersection()(boxA, boxB)
    gumbel_ab = GumbelIntersection(intersection_temperature=0.8)(boxA, boxB)
    soft_volume = SoftVolume(volume_temperature=5.0)
    bessel_volume = BesselApproxVolume(volume_temperature=5.0, intersection_temperature=0.8)
    expected = sum(math.log(5 * math.log1p(math.exp(side / 5))) for side in (-2, -1))
    assert HardVolume()(boxA) == 0
    assert soft_volume(hard_ab).item() == pytest.approx(expected)
    assert bessel_volume(gumbel_ab) < soft_volume(hard_ab)

    pooled_box = HardIntersectionBoxPooler()(BoxTensor(THETA))
    loss = torch.mean(soft_volume(pooled_box)) + L2SideBoxRegularizer(log_scale=True)(pooled_box)
    assert loss.item() == pytest.approx(expected + math.log(2))


def test_listing_11_and_toy_box_learn_the_same_boxes(train):
    import boxexp

    y_z = 1 / numpy.arange(1, 16)
    data_x = torch.tensor(numpy.array([[-2.0] * 15, [0.0] * 15]), requires_grad=True)
    data_y = torch.tensor(numpy.array([y_z, 1 + y_z[::-1]]), requires_grad=True)
    box_H, box_T = BoxTensor(data_x), BoxTensor(data_y)
    box_vol = Volume(volume_temperature=0.1, intersection_temperature=0.0001)
    box_int = Intersection(intersection_temperature=0.0001)
    optimizer = torch.optim.SGD([data_x, data_y], lr=0.1)
    for _ in range(50):
        loss = box_vol(box_T) - box_vol(box_int(box_H, box_T))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    assert (box_H.z <= box_T.z).all()
    assert (box_T.Z <= box_H.Z).all()

    run = train("experiment=toy_box")
    x, y = boxexp.load(run.folder)[["X", "Y"]]
    assert box_T.sides[0] < 0 < box_T.sides[1:].min()  # the listing turns its first side inside out
    assert_close(torch.from_numpy(y.theta[:, 1:]), data_y.detach().float()[:, 1:], atol=1e-3, rtol=0)
    assert ((x.z <= y.z) & (y.z <= y.Z) & (y.Z <= x.Z)).all()
    assert (run.folder / "figure3.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", ["BoxTensor", "MinDeltaBoxTensor", "SigmoidBoxTensor"])
@pytest.mark.parametrize(
    "meet", [("HardIntersection", {}), ("GumbelIntersection", {}), ("Intersection", {"intersection_temperature": 0.2})]
)
@pytest.mark.parametrize(
    "size",
    [
        ("HardVolume", {}),
        ("SoftVolume", {}),
        ("SoftVolume", {"log_scale": False, "volume_temperature": 3.0}),
        ("BesselApproxVolume", {}),
        ("Volume", {"volume_temperature": 2.0, "intersection_temperature": 0.2}),
    ],
)
def test_values_and_gradients_match_box_embeddings(kind, meet, size):
    torch.manual_seed(0)
    theta = torch.randn(2, 20, 2, 4, dtype=torch.float64, requires_grad=True)

    def outcome(*modules):
        def make(name, options):
            return next(getattr(module, name) for module in modules if hasattr(module, name))(**options)

        left, right = (make(kind, {"data": half}) for half in theta)
        shared = make(*meet)(left, right)
        pooled = make("HardIntersectionBoxPooler", {})(shared)
        penalty = partial(make, "L2SideBoxRegularizer")
        values = [make(*size)(shared), penalty({"weight": 2, "log_scale": True})(pooled)]
        values.append(penalty({"weight": 2, "reduction": "mean"})(left))
        return values, [torch.autograd.grad(value.sum(), theta, retain_graph=True) for value in values]

    theirs = outcome(parameterizations, intersection, volume, pooling, regularization)
    assert_close(outcome(ours), theirs, atol=1e-6, rtol=0)
