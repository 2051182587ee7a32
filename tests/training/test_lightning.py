"""The modules under a plain Trainer, and the effect of each Trainer option on a run."""

import sys

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import EarlyStopping, LambdaCallback, ModelCheckpoint

import boxexp
from boxexp.runs.folder import read_history

BOX = "experiment=wordnet_box"
TASKS = ["fused", "autograd", "sentences", "images"]


@pytest.fixture
def small(mammals_file, few_pairs, few_birds):
    graph = BOX, f"data.path={mammals_file}", "data.min_batches=8"
    return {
        "fused": graph,
        "autograd": (*graph, "engine=autograd"),
        "sentences": (*few_pairs, "data.batch_size=77"),
        "images": ("experiment=cub_uhcone", *few_birds),
    }  # each has 8 batches an epoch


class Recorder(Callback):
    """Notes the learning rate and the gradient's norm at each step."""

    rates, norms = [], []

    def on_train_start(self, trainer, module):
        self.rates.clear()
        self.norms.clear()

    def on_before_zero_grad(self, trainer, module, optimizer):
        self.rates.append(optimizer.param_groups[0]["lr"])

    def on_train_batch_end(self, trainer, module, *_):
        gradients = [weight.grad.to_dense().flatten() for weight in module.parameters() if weight.grad is not None]
        self.norms.append(torch.cat(gradients).norm().item())


@pytest.fixture
def recorded(train, monkeypatch):
    """Runs the command with a user's callback. Gives the run, its learning rates and its gradients' norms."""
    monkeypatch.setitem(sys.modules, "recording", sys.modules[__name__])

    def run(*overrides):
        done = train.__wrapped__(*overrides, "+trainer.callbacks=[{_target_:recording.Recorder}]")
        return done, np.array(Recorder.rates), np.array(Recorder.norms)

    return run


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.slow
def test_it_stops_early_and_tests_from_the_best_checkpoint(build, plain_trainer, small, task):
    module, data = build(*small[task])
    seen = {}

    def spoil(trainer, module):  # so that the best epoch is not the last
        if trainer.current_epoch == 3:
            for weight in module.parameters():
                weight.data.mul_(0)

    def note(trainer, module):
        seen[trainer.current_epoch] = trainer.callback_metrics[module.monitor].item(), module.threshold

    best, stopping = (
        ModelCheckpoint(monitor=module.monitor, mode="max"),
        EarlyStopping(module.monitor, mode="max", patience=3),
    )
    hooks = LambdaCallback(on_train_epoch_start=spoil, on_train_epoch_end=note)
    trainer = plain_trainer(max_epochs=50, callbacks=[hooks, stopping, best], enable_checkpointing=True)
    trainer.fit(module, data)
    assert stopping.stopped_epoch == max(seen) < 49
    assert (module.run_metadata()["engine"] == "fused", trainer.global_step) == (task == "fused", 8 * len(seen))

    score, threshold = max(seen.values(), key=lambda pair: pair[0])
    assert score > seen[max(seen)][0]
    [tested] = trainer.test(module, data, ckpt_path="best", verbose=False)
    assert module.threshold == threshold
    assert tested[module.monitor.replace("val/", "test/")] == pytest.approx(score, abs=0.15)
    fresh, data = build(*small[task])
    [validated] = plain_trainer().validate(fresh, data, ckpt_path=best.best_model_path, verbose=False)
    assert validated[module.monitor] == score


@pytest.mark.parametrize("task", TASKS)
def test_weights_that_were_never_validated_get_their_own_threshold(build, plain_trainer, small, task):
    module, data = build(*small[task])
    plain_trainer(max_steps=11).fit(module, data)
    first = plain_trainer().test(module, data, verbose=False)
    plain_trainer().validate(module, data, verbose=False)
    assert plain_trainer().test(module, data, verbose=False) == first


def test_a_users_trainer_gives_the_model_of_the_command_and_can_resume_it_on_autograd(
    build, train, plain_trainer, small
):
    run, (module, data) = train(*small["fused"], "trainer.max_epochs=3"), build(*small["fused"])
    plain_trainer(max_epochs=3, callbacks=[LambdaCallback(on_train_batch_end=lambda *_: None)]).fit(module, data)
    np.testing.assert_array_equal(module.to_model().arrays["z"], boxexp.load(run.folder).arrays["z"])

    module, data = build(*small["autograd"])
    plain_trainer(max_epochs=3).fit(module, data, ckpt_path=run.folder / "last.ckpt")
    gaps = np.abs(module.to_model().arrays["z"] - boxexp.load(run.folder).arrays["z"])
    assert np.median(gaps) < 1e-5


@pytest.mark.parametrize("task", TASKS[1:])
@pytest.mark.slow
def test_clipping_bounds_the_gradient(recorded, small, task):
    free, clipped = (
        recorded(*small[task], "trainer.max_epochs=1", f"+trainer.gradient_clip_val={limit}")[2] for limit in (0, 1e-3)
    )
    assert free.min() > 2e-3
    assert clipped == pytest.approx([1e-3] * 8, rel=1e-3)


def test_clipping_leaves_untouched_rows_alone(train, small):
    one_step = *small["fused"], "+trainer.max_steps=2", "schedule.decay_share=0", "regularizer=none"
    clipped, free = train(*one_step, "+trainer.gradient_clip_val=1e6"), train(*one_step, "engine=autograd")
    assert clipped.result["engine"] == "autograd"
    np.testing.assert_allclose(*(boxexp.load(run.folder).arrays["z"] for run in (clipped, free)), atol=1e-6)


@pytest.mark.parametrize("task", TASKS[1:])
@pytest.mark.parametrize(
    ("option", "steps", "epochs"),
    [("accumulate_grad_batches=3", 6, 2), ("limit_train_batches=2", 4, 2), ("max_steps=5", 5, 1)],
)
@pytest.mark.slow
def test_the_schedule_follows_the_real_number_of_steps(recorded, small, task, option, steps, epochs):
    linear = "schedule.decay_share=1", "schedule.ramp_share=0", "optimizer.lr=0.01", "trainer.max_epochs=2"
    run, rates, _ = recorded(*small[task], *linear, f"+trainer.{option}")
    assert rates == pytest.approx(0.01 * (1 - np.arange(steps) / steps))
    assert run.result["epochs"] == epochs
    assert run.result["chosen_on"] in read_history(run.folder)[-1]


@pytest.mark.parametrize("option", ["max_steps=11", "limit_train_batches=3", "limit_train_batches=1"])
@pytest.mark.slow
def test_a_limit_counts_batches_on_both_engines(train, small, option):
    gentle = "trainer.max_epochs=2", "optimizer.lr=0.01", "optimizer.eps=1e-5", f"+trainer.{option}"
    fused, autograd = (train(*small[engine], *gentle) for engine in ("fused", "autograd"))
    assert fused.result["engine"] == "fused"
    assert read_history(fused.folder)[-1]["train/loss"] == pytest.approx(
        read_history(autograd.folder)[-1]["train/loss"], rel=1e-5
    )


def test_a_longer_trainer_stretches_the_schedule(build, plain_trainer, small):
    module, data = build(*small["autograd"], "trainer.max_epochs=1")
    plain_trainer(max_epochs=4, callbacks=[Recorder()]).fit(module, data)
    assert Recorder.rates == pytest.approx(0.1 * np.minimum(1, 2 - np.arange(32) / 16))


@pytest.mark.parametrize("task", ["fused", "images"])
@pytest.mark.slow
def test_devices_auto_is_one_cpu(train, small, task):
    short = *small[task], "trainer.max_epochs=1"
    assert train(*short, "trainer.devices=auto").metrics == train(*short).metrics


def test_the_callbacks_group_stops_a_run_after_its_warm_up_and_keeps_checkpoints(train, mammals_file):
    frozen = "optimizer.lr=0", "schedule.validate_every=1", "trainer.max_epochs=20", "data.min_batches=1"
    group = "callbacks=[early_stopping,model_checkpoint]", "callbacks.early_stopping.patience=2"
    run = train("experiment=wordnet_uhcone", f"data.path={mammals_file}", *frozen, *group)
    assert (run.result["engine"], run.result["warmup_epochs"], run.result["epochs"]) == ("fused", 10, 14)
    assert len(list(run.folder.glob("checkpoints/*.ckpt"))) == 1


def test_a_run_that_ends_in_its_warm_up_says_that_the_objective_never_trained(mammals_file, tmp_path):
    stop = "{_target_:pytorch_lightning.callbacks.EarlyStopping,monitor:val/f1,mode:max,stopping_threshold:0}"
    with pytest.raises(ValueError, match=r"stopped after 20 epochs, before its objective .* which takes 104"):
        boxexp.train("experiment=wordnet_hcone", f"data.path={mammals_file}", f"+callbacks.stop={stop}", out=tmp_path)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("+trainer.enable_checkpointing=false", "needs enable_checkpointing"),
        ("+trainer.limit_val_batches=0", "cannot be 0"),
        ("+trainer.overfit_batches=2", "overfit_batches"),
        ("+trainer.val_check_interval=500", "must be less than"),
        ("+trainer.barebones=true", "barebones"),
        ("+trainer.callbacks=[3]", "is a Callback"),
        ("+trainer.logger=true logger=wandb", "not both"),
        ("+trainer.gradient_clip_val=1 engine=fused", "cannot honour trainer.gradient_clip_val"),
        ("+trainer.gradient_clip=1", "Did you mean 'gradient_clip_val'?"),
        ("trainer.max_epochs=-1", "when training ends"),
        ("trainer.devices=many", "trainer:"),
        ("monitor=test/f1", "monitor is one of val/f1"),
    ],
)
@pytest.mark.slow
def test_an_option_that_cannot_work_is_refused_and_leaves_nothing(boxexp_says, small, tmp_path, option, words):
    said = boxexp_says("train", *small["fused"], *option.split(), f"hydra.run.dir={tmp_path / 'run'}")
    assert words in said.error
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "option",
    ["fast_dev_run=true", "val_check_interval=0.5", "limit_test_batches=1", "num_sanity_val_steps=1", "min_epochs=2",
     "reload_dataloaders_every_n_epochs=1", "detect_anomaly=true", "precision=bf16-mixed", "deterministic=false"],
)  # fmt: skip
@pytest.mark.slow
def test_other_options_run(train, small, option):
    run = train(*small["fused"], "trainer.max_epochs=2", "schedule.validate_every=1", f"+trainer.{option}")
    assert run.metrics["val/f1"] > read_history(train(*small["fused"], "trainer.max_epochs=3").folder)[0]["val/f1"]
    assert any("part of the data" in line for line in run.result["warnings"]) == option.startswith(("fast", "limit"))


def test_lightnings_warnings_are_shown(small, tmp_path):
    with pytest.warns(UserWarning, match="16-mixed"):
        boxexp.train(*small["fused"], "trainer.max_epochs=1", "+trainer.precision=16-mixed", out=tmp_path)


@pytest.mark.slow
def test_workers_augment_the_images_and_their_number_changes_nothing(build, train, small):
    none, two = (train(*small["images"], f"data.num_workers={count}") for count in (0, 2))
    assert (none.folder / "model.safetensors").read_bytes() == (two.folder / "model.safetensors").read_bytes()
    assert build(*small["images"], "data.num_workers=2")[1].train_dataloader().num_workers == 2


@pytest.mark.slow
def test_sentences_and_images_are_built_from_plain_arguments_without_hydra(python, pairs_file, birds):
    script = f"""
import sys, torch
from pytorch_lightning import Trainer
from boxexp import box, encoders, geometries, objectives
from boxexp.tasks.entailment import EntailmentDataModule, EntailmentModule
from boxexp.tasks.fewshot import Episodes, FewShotDataModule, FewShotModule
from boxexp.tasks.graph import GraphDataModule, GraphModule

torch.manual_seed(0)
boxes, points = geometries.Boxes(4, box.MinDeltaBoxTensor), geometries.Euclidean(8)
containment = objectives.Containment(boxes, box.HardIntersection(), box.SoftVolume())
text = EntailmentDataModule({str(pairs_file)!r})
episodes = Episodes(per_epoch=2, validation=5, test=5, size=16, train_size=16)
images = FewShotDataModule({str(birds)!r}, ways=3, queries=3, train_queries=2, episodes=episodes)
graph = GraphDataModule([("dog", "animal"), ("cat", "animal")])
for module, data in [
    (EntailmentModule(text.split, encoders.LSTMEncoder(8, text.sentences), boxes, containment), text),
    (FewShotModule(images.split, episodes, encoders.Conv4Encoder(8), points, objectives.Prototype(points)), images),
    (GraphModule(graph.split, boxes, containment), graph),
]:
    quiet = dict(logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False)
    trainer = Trainer(max_epochs=1, accelerator="cpu", **quiet)
    trainer.fit(module, data)
    print(next(iter(trainer.test(module, data, verbose=False)[0])))
print("hydra" in sys.modules)
"""
    assert python("-c", script).split() == ["test/accuracy", "test/accuracy", "test/all_pairs_f1", "False"]
