"""One override of wordnet_box gives a sound model, and any loss trains any score."""

import math

import numpy as np
import pytest
import torch

import boxexp
from boxexp.box import BesselApproxVolume, GumbelIntersection
from boxexp.config.composition import config_for
from boxexp.geometries import Euclidean, LogContainment, TBoxContainment, TBoxes
from boxexp.objectives import CrossEntropy, Pairs, Softmax

MAMMALS = "experiment=wordnet_box", "data.subtree=mammal", "threads=1"
SWAPS = "dim=50 parameterization=sigmoid parameterization=tanh optimizer=sgd objective=softmax intersection=gumbel"


@pytest.fixture(scope="module")
def default_f1(tmp_path_factory):
    return boxexp.train(*MAMMALS, out=tmp_path_factory.mktemp("default"))["metrics"]["test/f1"]


@pytest.mark.slow
@pytest.mark.parametrize("swap", SWAPS.split())
def test_a_swap_is_sound(default_f1, tmp_path, swap):
    assert boxexp.train(*MAMMALS, swap, out=tmp_path)["metrics"]["test/f1"] > default_f1 - 0.05


def test_a_bounded_parameterization_shrinks_every_length_but_those_given():
    usual, shrunk = (config_for([*MAMMALS, *more]) for more in ([], ["parameterization=tanh"]))
    ratio = shrunk["volume"]["volume_temperature"] / usual["volume"]["volume_temperature"]
    assert shrunk["initializer"]["delta_max"] / usual["initializer"]["delta_max"] == pytest.approx(ratio)
    assert ratio < 0.1
    given = config_for([*MAMMALS, "parameterization=tanh", "optimizer.lr=0.5", "initializer.maximum=1"])
    assert (given["optimizer"]["lr"], given["initializer"]["minimum"], given["initializer"]["maximum"]) == (0.5, 0, 1)


def test_sgd_has_a_rate_for_each_pair_unless_one_is_given():
    module, data = boxexp.build(*MAMMALS, "optimizer=sgd")
    assert module.build_optimizer().param_groups[0]["lr"] == module.make_optimizer([torch.ones(1)]).defaults["lr"] * 128
    assert data.sampler.most_pairs == 128
    module, _ = boxexp.build(*MAMMALS, "optimizer=sgd", "optimizer.lr=3")
    assert module.build_optimizer().param_groups[0]["lr"] == 3


def test_known_values_of_the_losses():
    """An edge has energy 1, and its negative 3."""
    pairs = Pairs(torch.zeros(2, 1), torch.tensor([[1.0], [3.0]]), torch.tensor([True, False]))
    pairs = pairs._replace(positive=torch.tensor([0, 0]))
    assert float(CrossEntropy(Euclidean(1), radius=2)(pairs)) == pytest.approx(math.log(1 + math.exp(-1)))
    assert float(Softmax(Euclidean(1))(pairs)) == pytest.approx(math.log(1 + math.exp(-2)))
    assert float(Softmax(Euclidean(1), anchor=0)(pairs)) == pytest.approx(math.log(1 + math.exp(-2) + math.e))


def test_a_tbox_starts_as_a_gumbel_box_and_a_pair_takes_the_mean_temperatures():
    geometry, vectors = TBoxes(3), np.random.default_rng(0).normal(size=(2, 5, 8))
    for settings in (0, 1):
        vectors[..., -2:] = settings * np.array([[[0.5, -1]], [[-0.2, 0.3]]])
        child, parent = map(geometry, vectors)
        beta, temperature = ((child.temperatures + parent.temperatures) / 2)[0]
        assert ((beta, temperature) == (0.1, 1.0)) == (not settings)
        gumbel = LogContainment(
            GumbelIntersection(intersection_temperature=beta),
            BesselApproxVolume(volume_temperature=temperature, intersection_temperature=beta),
        )
        assert TBoxContainment()(child, parent) == pytest.approx(gumbel(child, parent))


@pytest.mark.parametrize(
    ("overrides", "learned"),
    [
        ("volume.learn_temperature=true", lambda model: model.scorer.volume.volume_temperature / 0.39),
        (
            "intersection=gumbel volume=bessel intersection.learn_temperature=true",
            lambda model: model.scorer.volume.intersection_temperature / 0.1,
        ),
        ("experiment=wordnet_uhcone geometry.learn_curvature=true", lambda model: model.geometry.curvature),
        (
            "geometry=tbox",
            lambda model: model.arrays["temperatures"][:, 1].max() / model.arrays["temperatures"][:, 1].min(),
        ),
    ],
)
def test_learned_geometry_is_saved(tmp_path, overrides, learned):
    """A run fails if its saved model scores differently, so it remains to show that the number moved."""
    first = MAMMALS[overrides.startswith("experiment") :]
    boxexp.train(*first, *overrides.split(), "trainer.max_epochs=4", "data.min_batches=5", out=tmp_path)
    assert abs(learned(boxexp.load(tmp_path)) - 1) > 0.01
