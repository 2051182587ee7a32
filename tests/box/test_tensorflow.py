"""The same classes on TensorFlow's tensors, held to torch."""

import math
from functools import partial

import numpy as np
import pytest
import torch

from boxexp import box
from boxexp.checks.frameworks import in_tensorflow, in_torch
from boxexp.config.composition import options
from boxexp.geometries import LogContainment

tf = pytest.importorskip("tensorflow")

RNG = np.random.default_rng(0)
THETA = np.concatenate(
    [
        RNG.normal(size=(2, 6, 2, 3)),
        RNG.integers(-1, 2, (2, 24, 2, 3)),  # ties of every kind: equal corners, touching boxes, sides of zero
        np.array([[[[0] * 3, [1] * 3]], [[[1000] * 3, [1001] * 3]]]),
    ],
    axis=1,
)
THETA[:, 6:30, 1] **= 2  # softplus(x) = x + softplus(-x) would make ties that depend on rounding
MASK = np.arange(31) % 3 > 0
KINDS = [box.BoxTensor, partial(box.MinDeltaBoxTensor, beta=3.0), box.SigmoidBoxTensor, box.TanhBoxTensor]


def everything(kind, x):
    """A value of every formula, as one vector."""
    child, parent = kind(x[0]), kind(x[1])
    mask = tf.constant(MASK) if tf.is_tensor(x) else x.new_tensor(MASK)
    values = []
    for meet in (box.HardIntersection(), box.GumbelIntersection(0.3)):
        volumes = box.HardVolume(), box.SoftVolume(True, 0.5), box.BesselApproxVolume(True, 0.5, 0.3)
        values += [LogContainment(meet, volume)(child, parent) for volume in volumes]
        values += [plain(False)(meet(child, parent)) for plain in (box.HardVolume, box.SoftVolume)]
    for pooler, key in [(box.HardIntersectionBoxPooler(), "keep"), (box.MeanBoxPooler(dim=-2), "mask")]:
        values += [*pooler(child).zZ, *pooler(child, **{key: mask}).zZ]
    penalties = box.L2SideBoxRegularizer(), box.L2SideBoxRegularizer(log_scale=True, reduction="mean")
    values += [penalty(child[:6])[None] for penalty in (*penalties, box.VolumeBoxRegularizer(threshold=0.1))]
    values += [child[[3, 1]].centre[0], box.VolumeBoxRegularizer(relative=True).penalty(child)]
    return tf.concat(values, 0) if tf.is_tensor(x) else torch.cat(values)


@pytest.mark.parametrize(
    ("kind", "graph"), [*((kind, False) for kind in KINDS), pytest.param(KINDS[1], True, marks=pytest.mark.slow)]
)
def test_values_and_gradients_match_torch_in_float64_ties_included(kind, graph, caplog):
    function = partial(everything, kind)
    ours, theirs = in_tensorflow(tf.function(function) if graph else function, THETA), in_torch(function, THETA)
    assert "AutoGraph" not in caplog.text
    for found, expected in zip(ours, theirs, strict=True):
        assert found.dtype == np.float64
        np.testing.assert_allclose(found, expected, atol=1e-8, rtol=1e-12, equal_nan=False)


@pytest.mark.parametrize(
    "choice",
    [f"{group}={name}" for group in ("parameterization", "intersection", "volume") for name in options(group)]
    + ["regularizer=volume", "regularizer=l2_side"],
)
def test_the_contracts_hold(boxexp_says, choice):
    said = boxexp_says("check", choice, "--tensorflow")
    assert said.error is None, said.out


def test_listings_6_to_10():
    theta = tf.Variable([[[0, 0], [2, 2]], [[4, 0], [8, 4]]])
    boxes = box.TFBoxTensor(theta)
    boxA, boxB = boxes[0], boxes[1]
    assert float(box.TFMinDeltaBoxTensor(theta).Z[0, 0]) == pytest.approx(math.log1p(math.exp(2)))
    assert box.TFSigmoidBoxTensor(theta).z[0, 0] == box.TFTanhBoxTensor(theta).z[0, 0] == 0.5

    hard_ab, gumbel_ab = box.TFHardIntersection()(boxA, boxB), box.TFGumbelIntersection()(boxA, boxB)
    soft_volume, expected = box.TFSoftVolume(), sum(math.log(math.log1p(math.exp(side))) for side in (-2, 2))
    assert float(box.TFHardVolume()(boxA)) == pytest.approx(math.log(4))
    assert box.TFBesselApproxVolume()(gumbel_ab) < soft_volume(hard_ab)

    pooled_box = box.TFHardIntersectionBoxPooler()(boxes)
    loss = tf.reduce_mean(soft_volume(pooled_box)) + box.TFL2SideBoxRegularizer(log_scale=True)(pooled_box)
    assert float(loss) == pytest.approx(expected + 2 * math.log(2), abs=1e-6)  # float32


def test_a_graph_with_an_unknown_batch_size():
    @tf.function(input_signature=[tf.TensorSpec([None, 6]), tf.TensorSpec([None, 5, 2, 3]), tf.TensorSpec([None, 5])])
    def loss(vectors, theta, mask):
        child, parents = box.MinDeltaBoxTensor.from_vector(vectors), box.BoxTensor(theta)
        pooled = box.MeanBoxPooler(dim=1)(box.HardIntersection()(child.broadcast(parents.box_shape), parents), mask)
        return box.SoftVolume()(pooled) + box.L2SideBoxRegularizer(reduction="mean")(child)

    given = [tf.constant(RNG.normal(size=shape), tf.float32) for shape in [(4, 6), (4, 5, 2, 3), (4, 5)]]
    np.testing.assert_allclose(loss(*given), loss.python_function(*given), rtol=1e-5)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no box"):
        loss(*given[:2], 0 * given[2])


def test_a_box_follows_its_variable_and_iterates():
    boxes = box.MinDeltaBoxTensor(theta := tf.Variable(tf.zeros((3, 2, 1))))
    theta.assign_add(tf.ones((3, 2, 1)))
    assert [float(one.z[0]) for one in boxes] == [1, 1, 1]
    assert boxes[tf.constant([True, False, True])].box_reshape((1, -1, 1)).box_shape == (1, 2, 1)


def test_the_keras_layer_learns_saves_and_loads(tmp_path):
    import keras

    from boxexp.box.keras import BoxEmbedding

    def loss(_, corners):
        boxes = box.BoxTensor(corners)
        return -LogContainment(box.HardIntersection(), box.SoftVolume(True, 0.1))(boxes[:, 0], boxes[:, 1])

    keras.utils.set_random_seed(0)
    layer = BoxEmbedding(4, 3, options={"beta": 5.0}, box_initializer=box.UniformBoxInitializer(0, 1, 0.2, 0.2))
    np.testing.assert_allclose(layer.all_boxes.sides, 0.2, atol=1e-6)
    model, pairs = keras.Sequential([keras.Input((2,), dtype="int32"), layer]), np.array([[1, 0], [3, 2]])
    model.compile(keras.optimizers.Adam(0.1), loss)
    losses = model.fit(pairs, pairs, epochs=10, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 10
    model.save(tmp_path / "boxes.keras")
    loaded = keras.saving.load_model(tmp_path / "boxes.keras", compile=False)
    np.testing.assert_array_equal(loaded(pairs), model(pairs))
    np.testing.assert_array_equal(box.BoxTensor(loaded(pairs)).Z, tf.gather(layer.all_boxes.Z, pairs))
