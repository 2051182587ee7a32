"""One threshold decides every answer of a model, and validation chooses it and the rule for parents."""

import json
import shutil

import numpy as np
import pytest
from fixtures.tree import FILE, QUIET, TREE

import boxexp
from boxexp.embeddings.implied import implied_hierarchy
from boxexp.hierarchy.closure import transitive_reduction

LEARNED = ["box", "box_best", "hcone", "order", "disk", "lorentz", "reconstruction", "uhcone"]
RUNS = [(f"experiment=wordnet_{name}", *TREE) for name in LEARNED]
RUNS += [("experiment=toy_box", "figure=null"), ("experiment=wordnet_exact", f"data.path={FILE}")]


def names_of(matches):
    return {match.name for match in matches}


@pytest.mark.parametrize("overrides", RUNS, ids=lambda overrides: overrides[0])
@pytest.mark.slow
def test_pairs_hold_just_where_ancestors_are_listed(train, boxexp_says, tmp_path, overrides):
    folder = train(*overrides).folder
    model = boxexp.load(folder)
    listed = {(child, parent) for child in model for parent in names_of(model.ancestors(child))}
    assert listed
    held = {(child, name) for child in model for name in np.array(model.names)[model.holds(child, model.names)]}
    assert held == listed
    assert not hasattr(model, "list_threshold")
    (pairs := tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a in model for b in model))
    rows = [line.split("\t") for line in boxexp_says("query", folder, "--pairs", pairs).out.splitlines()[1:]]
    assert {(child, parent) for child, parent, _, holds in rows if holds == "1"} == listed


@pytest.fixture(scope="module")
def mammals(train, mammals_file):
    return train("experiment=wordnet_hcone", f"data.path={mammals_file}")


def test_the_papers_threshold_decides_only_f1(train, build, mammals_file):
    overrides = "experiment=wordnet_box", f"data.path={mammals_file}"
    run, split = train(*overrides), build(*overrides)[1].split
    model, names = boxexp.load(run.folder), np.array(split.graph.names)
    found, false = ((model.score(*names[pairs.T]) >= run.result["f1_threshold"]).sum() for pairs in split.test)
    assert run.metrics["test/f1"] == pytest.approx(2 * found / (len(split.test.positives) + found + false))
    assert model.threshold > run.result["f1_threshold"]
    assert run.metrics["test/all_pairs_f1"] == pytest.approx(run.metrics["test/ancestors_f1"], abs=0.05)


@pytest.mark.slow
def test_validation_keeps_one_parent_where_that_is_better(mammals, build, mammals_file):
    model, graph = (
        boxexp.load(mammals.folder),
        build("experiment=wordnet_box", f"data.path={mammals_file}")[1].split.graph,
    )
    true = {(graph.names[c], graph.names[p]) for c, p in transitive_reduction(graph.edges, graph.closure, len(graph))}
    said = {(child, parent.name) for child in model for parent in model.parents(child)}
    assert 2 * len(said & true) / (len(said) + len(true)) > 0.62  # every candidate would give 0.57
    assert said == {(model.names[c], model.names[p]) for c, p in implied_hierarchy(model).edges}
    for parent in sorted({parent for _, parent in said})[:20]:
        assert names_of(model.children(parent)) == {child for child, above in said if above == parent}


def test_validation_keeps_every_parent_of_a_graph_that_is_learned_well(train, tmp_path):
    rows = [f"item{a}{b},{end}" for a in range(3) for b in range(3) for end in (f"row{a}", f"column{b}")]
    (path := tmp_path / "grid.csv").write_text("\n".join(["child,parent", *rows]))
    model = boxexp.load(train("experiment=wordnet_reconstruction", f"data.path={path}").folder)
    assert names_of(model.parents("item12")) == {"row1", "column2"}


def test_a_model_from_a_plain_trainer_is_calibrated_too(build, plain_trainer, train):
    module, data = build("experiment=wordnet_box", *TREE)
    plain_trainer(max_epochs=8).fit(module, data)
    assert module.to_model().threshold != module.threshold
    assert 0 < module.to_model().calibration.precision <= 1


def test_a_stopped_run_is_calibrated_too(tmp_path, monkeypatch):
    def stop(module):
        if module.current_epoch == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("boxexp.tasks.graph.module.GraphModule.on_train_epoch_start", stop)
    with pytest.raises(KeyboardInterrupt):
        boxexp.train(*QUIET, "experiment=wordnet_box", *TREE, out=tmp_path)
    assert boxexp.load(tmp_path).calibration.recall > 0


def test_a_distance_on_a_directed_graph_tells_the_directions_apart(train):
    model = boxexp.load(train("experiment=wordnet_hcone", "objective=margin", *TREE).folder)
    child, parent = next((name, above.name) for name in model for above in model.ancestors(name))
    assert model.score(child, parent) > model.score(parent, child)
    assert (model.holds(child, parent), model.holds(parent, child)) == (True, False)


def test_hidden_directions_do_not_choose_the_threshold(build):
    from boxexp.tasks.graph.metrics import ground_truth_of_links

    split = build("experiment=wordnet_uhcone", *TREE)[1].split
    depths = np.random.default_rng(0).random(len(split.graph))
    links = ground_truth_of_links(split, depths).views["val"].closure
    assert (depths[links[:, 0]] > depths[links[:, 1]]).all()
    assert len(links) == len(split.graph.closure) - len(split.test.positives)


def test_exact_boxes_have_no_nearest(embed, boxexp_says):
    run = embed()
    said = boxexp_says("query", run, "--nearest", "basil")
    assert (said.out, "--siblings" in said.error) == ("", True)
    with pytest.raises(ValueError, match="no distances"):
        boxexp.load(run).nearest("basil")


def test_corners_never_cross_and_the_export_scores_as_the_model_does(train, boxexp_says, tmp_path):
    run = train("experiment=wordnet_box", "parameterization=corners", "optimizer.lr=0.3", *TREE)
    assert boxexp_says("export", run.folder, "--out", tmp_path / "boxes.npz").error is None
    exported, model = np.load(tmp_path / "boxes.npz"), boxexp.load(run.folder)
    assert (exported["Z"] >= exported["z"]).all()
    assert np.array_equal([exported["z"], exported["Z"]], model.embeddings.zZ)


@pytest.mark.parametrize(
    "overrides",
    [
        ("experiment=wordnet_uhcone", *TREE),
        ("experiment=wordnet_box", *TREE),
        ("experiment=wordnet_box", "metrics=auc", *TREE),
        ("experiment=wordnet_reconstruction", *TREE),
        ("experiment=wordnet_exact", f"data.path={FILE}"),
        ("experiment=wordnet_reachability", f"data.path={FILE}"),
    ],
    ids=lambda overrides: " ".join(overrides[:2])[19:],
)
def test_evaluate_gives_the_figures_that_the_run_reported(train, boxexp_says, overrides):
    run = train(*overrides)
    part = ("test/",) if run.result["chosen_on"].startswith("val/") else ("train/", "test/")
    reported = {key.partition("/")[2]: value for key, value in run.metrics.items() if key.startswith(part)}
    reported.pop("loss", None)
    measured = json.loads(boxexp_says("evaluate", run.folder, "--json").out)
    assert "f1" in reported
    assert {key: measured.get(key) for key in reported} == pytest.approx(reported)


def test_evaluate_measures_again_what_it_can(train, boxexp_says, tmp_path):
    run = train("experiment=wordnet_uhcone", *TREE)
    copy = shutil.copytree(run.folder, tmp_path / "run", ignore=shutil.ignore_patterns("result.json"))
    measured = json.loads(boxexp_says("evaluate", copy, "--json").out)
    for name in ("f1", "auc", "direction_accuracy", "degree_auc"):
        assert measured[name] == pytest.approx(run.metrics[f"test/{name}"])


def test_evaluate_gives_the_figures_of_another_task(train, boxexp_says, few_pairs):
    run = train(*few_pairs)
    assert json.loads(boxexp_says("evaluate", run.folder, "--json").out)["accuracy"] == run.metrics["test/accuracy"]
