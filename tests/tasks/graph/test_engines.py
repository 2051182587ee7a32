"""The fused engine, held to autograd."""

import copy
from types import SimpleNamespace

import numba
import numpy as np
import pytest
import torch
from torch.testing import assert_close

import boxexp
from boxexp.box import SoftVolume
from boxexp.geometries.learned import learned_settings
from boxexp.kernels import functions
from boxexp.kernels.lanes import LANES, load, store
from boxexp.objectives import UHCone
from boxexp.runs.folder import read_history
from boxexp.tasks.graph.engines import fused
from boxexp.tasks.graph.engines.fused import FusedEngine
from boxexp.tasks.graph.engines.hybrid import HybridEngine
from boxexp.tasks.graph.engines.kernel_settings import missing_formula

BOX, CONE, LINK = "experiment=wordnet_box", "experiment=wordnet_hcone", "experiment=wordnet_uhcone"
BEST = "experiment=wordnet_box_best"
MODELS = [
    f"{BOX}",
    f"{BOX} intersection=gumbel volume=bessel",
    f"{BOX} intersection=gumbel dim=1 parameterization.beta=1 objective.negative_weight=0.3",
    f"{BOX} volume=bessel dim=19 objective.negative_cap=0 regularizer=none",
    f"{BOX} regularizer.lazy=false optimizer=adam regularizer.reduction=sum regularizer.relative=false",
    f"{BOX} regularizer.lazy=false regularizer.threshold=3",
    f"{BOX} dim=60",
    f"{BEST} objective.stiffness=2 objective.early_pull=0.1",
    f"{CONE}",
    f"{CONE} dim=2 geometry.curvature=0.3 objective.K=0.4 objective.margin=2 objective.negative_weight=3",
    f"{LINK}",
    f"{LINK} objective.level=degree dim=17 objective.weight=2 objective.margin=2",
    f"{LINK} objective=hcone geometry.curvature=2 geometry.margin=0.1",
    f"{LINK} objective=link link.radius=5 link.temperature=2 link.negative_weight=0.2",
    f"{LINK} objective=link geometry=euclidean",
    f"{LINK} encoder=gnn dim=10",
    f"{LINK} encoder=gnn encoder.hops=1 objective=link optimizer=adam",
    f"{BOX} encoder=gnn encoder.hops=4",
]
LEARNED = f"{BOX} intersection=gumbel volume=bessel intersection.learn_temperature=true volume.learn_temperature=true"
OTHER_BOXES = [
    f"{BOX} parameterization=sigmoid objective=softmax objective.temperature=0.5",
    f"{BOX} geometry=tbox objective.early_pull=0.1 objective.stiffness=2",
    LEARNED,
    f"{BOX} parameterization=tanh intersection=gumbel objective=cross_entropy objective.negative_weight=0.3",
    f"{BOX} parameterization=corners objective=margin objective.negative_weight=2 regularizer=l2_side",
    f"{BOX} parameterization=corners parameterization._target_=boxexp.box.BoxTensor regularizer.threshold=1",
    f"{BOX} volume=hard objective=softmax regularizer=l2_side regularizer.log_scale=true regularizer.reduction=sum",
    f"{BOX} geometry=tbox dim=4 parameterization=sigmoid objective=softmax objective.floor=0.1 objective.anchor=0.2",
    f"{BOX} intersection=gumbel intersection.learn_temperature=true objective=margin",
    f"{BOX} volume._target_=boxexp.box.Volume",
]


@pytest.fixture
def task_of(build, mammals_file):
    """A network with a fused engine on it, at random levels if it has any."""

    def make(model, kind=FusedEngine):
        module, data = build(f"data.path={mammals_file}", "data.min_batches=1", *model.split())
        module.register_learned()
        network, engine = module.network, kind(module.network, module.build_optimizer())
        network.objective.progress = 0.3
        if isinstance(network.objective, UHCone):
            network.objective.levels = torch.rand(network.nodes, generator=torch.Generator().manual_seed(0))
        engine.adopt_state()
        engine.read_settings(warming_up=False)
        return SimpleNamespace(
            network=network, engine=engine, vectors=network.encoder.table.data, batch=data.sampler.batch
        )

    return make


def fused_gradient(task):
    touched, gradient = task.engine.gradient, torch.zeros(task.vectors.shape)
    for count, rows, sums in zip(touched.counts, touched.rows, touched.sums, strict=True):
        gradient[rows[:count]] = torch.from_numpy(sums[:count, : gradient.shape[1]])
    return gradient


def assert_parity(task, vectors, tolerance=2e-5):
    task.vectors.copy_(vectors)
    reference = copy.deepcopy(task.network).double()
    expected = reference.loss(task.batch(0, 0), 7, warming_up=False)
    expected.backward()
    gradient = reference.encoder.table.grad.to_dense()
    assert task.engine.loss(task.batch(0, 0), 7) == pytest.approx(expected.item(), rel=1e-5)
    assert gradient.any()
    assert_close(fused_gradient(task).double(), gradient, rtol=tolerance, atol=tolerance * gradient.abs().max().item())
    wanted = learned_settings(reference.score)
    for path, learned in learned_settings(task.network.score).items():
        slope = task.engine.temperatures[learned][1].sums.sum()
        assert slope == pytest.approx(wanted[path].parameter.grad.item(), rel=tolerance)


@pytest.mark.parametrize("model", MODELS)
def test_loss_and_gradient_agree_to_float32_accuracy(task_of, model):
    task = task_of(model)
    vectors = torch.randn(task.vectors.shape, generator=torch.Generator().manual_seed(0))
    tolerance = 2e-4 if model == CONE else 2e-5  # its wide cones saturate, and the slope of asin has a pole there
    assert_parity(task, vectors * (0.3 if BOX in model else vectors.shape[1] ** -0.5), tolerance)


@pytest.mark.parametrize("model", OTHER_BOXES)
def test_every_kind_of_box_has_the_loss_and_gradient_of_autograd(task_of, model):
    task = task_of(model)
    batch, drawn = task.batch(0, 0), torch.randn(task.vectors.shape, generator=torch.Generator().manual_seed(0))
    batch.labels[0, 1] = 0  # a void pair within the batch
    task.batch = lambda *_: batch
    drawn[:, 5:] += 4 * ("volume=hard" in model)  # most of its boxes overlap, and float32 leaves no side near 0
    assert missing_formula(task.network) is None
    assert_parity(task, 0.3 * drawn, 1e-3 if "volume=hard" in model else 5e-5)


def test_no_subnormal_number_arises_and_the_callers_arithmetic_is_left_alone(task_of):
    """At this temperature, and with sides far below the bend of the softplus, the slopes multiply to under 1e-38."""
    task = task_of(f"{BEST} intersection.intersection_temperature=0.004 parameterization.beta=10")
    task.vectors.copy_(2 * torch.randn(task.vectors.shape, generator=torch.Generator().manual_seed(0)))
    tiny = np.finfo(np.float32).tiny
    for step in range(3):
        task.engine.step(task.batch(step, 0), step + 1)
        for numbers in map(np.abs, [task.engine._gradients, task.engine.touched.sums, task.engine._rows.moments]):
            assert tiny <= numbers[numbers > 0].min() < 1e-28
    assert tiny / 4 > 0


NO_KERNEL = [
    "experiment=wordnet_disk",
    f"{BOX} parameterization=sigmoid regularizer=l2_side regularizer.lazy=false",
    f"{BOX} geometry=tbox",
    f"{LINK} objective=ghcone",
    "experiment=wordnet_order",
    "experiment=wordnet_disk objective=softmax",
    "experiment=wordnet_lorentz",
    "experiment=wordnet_lorentz geometry=poincare",
    f"{LINK} objective=ghcone encoder=gnn",
]


@pytest.mark.parametrize("model", [*NO_KERNEL, MODELS[10]])
def test_the_hybrid_engine_has_the_loss_and_gradient_of_autograd(task_of, model):
    task = task_of(model, HybridEngine)
    batch, drawn = task.batch(0, 0), torch.randn(task.vectors.shape, generator=torch.Generator().manual_seed(0))
    batch.labels[0, 1] = 0  # a void pair within the batch
    task.batch = lambda *_: batch
    assert_parity(task, 0.3 * drawn, 1e-4)


@pytest.mark.parametrize("model", [*NO_KERNEL[4:8], f"{BEST} objective.early_pull=0.1"])
def test_a_built_in_loss_of_any_score_needs_no_torch(task_of, model, monkeypatch):
    task = task_of(model, HybridEngine)
    monkeypatch.delattr(HybridEngine, "_objective_loss")
    assert_parity(task, 0.3 * torch.randn(task.vectors.shape, generator=torch.Generator().manual_seed(0)), 1e-4)


@pytest.mark.parametrize("model", [NO_KERNEL[0], NO_KERNEL[3], NO_KERNEL[6]])
@pytest.mark.slow
def test_a_few_epochs_give_the_same_model_on_the_hybrid_engine(train, mammals_file, model):
    short = (
        *model.split(),
        f"data.path={mammals_file}",
        "trainer.max_epochs=2",
        "data.min_batches=8",
        "schedule.warmup_share=0",
    )
    hybrid, autograd = (
        train(*short, "optimizer.lr=0.01", "optimizer.eps=1e-5", f"engine={name}") for name in ("auto", "autograd")
    )
    assert (hybrid.result["engine"], hybrid.result["best_epoch"]) == ("hybrid", 2)
    assert hybrid.metrics["train/loss"] == pytest.approx(autograd.metrics["train/loss"], rel=1e-5)
    for first, second in zip(*(boxexp.load(run.folder).arrays.values() for run in (hybrid, autograd)), strict=True):
        np.testing.assert_allclose(first, second, atol=3e-5)


def test_the_hybrid_engine_warms_up_to_the_very_points_of_the_fused_one(train):
    short = LINK, "trainer.max_epochs=4", "schedule.validate_every=1"
    runs = [train(*short, f"objective={name}") for name in ("ghcone", "uhcone")]
    assert [run.result["engine"] for run in runs] == ["hybrid", "fused"]
    gated, plain = ([row["val/auc"] for row in read_history(run.folder)] for run in runs)
    assert (gated[:3] == plain[:3], gated[3:] != plain[3:]) == (True, True)


@pytest.mark.parametrize("model", MODELS[:2])
@pytest.mark.parametrize("spread", [0, 1000], ids=["identical", "far apart"])
def test_they_agree_on_awkward_boxes(task_of, model, spread):
    task = task_of(model)
    vectors = torch.full((task.network.nodes, 10), 3.0)
    vectors[:, :5] = spread * (torch.arange(task.network.nodes)[:, None] % 3)
    assert_parity(task, vectors, tolerance=1e-3)  # float32 has a step of 1e-4 at 2,000


@pytest.mark.parametrize("model", [MODELS[0], MODELS[1], MODELS[4], MODELS[10], MODELS[13], MODELS[15], LEARNED])
@pytest.mark.slow
def test_a_few_epochs_give_the_same_model_on_both_engines(train, mammals_file, model):
    short = (
        *model.split(),
        f"data.path={mammals_file}",
        "trainer.max_epochs=2",
        "data.batch_size=700",
        "data.min_batches=1",
    )
    gentle = ("optimizer.lr=0.01", "optimizer.eps=1e-5")  # a tiny eps would magnify rounding in a gradient of zero
    compiled, autograd = (train(*short, *gentle, f"engine={engine}") for engine in ("fused", "autograd"))
    assert (compiled.result["engine"], autograd.result["engine"]) == ("fused", "autograd")
    assert compiled.metrics["train/loss"] == pytest.approx(autograd.metrics["train/loss"], rel=1e-4)
    first, second = (boxexp.load(run.folder).embeddings for run in (compiled, autograd))
    gaps = np.abs(getattr(first, "theta", first) - getattr(second, "theta", second))
    assert gaps.max() < 3e-5  # of any coordinate, where each has moved by about 0.03


@pytest.mark.parametrize("model", [MODELS[1], MODELS[9], MODELS[15], *OTHER_BOXES[:3], NO_KERNEL[0]])
def test_the_thread_count_does_not_change_a_bit(task_of, model, monkeypatch):
    monkeypatch.setattr(fused, "_ROWS_A_THREAD", 1)

    def trained(threads):
        kind = HybridEngine if model in NO_KERNEL else FusedEngine
        task = task_of(f"{model} threads={threads} data.min_batches=25", kind)
        for step in range(20):
            task.engine.step(task.batch(step, 0), step + 1)
        assert len(task.engine.touched.counts) == threads
        return task.vectors

    one = trained(1)
    assert one.equal(trained(2))
    assert one.equal(trained(3))


def test_a_small_batch_wakes_no_second_thread(task_of):
    for model, parts in (("data.min_batches=25", 1), ("data.negatives=2", 2)):
        task = task_of(f"{BOX} threads=2 {model}")
        task.engine.step(task.batch(0, 0), 1)
        assert len(task.engine.touched.counts) == numba.get_num_threads() == parts


@pytest.mark.parametrize("model", [CONE, LINK])
def test_a_thousand_fused_steps_from_the_origin_and_the_boundary(task_of, model):
    task = task_of(f"{model} data.batch_size=200")
    task.vectors[::3], task.vectors[1::3] = 0, 50
    for step in range(1000):
        task.engine.read_settings(warming_up=step % 5 == 0)
        assert np.isfinite(task.engine.step(task.batch(step, 0), step + 1))
    assert task.vectors.isfinite().all()


class Subclass(SoftVolume):
    pass


def test_a_subclass_is_not_mistaken_for_a_kernel(train, boxexp_says, tmp_path, mammals_file, monkeypatch):
    monkeypatch.setattr(boxexp.box, "Subclass", Subclass, raising=False)
    overrides = BOX, f"data.path={mammals_file}", "volume._target_=boxexp.box.Subclass"
    assert train(*overrides, "trainer.max_epochs=1").result["engine"] == "hybrid"
    assert (
        "no kernel for Subclass" in boxexp_says("train", *overrides, "engine=fused", f"hydra.run.dir={tmp_path}").error
    )


def test_elementary_functions_have_float32_accuracy():
    @numba.njit
    def evaluate(table):
        for column in range(0, table.shape[1], LANES):
            x, positive = load(table, 0, column), load(table, 1, column)
            exp, expm1 = functions.exp_and_expm1(x)
            values = exp, expm1, functions.softplus(x)[0], functions.log(positive), functions.log1p(positive)
            for row, value in enumerate((*values, functions.angle_of(positive, x))):
                store(table, 2 + row, column, value)

    table = np.zeros((8, 4096), np.float32)
    table[0] = np.sinh(np.linspace(-4.7, 4.7, 4096))
    table[1] = np.random.default_rng(0).permutation(np.logspace(-8, 8, 4096))
    evaluate(table)
    x, positive = table[:2].astype(np.float64)
    expected = (
        np.exp(x),
        np.expm1(x),
        np.logaddexp(0, x),
        np.log(positive),
        np.log1p(positive),
        np.arctan2(positive, x),
    )
    np.testing.assert_allclose(table[2:], expected, rtol=1e-6)
