import numpy as np
import pytest
import torch

from boxexp.geometries import Disks, Lorentz, NegativeEnergy, Order
from boxexp.objectives import Margin, Pairs, Softmax


def test_known_energies():
    assert Order(3).energy(np.array([2.0, 0, 1]), np.array([1.0, 2, 4])) == 4 + 9
    disks = Disks(2)
    assert disks.energy(disks(np.array([3.0, 4, 1])), disks(np.array([0.0, 0, 7]))) == 5 + 1 - 7


def test_the_lorentz_distance_is_the_papers_and_keeps_its_digits_far_out():
    x, y = np.random.default_rng(0).normal(0, 3, (2, 50, 4))
    times = np.sqrt(1 + (x * x).sum(1)) * np.sqrt(1 + (y * y).sum(1))
    np.testing.assert_allclose(Lorentz(4).distance(x, y), np.arccosh(times - (x * y).sum(1)))
    far, step = np.array([1000, 0], np.float32), np.array([0, 0.5], np.float32)
    assert Lorentz(2).distance(far, far + step) == pytest.approx(2 * np.arcsinh(0.25), rel=1e-3)
    middle = Lorentz(4).midpoint(np.stack([x, y], 1))
    np.testing.assert_allclose(Lorentz(4).distance(x, middle), Lorentz(4).distance(x, y) / 2)
    assert [NegativeEnergy(space).symmetric for space in (Lorentz(2), Order(2))] == [True, False]


def test_known_losses():
    """The energies are 1, 4 and 0 in the first group, 9 and 1 in the second, and 4 for an edge with no negative."""
    parents, holds = torch.tensor([[1.0], [2], [0], [3], [1], [2]]), torch.tensor([1, 0, 0, 1, 0, 1]).bool()
    pairs = Pairs(0 * parents, parents, holds, positive=torch.tensor([0, 0, 0, 3, 3, 5]))
    assert Margin(Order(1), 2.0, 0.5)(pairs) == pytest.approx((1 + 0 + 1 + 9 + 0.5 + 4) / 6)
    groups = [torch.tensor(energies) / -2 for energies in ([1.0, 4, 0], [9.0, 1], [4.0])]
    assert Softmax(Order(1), 2.0)(pairs) == pytest.approx(np.mean([-group.log_softmax(0)[0] for group in groups]))
    assert Softmax(Order(1), 1e-3)(pairs).isfinite()
