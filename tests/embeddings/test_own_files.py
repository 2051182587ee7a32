"""Training on a user's file, and starting from an earlier run."""

import numpy as np
import pytest

import boxexp
from boxexp.errors import UserError

BOX, CONE, LINK = "experiment=wordnet_box", "experiment=wordnet_hcone", "experiment=wordnet_uhcone"
OLD = "child,parent\n" + "".join(
    f"{kind}{i},{kind}\n{kind},thing\n" for kind in ("dog", "cat", "car") for i in range(4)
)
NEW = OLD + "pup,dog1\nrunt,pup\npet,thing\ndog,pet\nalien,stranger\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder, with=symbols")
    for name, text in {"old.csv": OLD, "new.csv": NEW, "reversed.csv": "\n".join(OLD.splitlines()[1:])}.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("experiment", [BOX, CONE])
def test_a_graph_too_small_to_split_says_so_and_trains_on_all_of_it(boxexp_says, files, tmp_path, experiment):
    said = boxexp_says("train", experiment, f"data.path={files / 'old.csv'}", "threads=1", f"hydra.run.dir={tmp_path}")
    assert "too small to split" in said.err
    assert "test/all_pairs_f1" in said.out
    assert "test/f1" not in said.out
    assert boxexp.load(tmp_path).holds(["dog1", "dog"], ["dog", "dog1"]).tolist() == [True, False]


def test_reader_flags_are_keys_under_data(train, files):
    run = train(BOX, f"data.path={files / 'reversed.csv'}", "data.header=no", "data.child=2", "data.parent=1")
    assert boxexp.load(run.folder).holds(["dog1", "dog"], ["dog", "dog1"]).tolist() == [False, True]


def test_an_undirected_file_is_split_as_it_is(train, mammals_file):
    run = train(LINK, f"data.path={mammals_file}", "data.undirected=true", "trainer.max_epochs=2")
    assert run.result["data"]["train"] == 1176 - 2 * 58
    assert "test/auc" in run.metrics
    assert "test/direction_accuracy" not in run.metrics


def start_of(build, experiment, path, earlier, *overrides):
    module, _ = build(experiment, f"data.path='{path}'", f"start_from={earlier}", *overrides)
    return module.to_model()


def test_known_boxes_stay_and_new_ones_go_inside_their_parents(build, train, files):
    run = train(BOX, f"data.path={files / 'old.csv'}")
    earlier, start = boxexp.load(run.folder), start_of(build, BOX, files / "new.csv", run.folder)
    np.testing.assert_allclose(start[earlier.names].theta, earlier.embeddings.theta, atol=1e-5)
    for child, parent in [("pup", "dog1"), ("runt", "pup"), ("dog", "pet")]:
        assert (start[parent].z <= start[child].z + 1e-6).all()
        assert (start[child].Z <= start[parent].Z + 1e-6).all()


def test_new_points_go_inside_their_parents_cones(build, train, files):
    run = train(CONE, f"data.path={files / 'old.csv'}")
    earlier, start = boxexp.load(run.folder), start_of(build, CONE, files / "new.csv", run.folder)
    np.testing.assert_allclose(start[earlier.names], earlier.embeddings, atol=1e-5)
    assert (start.score(["pup", "runt"], ["dog1", "pup"]) >= 0).all()


def test_a_growing_taxonomy_is_updated_from_its_exact_boxes(embed, train, files):
    exact = embed(OLD)
    run = train(BOX, f"data.path={files / 'new.csv'}", f"start_from={exact}")
    assert run.result["protocol"] == "structure-aware"
    afresh = train(BOX, f"data.path={files / 'new.csv'}", "dim=1")
    assert run.metrics["test/all_pairs_f1"] > max(0.85, afresh.metrics["test/all_pairs_f1"])
    assert boxexp.load(run.folder).holds("runt", ["dog", "pet", "cat"]).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("experiment", "text", "words"),
    [
        (f"{BOX} dim=5", OLD, "geometry=box dim=1"),
        (CONE, OLD, "geometry=box"),
        (f"{BOX} dim=1", "child,parent\na,b\n", "shares no name"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(build, embed, files, experiment, text, words):
    with pytest.raises(UserError, match=words):
        build(*experiment.split(), f"data.path='{files / 'new.csv'}'", f"start_from={embed(text)}")
