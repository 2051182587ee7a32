import numpy as np
import pytest
import torch

import boxexp
from boxexp.geometries import Lorentz
from boxexp.hierarchy.edges import to_keys
from boxexp.tasks.graph.refinement import Cousins, LorentzRMSprop


def test_a_step_goes_its_length_along_the_geodesic_even_far_out():
    geometry, goal = Lorentz(2), torch.tensor([[3.0, -1.0], [0.0, 2.0]], dtype=torch.float64)
    start = torch.tensor([[0.5, 0.2], [900.0, 100.0]], dtype=torch.float64)
    points = start.clone().requires_grad_()
    geometry.distance(points, goal).sum().backward()
    LorentzRMSprop([points], lr=0.4, eps=1e-12).step()
    assert geometry.distance(points, start).tolist() == pytest.approx([0.4, 0.4])
    assert (geometry.distance(start, goal) - geometry.distance(points, goal)).tolist() == pytest.approx([0.4, 0.4])


def test_cousins_share_an_ancestor_and_are_no_ancestors():
    closure = np.array([(1, 0), (2, 0), (3, 0), (3, 1), (5, 4)], np.int32)
    draws = (Cousins().false_pairs(np.full((6, 1), seed), to_keys(closure), 1).tolist() for seed in range(40))
    assert {tuple(pair) for pairs in draws for pair in pairs} == {(1, 2), (1, 3), (2, 1), (2, 3), (3, 2)}


@pytest.mark.parametrize(
    ("more", "words"), [([], "Give start_from"), (["geometry=poincare"], "needs geometry=lorentz")]
)
def test_refusals(more, words):
    with pytest.raises(ValueError, match=words):
        boxexp.build("experiment=wordnet_lorentz_refined", *more)


@pytest.mark.slow
def test_refining_raises_map(train):
    rough = train("experiment=wordnet_lorentz", "trainer.max_epochs=60")
    refined = train("experiment=wordnet_lorentz_refined", f"start_from={rough.folder}")
    assert refined.metrics["train/map"] > rough.metrics["train/map"] + 0.02
