import math
from functools import partial

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from boxexp.box import (
    BoxEmbedding,
    BoxTensor,
    HardIntersection,
    MinDeltaBoxTensor,
    SigmoidBoxTensor,
    TanhBoxTensor,
    UniformBoxInitializer,
)

KINDS = [BoxTensor, MinDeltaBoxTensor, SigmoidBoxTensor, TanhBoxTensor]


def theta(*shape):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(
    ("kind", "z", "Z"),
    [
        (BoxTensor, 1, -2),
        (MinDeltaBoxTensor, 1, 1 + math.log(1 + math.exp(-2))),
        (SigmoidBoxTensor, 0.7310585786, 0.7310585786 + 0.2689414214 * 0.1192029220),
        (TanhBoxTensor, (math.tanh(1) + 1) / 2, 0.8807970780 + 0.1192029220 * (math.tanh(-2) + 1) / 2),
    ],
)
def test_table_2(kind, z, Z):
    for box in kind(np.array([[1.0], [-2.0]])), kind.from_vector(torch.tensor([1, -2])):
        assert (box.z.item(), box.Z.item(), box.centre.item()) == pytest.approx((z, Z, (z + Z) / 2))


@pytest.mark.parametrize("kind", [*KINDS, partial(MinDeltaBoxTensor, beta=10)])
def test_corners_give_back_their_parameters(kind):
    parameters = theta(3, 2, 4) / 2
    assert_close(kind(kind(parameters).zZ).theta, parameters)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_extreme_corners_have_finite_parameters(kind):
    z, Z = torch.tensor([0.0, 0.5, 1.0, 0.0]), torch.tensor([1.0, 0.5, 1.0, 0.0])
    parameters = kind.from_zZ(z, Z).theta
    assert parameters.isfinite().all()
    assert_close(kind(parameters).zZ, (z, Z))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_sides_are_never_negative(kind):
    assert (kind(100 * theta(50, 2, 4)).sides >= 0).all()


def test_a_box_follows_its_parameters():
    parameters = torch.zeros(2, 1)
    box = MinDeltaBoxTensor(parameters)
    parameters += 1
    assert box.Z.item() == pytest.approx(1 + math.log(1 + math.e))


@pytest.mark.parametrize("kind", KINDS)
def test_indexing_and_reshaping_keep_the_boxes(kind):
    box = kind(theta(4, 3, 2, 5))
    assert (box.box_shape, len(box), len(list(box))) == ((4, 3, 5), 4, 4)
    assert_close(box[1:3, 2].Z, box.Z[1:3, 2])
    assert_close(box.box_reshape((-1, 5))[7].zZ, box[2, 1].zZ)
    assert type(box[0]) is kind


@pytest.mark.parametrize(
    ("shape", "target", "result"),
    [((5,), (4, 3, 5), (1, 1, 5)), ((4, 5), (4, 3, 5), (4, 1, 5)), ((3, 5), (4, 3, 5), (1, 3, 5))],
)
def test_broadcast(shape, target, result):
    parameters = theta(*shape[:-1], 2, 5)
    box = MinDeltaBoxTensor(parameters)
    box.broadcast(target)
    assert box.box_shape == result
    assert parameters.shape[:-2] == shape[:-1]
    assert HardIntersection()(box, BoxTensor(theta(4, 3, 2, 5))).box_shape == target


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: BoxTensor(torch.zeros(3, 4)), r"\(\.\.\., 2, dim\)"),
        (lambda: BoxTensor.from_vector(torch.zeros(5)), "even"),
        (lambda: BoxTensor.from_zZ(torch.zeros(2), torch.zeros(3)), "one shape"),
        (lambda: BoxTensor(torch.zeros(4, 2, 3)).box_reshape((3, 4)), "must end in"),
        (lambda: BoxTensor(torch.zeros(4, 2, 3)).broadcast((5, 6, 3)), "do not broadcast"),
        (lambda: SigmoidBoxTensor.from_zZ(torch.zeros(1), 2 * torch.ones(1)).theta, "Z <= 1"),
        (lambda: UniformBoxInitializer(delta_max=2), "delta_max"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake()


@pytest.mark.parametrize("kind", KINDS)
def test_embedding_starts_where_its_initializer_says(kind):
    torch.manual_seed(0)
    table = BoxEmbedding(500, 3, kind, UniformBoxInitializer(0.2, 0.8, 0.1, 0.3), sparse=True)
    boxes = table.all_boxes
    assert (boxes.z.min().item(), boxes.Z.max().item()) == pytest.approx((0.2, 0.8), abs=0.005)
    assert (boxes.sides.min().item(), boxes.sides.max().item()) == pytest.approx((0.1, 0.3), abs=0.005)
    chosen = table(torch.tensor([[7, 9]]))
    assert_close(chosen.Z[0], boxes.Z[[7, 9]])
    chosen.Z.sum().backward()
    assert table.weight.grad.coalesce().indices().tolist() == [[7, 9]]


def test_embedding_follows_the_torch_seed():
    def weights(seed):
        torch.manual_seed(seed)
        return BoxEmbedding(5, 2).weight

    assert weights(1).equal(weights(1))
    assert not weights(1).equal(weights(2))
