"""Boxes on a graph without directions."""

import numpy as np
import pytest

import boxexp
from boxexp.errors import UserError
from boxexp.hierarchy.edges import both_ways
from boxexp.runs.folder import read_result
from boxexp.tasks.graph.directions import directed_by, peeling_depths
from boxexp.tasks.graph.module import GraphModule

SHORT = "experiment=wordnet_uhbox", "threads=1", "trainer.max_epochs=20", "schedule.validate_every=5"
NORMS = *SHORT, "data.subtree=mammal", "directions=norms", "directions.link_model.trainer.max_epochs=20"
TREE = [(child, (child - 1) // 3) for child in range(1, 40)]


def test_peeling_finds_the_directions_of_a_balanced_tree():
    links = both_ways(np.array(TREE, np.int32))
    edges = directed_by(peeling_depths(links, 40), links, np.random.default_rng(0))
    assert sorted(map(tuple, edges.tolist())) == TREE


def test_peeling_gets_through_a_cycle():
    links = both_ways(np.array([(0, 1), (1, 2), (2, 0), (3, 0)], np.int32))
    assert peeling_depths(links, 4).tolist() == [-1, -1, -1, 0]


def test_the_order_of_a_file_does_not_break_ties():
    links = both_ways(np.array([(number + 1, number) for number in range(1000)], np.int32))
    edges = directed_by(np.zeros(1001), links, np.random.default_rng(0))
    assert len(edges) == 1000
    assert (edges[:, 0] > edges[:, 1]).mean() == pytest.approx(0.5, abs=0.06)


def test_a_users_undirected_file_gives_ancestors_and_a_page(boxexp_says, tmp_path):
    file, run = tmp_path / "links.csv", tmp_path / "run"
    file.write_text("".join(f"n{pair[n % 2]},n{pair[1 - n % 2]}\n" for n, pair in enumerate(TREE)))
    boxexp.train(*SHORT[:2], f"data.path={file}", "data.undirected=true", "directions=peeling", out=run)
    assert {"n1", "n4"} <= {match.name for match in boxexp.load(run).ancestors("n13")}
    assert "directions that it inferred" in boxexp_says("query", run, "--ancestors", "n13").err
    assert boxexp_says("plot", run, "--out", tmp_path / "page.html").error is None


def test_no_true_direction_reaches_training(tmp_path):
    """Two files with the same links, and opposite directions, train on the same edges."""
    edges = []
    for name, pairs in {"up": TREE, "down": [pair[::-1] for pair in TREE]}.items():
        (file := tmp_path / f"{name}.csv").write_text("child,parent\n" + "".join(f"n{a},n{b}\n" for a, b in pairs))
        module, data = boxexp.build(*SHORT, f"data.path={file}", "directions=peeling")
        names = module.split.graph.names
        edges.append({(names[child], names[parent]) for child, parent in data.sampler.edges})
    assert edges[0] == edges[1] == {(f"n{child}", f"n{parent}") for child, parent in TREE}


def test_validation_prefers_peeling_to_chance(tmp_path):
    result = boxexp.train(*SHORT, "data.subtree=mammal", "directions.sources=[random,peeling]", out=tmp_path)
    assert result["metrics"]["test/training_direction_accuracy"] > 0.99
    assert result["metrics"]["test/auc"] > 0.8


def test_a_graph_with_directions_is_refused():
    with pytest.raises(UserError, match="directions of its own"):
        boxexp.build("experiment=wordnet_box", "data.subtree=mammal", "directions=auto")


@pytest.mark.slow
@pytest.mark.parametrize("in_boxes", [False, True])
def test_it_resumes_in_either_stage(boxexp_says, monkeypatch, tmp_path, in_boxes):
    validates = "directions.link_model.schedule.validate_every=5"
    whole = boxexp.train(*NORMS, validates, out=tmp_path / "whole")
    begin = GraphModule.on_train_epoch_start

    def stop(module):
        if module.current_epoch == 12 and bool(module.directions) == in_boxes:
            raise RuntimeError("stopped")
        begin(module)

    with monkeypatch.context() as patch:
        patch.setattr(GraphModule, "on_train_epoch_start", stop)
        with pytest.raises(RuntimeError, match="stopped"):
            boxexp.train(*NORMS, validates, out=tmp_path / "run")
    assert (tmp_path / "run/link_model/result.json").exists() == in_boxes
    assert boxexp_says("resume", tmp_path / "run").error is None
    assert read_result(tmp_path / "run")["metrics"] == whole["metrics"]
