"""A run does what its overrides say, or refuses them."""

import pytest
from fixtures.tree import FILE, QUIET, TREE

import boxexp
from boxexp.config.composition import config_for
from boxexp.config.settings import flattened


@pytest.mark.parametrize(
    ("overrides", "idle", "applies"),
    [
        ("experiment=wordnet_box", "link.radius=3", "objective.*"),
        ("experiment=wordnet_box", "+my_key=3", "optimizer.*"),
        ("experiment=wordnet_box", "data.train_percent=50", "data.closure_percent"),
        ("experiment=wordnet_box", "schedule.warmup_share=0.5", "schedule.decay_share"),
        ("experiment=wordnet_box", "schedule.step_factor=0.5", "schedule.decay_share"),
        ("experiment=wordnet_box data.negatives=0", "data.replace=parent", "data.batch_size"),
        ("experiment=wordnet_box start_from=exact", "initializer.maximum=2", "optimizer.*"),
        ("experiment=wordnet_box regularizer=none", "+regularizer.weight=2", "optimizer.*"),
        ("experiment=wordnet_order", "volume.volume_temperature=2", "objective.*"),
        ("experiment=wordnet_order", "intersection=gumbel", "objective.*"),
        ("experiment=wordnet_uhcone", "data.closure_percent=25", "data.train_percent"),
        ("experiment=wordnet_hcone objective=margin", "link.radius=3", "objective.*"),
        ("experiment=wordnet_uhcone objective=link objective.radius=2", "link.radius=3", "objective.*"),
        ("experiment=wordnet_exact", "optimizer.lr=0.1", "dim"),
        ("experiment=wordnet_exact", "data.negatives=3", "data.closure_percent"),
        ("experiment=wordnet_reachability", "dim=3", "data.*"),
    ],
)
@pytest.mark.slow
def test_a_key_that_nothing_uses_is_refused_before_training(tmp_path, overrides, idle, applies):
    with pytest.raises(ValueError, match="Nothing in this run uses") as refusal:
        boxexp.train(*QUIET, *overrides.split(), f"data.path={FILE}", idle, out=tmp_path / "run")
    uses, _, others = str(refusal.value).partition("apply")
    assert (idle.partition("=")[0].lstrip("+") in uses, applies in others) == (True, True)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("fixture", "overrides"),
    [
        ("few_pairs", "link.radius=3"),
        ("few_pairs", "initializer.maximum=2"),
        ("few_birds", "experiment=cub_protonet episodes.cone_pairs=8"),
        ("few_birds", "experiment=cub_protonet episodes.riemannian=true"),
        ("few_terms", "objective.negative_weight=2"),
        ("few_terms", "placement.negatives=8"),
        ("few_terms", "placement.scorer=ranker volume.volume_temperature=2"),
    ],
)
def test_every_task_refuses_such_keys(build, request, fixture, overrides):
    with pytest.raises(ValueError, match=f"uses {overrides.split()[-1].partition('=')[0]}"):
        build(*request.getfixturevalue(fixture), *overrides.split())


@pytest.mark.parametrize(
    "overrides",
    [
        "experiment=wordnet_box +size=3 dim=${size} volume.volume_temperature=1 parameterization.beta=2",
        "experiment=wordnet_box +tag=mine hydra.run.dir=outputs/${tag}",
        "experiment=wordnet_hcone link.radius=3",
        "experiment=wordnet_uhcone objective=link link.radius=3",
    ],
)
def test_a_key_that_reaches_the_run_through_another_is_used(build, overrides):
    module, _ = build(*overrides.split(), *TREE)
    assert module.network.geometry.dim == config_for(overrides.split())["dim"]


def test_a_typed_value_wins_over_what_the_old_component_left(build):
    swapped = "experiment=wordnet_hcone", "data.hide_directions=true", "objective=link", *TREE
    assert build(*swapped, "link.negative_weight=4")[0].network.objective.negative_weight == 4
    assert build(*swapped, "objective.negative_weight=3")[0].network.objective.negative_weight == 3
    sgd = config_for(["experiment=mnli_lstm", "encoder=roberta", "optimizer=sgd"])["optimizer"]
    assert (sgd["_target_"], "betas" in sgd) == ("torch.optim.SGD", False)


@pytest.mark.parametrize(
    ("overrides", "warmup"),
    [
        ("experiment=wordnet_hcone", 0.87),
        ("experiment=wordnet_hcone objective=margin", 0),
        ("experiment=wordnet_hcone objective=margin geometry=order", 0),
        ("experiment=wordnet_hcone objective=margin schedule.warmup_share=0.5", 0.5),
        ("experiment=wordnet_uhcone objective=hcone", 0.5),
        ("experiment=wordnet_uhcone objective=link", 0),
    ],
)
def test_a_warm_up_leaves_with_its_objective(build, overrides, warmup):
    schedule = build(*overrides.split(), *TREE)[0].schedule
    assert schedule.warmup_share == warmup
    assert schedule.may_choose(1, 100) == (not warmup)


def test_a_start_from_an_earlier_run_has_no_warm_up(train):
    source = train("experiment=wordnet_hcone", *TREE)
    continued = train("experiment=wordnet_hcone", *TREE, f"start_from={source.folder}")
    assert continued.result["warmup_epochs"] == 0
    assert continued.metrics["val/f1"] >= source.metrics["val/f1"] - 1e-6


@pytest.mark.parametrize(("first", "second"), [("lstm", "roberta"), ("roberta", "lstm")])
def test_swapping_the_encoder_of_mnli_gives_the_other_experiment(first, second):
    swapped = flattened(config_for([f"experiment=mnli_{first}", f"encoder={second}"]))
    other = flattened(config_for([f"experiment=mnli_{second}"]))
    assert [key for key in swapped | other if swapped.get(key) != other.get(key) and "choices." not in key] == []


@pytest.mark.parametrize(
    ("overrides", "figure"),
    [
        ("experiment=wordnet_box", 90.3),
        ("experiment=wordnet_box regularizer=none data.closure_percent=0", 44.2),
        ("experiment=wordnet_box dim=50", None),
        ("experiment=wordnet_box geometry.dim=50", None),
        ("experiment=wordnet_box intersection=gumbel", None),
        ("experiment=wordnet_box parameterization=sigmoid", None),
        ("experiment=wordnet_hcone", 85.9),
        ("experiment=wordnet_hcone dim=2", None),
        ("experiment=wordnet_order objective=softmax", None),
        ("experiment=wordnet_disk dim=3", None),
        ("experiment=wordnet_uhcone recipe=published", 74.49),
        ("experiment=wordnet_uhcone recipe=published objective.level=degree", None),
        ("experiment=mnli_lstm", 73),
        ("experiment=mnli_lstm data.max_pairs=100", None),
        ("experiment=mnli_roberta encoder.layers=2", None),
        ("experiment=cub_uhcone recipe=published", 65.6),
        ("experiment=cub_uhcone", None),
    ],
)
def test_a_published_figure_is_only_for_the_model_that_it_describes(overrides, figure):
    from boxexp.tables.published import published_figure

    assert published_figure(config_for(overrides.split())) == figure
