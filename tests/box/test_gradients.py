"""Every formula has the right gradient in every number that may be learned."""

import pytest
import torch

from boxexp import box, geometries, hyperbolic

_RNG = torch.Generator().manual_seed(0)
THETA = torch.randn(2, 6, 2, 3, dtype=torch.float64, generator=_RNG)
X, Y = 0.2 * torch.randn(2, 6, 3, dtype=torch.float64, generator=_RNG)
A, B = map(box.MinDeltaBoxTensor, THETA)
RELATED = torch.arange(6) % 2 == 0


def cones(curvature, K):
    return hyperbolic.EntailmentCones(hyperbolic.PoincareBall(curvature), K)


def in_the_ball(curvature):
    ball = hyperbolic.PoincareBall(curvature)
    maps = ball.add(X, Y), ball.expmap0(X), ball.logmap0(X), ball.expmap(X, Y), ball.logmap(X, Y), ball.project(9 * X)
    return *maps, ball.distance(X, Y), ball.norm(X), ball.midpoint(X)


FORMULAS = {
    "min delta": lambda beta: box.MinDeltaBoxTensor(THETA[0], beta).Z,
    "min delta, inverted": lambda beta: box.MinDeltaBoxTensor(A.zZ, beta).theta,
    "gumbel": lambda beta: box.GumbelIntersection(beta)(A, B).zZ,
    "intersection": lambda beta: box.Intersection(beta)(A, B).zZ,
    "soft": lambda t: tuple(box.SoftVolume(log, t)(A) for log in (True, False)),
    "bessel": lambda t, beta: tuple(box.BesselApproxVolume(log, t, beta)(A) for log in (True, False)),
    "volume": lambda t, beta: box.Volume(True, t, beta)(A),
    "sides": lambda weight: box.L2SideBoxRegularizer(weight=weight)(A),
    "volumes": lambda weight, t, threshold: tuple(
        box.VolumeBoxRegularizer(weight=weight, volume_temperature=t, threshold=threshold, relative=relative)(A)
        for relative in (True, False)
    ),
    "ball": in_the_ball,
    "cones": lambda curvature, K: (cones(curvature, K / 4).aperture(Y), cones(curvature, K / 4).energy(X, Y)),
    "hcone": lambda c, K, margin, weight: hyperbolic.HConeLoss(cones(c, K / 4), 5 * margin, weight)(X, Y, RELATED),
    "uhcone": lambda c, K, margin, weight: hyperbolic.UHConeLoss(cones(c, K / 4), 5 * margin, weight)(X, Y, RELATED),
    "link": lambda c, radius, t: geometries.FermiDirac(geometries.Poincare(3, c), radius, t)(X, Y),
    "nearness": lambda c, t: geometries.Nearness(geometries.Poincare(3, c), t)(X, Y),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_in_each_setting(name):
    formula = FORMULAS[name]
    values = [0.7, 0.4, 0.3, 0.6][: formula.__code__.co_argcount]
    assert torch.autograd.gradcheck(formula, [torch.tensor(value).double().requires_grad_() for value in values])


def test_in_corners_that_are_sorted():
    assert torch.autograd.gradcheck(lambda theta: box.SortedBoxTensor(theta).zZ, THETA[0].clone().requires_grad_())
    assert (box.SortedBoxTensor(THETA[0]).sides >= 0).all()
