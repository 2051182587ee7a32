"""The experiments from the command line, on WordNet's mammals."""

import json
import shutil
from dataclasses import replace

import networkx
import numpy as np
import pytest
import torch
import yaml

import boxexp
from boxexp.config.composition import config_for, options
from boxexp.embeddings.ranking import METRICS
from boxexp.hierarchy.edges import among, both_ways
from boxexp.metrics import F1, Predictions
from boxexp.objectives import Items
from boxexp.runs.folder import read_history
from boxexp.tables.published import published_beside, published_figure
from boxexp.tasks.graph import GraphDataModule

BOX, CONE, LINK = "experiment=wordnet_box", "experiment=wordnet_hcone", "experiment=wordnet_uhcone"
BEST = "experiment=wordnet_box_best"
MAMMAL_BOXES = BOX, "data.subtree=mammal"
MAMMAL_CONES = CONE, "data.subtree=mammal"


def test_the_main_job_beats_the_published_figure_and_knows_that_a_dog_is_a_mammal(boxexp_says, tmp_path):
    said = boxexp_says("train", BOX, "threads=1", f"hydra.run.dir={tmp_path}")
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["format"], result["experiment"], result["engine"]) == (1, "wordnet_box", "fused")
    assert result["metrics"]["test/f1"] >= 0.903
    assert (result["data"]["nodes"], result["data"]["train"]) == (82114, 142039)
    assert 0 < result["seconds"]["train"] < result["seconds"]["total"]
    assert any(f"{100 * result['metrics']['test/f1']:.1f}" in x and "90.3" in x for x in said.out.splitlines())
    files = {"config.yaml", "last.ckpt", "metrics.csv", "model.json", "model.safetensors", "result.json"}
    assert {path.name for path in tmp_path.iterdir()} == files
    assert yaml.safe_load((tmp_path / "config.yaml").read_text()) == result["config"]
    model = boxexp.load(tmp_path)
    assert model.score("dog.n.01", "mammal.n.01") > max(model.threshold, model.score("mammal.n.01", "dog.n.01"))


@pytest.mark.parametrize("overrides", [MAMMAL_BOXES, MAMMAL_CONES, (LINK, "trainer.max_epochs=60")])
def test_a_moved_and_reloaded_model_gives_the_reported_score(train, tmp_path, overrides):
    run = train(*overrides)
    model = boxexp.load(shutil.copytree(run.folder, tmp_path / "moved"))
    split = GraphDataModule(subtree="mammal", hide_directions=LINK in overrides).split
    names = np.array(split.graph.names)
    positives, negatives = (model.score(*names[pairs.T].tolist()) for pairs in split.test)
    assert F1()(Predictions(positives, negatives, run.result["f1_threshold"])) == run.metrics["test/f1"] > 0.5
    assert model.score("dog.n.01", "carnivore.n.01") > model.score("dog.n.01", "ungulate.n.01")


def test_the_best_validation_epoch_is_kept(train):
    run = train(*MAMMAL_BOXES)
    best = max(read_history(run.folder), key=lambda row: (row.get("val/f1", 0), row["epoch"]))
    assert run.result["best_epoch"] == best["epoch"]
    assert run.metrics["val/f1"] == pytest.approx(best["val/f1"], abs=0.005)
    assert not any(key.startswith("test/") for row in read_history(run.folder) for key in row)


SWAPS = [
    f"{BOX} {group}={name}"
    for group in ("parameterization", "intersection", "volume", "encoder", "regularizer", "optimizer")
    for name in options(group)
    if name not in ("lstm", "roberta", "frozen", "conv4", "mlp", "lorentz")  # which are for other data or geometries
]
OTHERS = [
    f"{LINK} encoder=gnn",
    f"{LINK} geometry=euclidean objective=link",
    f"{BOX} geometry=poincare objective=hcone regularizer=none",
]


@pytest.mark.parametrize("swap", SWAPS + OTHERS)
@pytest.mark.slow
def test_every_component_swaps_in_by_one_override_and_learns(train, mammals_file, swap):
    short = "trainer.max_epochs=6", "schedule.warmup_share=0", "data.min_batches=4"
    suited = {"optimizer=sgd": ["optimizer.lr=100"], "objective=link": ["link.radius=2", "link.temperature=1"]}
    suited["volume=hard"] = ["optimizer.lr=0.01"]
    run = train(*swap.split(), f"data.path={mammals_file}", *short, *suited.get(swap.split()[-1], []))
    start, first, *_, last = read_history(run.folder)
    assert run.metrics[run.result["chosen_on"]] > start[run.result["chosen_on"]] + 0.05
    assert (
        last["train/loss"] < 0.9 * first["train/loss"] or "volume=hard" in swap
    )  # negatives push its boxes apart for good
    assert run.result["protocol"] == ("structure-aware" if "gnn" in swap else "learned")
    if LINK in swap:
        assert {"test/auc", "test/direction_accuracy", "test/degree_direction_accuracy"} <= set(run.metrics)
        assert ("train/cone_share" in run.metrics) == ("objective=link" not in swap)


def test_the_gumbel_temperature_reaches_the_volume(build):
    module, _ = build("experiment=toy_box", "intersection.intersection_temperature=0.25")
    assert module.network.score.volume.intersection_temperature == 0.25


def test_the_hard_volume_warns(boxexp_says, tmp_path):
    said = boxexp_says("train", "experiment=toy_box", "volume=hard", f"hydra.run.dir={tmp_path}")
    assert said.error is None
    assert "disjoint boxes get no gradient" in said.err


@pytest.mark.parametrize("objective", ["link", "uhcone"])
def test_the_epoch_is_chosen_after_the_cone_term_has_acted_and_baselines_share_the_window(
    train, mammals_file, objective
):
    shares = {"link": ["settle_share=0.75"], "uhcone": ["warmup_share=0.5", "settle_share=0.25"]}[objective]
    late = *(f"schedule.{share}" for share in shares), "schedule.validate_every=1", "trainer.max_epochs=40"
    ruinous = ["objective.weight=1000"] if objective == "uhcone" else []
    run = train(LINK, f"data.path={mammals_file}", f"objective={objective}", *late, *ruinous)
    rows = read_history(run.folder)
    assert run.result["best_epoch"] == max(rows[30:], key=lambda row: (row["val/auc"], row["epoch"]))["epoch"]
    if ruinous:
        assert rows[20]["val/auc"] > run.metrics["val/auc"]
        assert rows[20]["train/cone_share"] == 0 < rows[21]["train/cone_share"]
        assert run.metrics["train/cone_share"] == rows[run.result["best_epoch"]]["train/cone_share"]


def test_the_published_recipe_trains_on_direct_edges_and_is_tested_on_indirect_ones(build):
    ours, theirs = build(LINK, "recipe=published")[1].split, build(BOX, "data.subtree=mammal")[1].split
    direct = networkx.transitive_reduction(networkx.DiGraph(ours.graph.closure.tolist()))
    assert sorted(map(tuple, ours.train.tolist())) == sorted([*direct.edges, *direct.reverse().edges])
    np.testing.assert_equal([ours.valid, ours.test], [theirs.valid, theirs.test])
    assert not among(both_ways(np.concatenate([ours.valid.positives, ours.test.positives])), ours.train).any()


def test_no_held_out_edge_reaches_training_the_graph_encoder_or_the_degrees(build):
    module, data = build(LINK, "encoder=gnn", "objective.level=degree")
    split, network = data.split, module.network
    held = both_ways(np.concatenate([split.valid.positives, split.test.positives]))
    for ends, labels in data.train_dataloader():
        assert not among(ends.T[labels[0] > 0], held).any()
    adjacency = network.encoder.adjacency.to_dense().numpy()
    assert not adjacency[tuple(held.T)].any()
    assert adjacency.sum() == len(split.train) + network.nodes

    closure = both_ways(split.graph.closure)
    depths = -np.log1p(np.bincount(closure[~among(closure, held), 0], minlength=network.nodes))
    network.objective.prepare(Items(None, split.train, False, False, split.degrees))
    np.testing.assert_allclose(network.objective.levels, (depths - depths.min()) / np.ptp(depths), atol=1e-6)


def test_the_graph_encoder_sums_three_hops_and_has_their_gradient():
    from boxexp.encoders import GraphEncoder

    torch.manual_seed(0)
    encoder = GraphEncoder(torch.randn(3, 2), np.array([[1, 0], [2, 1]], np.int32))
    hop = torch.tensor([[1 / 2, 1 / 2, 0], [1 / 3, 1 / 3, 1 / 3], [0, 1 / 2, 1 / 2]])
    found, expected = (encoder(torch.tensor([2, 0])), ((hop + hop @ hop + hop @ hop @ hop) @ encoder.table / 3)[[2, 0]])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad((x**2).sum(), encoder.table) for x in (found, expected)))


def test_levels_from_degree_find_the_direction_that_the_usual_decoder_misses(train):
    usual = "link.radius=2", "link.temperature=1", "link.negative_weight=1", "optimizer.lr=0.02"
    norm, degree = (train(LINK, *usual, f"objective.level={level}").metrics for level in ("norm", "degree"))
    assert degree["test/direction_accuracy"] > norm["test/direction_accuracy"] + 0.1
    assert degree["test/auc"] > 0.9


@pytest.mark.parametrize(
    ("overrides", "figure"),
    [
        ([BOX, "data.closure_percent=25"], 91.9),
        ([BOX, "regularizer=none"], 71.3),
        ([BOX, "data.subtree=mammal"], None),
        ([BOX, "data.path=mine.csv"], None),
        ([CONE], 85.9),
        ([LINK], None),
        ([LINK, "recipe=published", "encoder=gnn", "dim=10"], 84.51),
        ([LINK, "recipe=published", "data.subtree=null", "objective=link", "geometry=euclidean"], 54.82),
    ],
)
def test_a_published_figure_is_shown_only_beside_its_own_data(overrides, figure):
    assert published_figure(config_for(overrides)) == figure


@pytest.mark.parametrize(
    ("overrides", "protocol", "figure"),
    [
        ([BOX], "learned", 90.3),
        ([BOX, "start_from=exact"], "structure-aware", None),
        ([CONE, "encoder=gnn"], "structure-aware", None),
        ([LINK, "recipe=published", "encoder=gnn", "dim=10"], "structure-aware", 84.51),
        ([LINK, "recipe=published", "encoder=gnn", "dim=10", "start_from=earlier"], "structure-aware", None),
    ],
)
def test_a_published_figure_is_shown_only_beside_its_own_protocol(overrides, protocol, figure):
    assert published_beside({"config": config_for(overrides), "data": {}, "protocol": protocol}) == figure


@pytest.mark.parametrize("percent", [0, 10, 25, 50])
@pytest.mark.slow
def test_the_best_boxes_keep_to_the_learned_protocol(build, plain_trainer, monkeypatch, percent):
    """Given only a list of edges, with no graph and wrong held-out pairs, they learn the very same numbers."""
    overrides = BEST, "data.subtree=mammal", f"data.closure_percent={percent}"

    def trained():
        module, data = build(*overrides)
        start = module.network.vectors().clone()
        plain_trainer(max_epochs=2).fit(module, data)
        return module, data, start

    honest, data, start = trained()
    split = data.split
    blind = replace(split, graph=replace(split.graph, edges=split.train[:0]), valid=split.test, test=split.valid)
    monkeypatch.setattr(GraphDataModule, "split", blind)
    assert trained()[0].network.vectors().equal(honest.network.vectors())
    assert (honest.run_metadata()["protocol"], start.shape[1], len([*honest.parameters()])) == ("learned", 10, 1)

    # Nor does it walk the edges that it is given: other edges give the same start, and negatives fall in the closure.
    monkeypatch.setattr(GraphDataModule, "split", replace(blind, train=split.train[:99, ::-1]))
    assert build(*overrides)[0].network.vectors().equal(start)
    ends, labels = map(np.hstack, zip(*(data.sampler.batch(0, n) for n in range(data.batches)), strict=True))
    positives, negatives = ends.T[labels[0] > 0], ends.T[labels[0] < 0]
    assert sorted(positives.tolist()) == sorted(split.train.tolist())
    assert among(negatives, split.graph.closure).any()


@pytest.mark.slow
def test_the_structure_aware_baselines(train):
    search, exact, trained = (
        train(*words.split(), "data.subtree=mammal")
        for words in (
            "experiment=wordnet_reachability",
            "experiment=wordnet_exact",
            f"{BEST} start_from=exact trainer.max_epochs=2",
        )
    )
    assert search.metrics == {"val/f1": 1, "test/f1": 1, "test/all_pairs_f1": 1}
    assert exact.metrics["test/f1"] == exact.metrics["test/all_pairs_f1"] == exact.metrics["test/map"] == 1
    assert exact.result["parameters_per_node"] == 2 * boxexp.load(exact.folder).geometry.dim
    assert "parameters_per_node" not in search.result
    assert boxexp.load(exact.folder).holds("dog.n.01", "carnivore.n.01")
    assert trained.metrics["test/f1"] > train(BEST, "data.subtree=mammal", "trainer.max_epochs=2").metrics["test/f1"]
    assert {run.result["protocol"] for run in (search, exact, trained)} == {"structure-aware"}


@pytest.mark.parametrize("experiment", ["wordnet_reachability", "wordnet_exact"])
def test_a_baseline_can_keep_the_test_unseen_and_holds_nothing_out_of_a_tiny_graph(train, experiment):
    assert train(f"experiment={experiment}", "data.subtree=mammal", "testing=never").metrics == {
        f"val/{name}": 1 for name in ("f1", *(METRICS if experiment == "wordnet_exact" else ()))
    }
    tiny = train(f"experiment={experiment}", "data.subtree=bear")
    assert {name: value for name, value in tiny.metrics.items() if name.partition("/")[2] not in METRICS} == {
        "train/f1": 1,
        "test/all_pairs_f1": 1,
    }
    assert tiny.result["chosen_on"] == "train/f1"
