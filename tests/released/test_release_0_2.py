"""The formats of releases 0.2.0 to 0.4.0, which made the files in those folders: never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import boxexp
from boxexp.runs.folder import read_result

STORED = Path(__file__).parent


@pytest.mark.parametrize(("name", "data"), [("uhcone", "tree.csv"), ("sentences", "pairs.tsv")])
def test_a_run_answers_and_resumes_from_its_first_epoch(boxexp_says, tmp_path, name, data):
    run = STORED / "0.2.0" / name
    expected = json.loads((run / "answers.json").read_text())
    assert boxexp.load(run).score(*expected["pair"]) == pytest.approx(expected["score"], abs=1e-5)
    stopped = shutil.copytree(run, tmp_path / "run", ignore=shutil.ignore_patterns("result.json", "m*"))
    assert boxexp_says("resume", stopped, "--data", STORED / "0.1.0" / "data" / data).error is None
    ours, theirs = read_result(stopped)["metrics"], read_result(run)["metrics"]
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs, rel=1e-3)


RUNS = ["boxes", "crossed", "cones", "distances", "links", "sentences", "images", "placement"]
DATA = {"sentences": "0.1.0/data/pairs.tsv", "images": "0.1.0/data/spots.zip", "placement": "0.2.0/data/terms.csv"}


def answers(name, folder):
    model = boxexp.load(folder)
    if name == "images":
        return model.embed(np.arange(24 * 24 * 3).reshape(24, 24, 3).astype(np.uint8))
    if name == "sentences":
        return model.score("The old dog is in the park.", ["Some animal is there.", "Some vehicle is there."])
    if name == "placement":
        return [placed.probability for placed in model.place("old dog", "The dog in the town", 3)]
    return model.score(["n9", "n1", "n80", "n40"], ["n1", "n9", "n2", "n4"])


@pytest.mark.parametrize("run", sorted(STORED.glob("0.[234].0/[fs]*ed/*")), ids=lambda run: "-".join(run.parts[-3:]))
def test_a_run_opens_with_the_same_scores_and_the_better_threshold(run):
    expected, model = json.loads((run / "answers.json").read_text()), boxexp.load(run)
    assert answers(run.name, run) == pytest.approx(expected["answers"], abs=1e-5)
    if "ancestors" in expected:
        assert model.threshold == expected.get("list_threshold", expected["threshold"])
        assert [match.name for match in model.ancestors("n40")] == expected["ancestors"]
        assert {*np.array(model.names)[model.holds("n40", model.names)]} == {*expected["ancestors"]}


@pytest.mark.parametrize("name", RUNS)
def test_a_stopped_run_resumes_on_the_split_that_it_had(boxexp_says, tmp_path, name):
    """They were made at seed 1, which then drew the split too."""
    run, finished = shutil.copytree(STORED / "0.2.0/stopped" / name, tmp_path / "run"), STORED / "0.2.0/finished" / name
    config = run / "config.yaml"
    config.write_text(
        config.read_text().replace("/tmp/fixtures/data/transformer", str(STORED / "0.2.0/data/transformer"))
    )
    assert boxexp_says("resume", run, "--data", STORED / DATA.get(name, "0.1.0/data/tree.csv")).error is None
    ours, theirs = read_result(run), read_result(finished)
    assert (ours["data"], ours["best_epoch"]) == (theirs["data"], theirs["best_epoch"])
    assert ours["metrics"][ours["chosen_on"]] == pytest.approx(theirs["metrics"][ours["chosen_on"]], rel=2e-2)
    assert ours["metrics"]["train/loss"] == pytest.approx(theirs["metrics"]["train/loss"], rel=2e-2)


def test_a_run_with_imprecise_lists_keeps_only_its_narrowest_parent():
    model = boxexp.load(STORED / "0.2.0/finished/boxes")
    depth = dict(zip(model.names, model.depths, strict=True))
    above = [match for match in model.ancestors("n40") if depth[match.name] < depth["n40"]]
    assert model.parents("n40") == [max(above, key=lambda match: depth[match.name])]


def test_a_stopped_run_resumes_after_the_run_that_it_started_from_is_gone(boxexp_says, tmp_path):
    run = shutil.copytree(STORED / "0.3.0/stopped/boxes", tmp_path / "run")
    assert boxexp_says("resume", run, "--data", STORED / "0.1.0/data/tree.csv").error is None
    ours, theirs = read_result(run), read_result(STORED / "0.3.0/finished/boxes")
    assert ours["data"] == theirs["data"]
    assert ours["metrics"]["train/loss"] == pytest.approx(theirs["metrics"]["train/loss"], rel=1e-3)


@pytest.mark.parametrize("name", ["Node 40", "Knoten 40", "forty", "XL"])
def test_stored_synonyms_and_labels_find_their_node(name):
    model = boxexp.load(STORED / "0.3.0/finished/synonyms")
    assert [match.name for match in model.ancestors(name)] == [match.name for match in model.ancestors("n40")] != []


@pytest.mark.parametrize("name", ["learned", "tbox", "uhbox"])
def test_a_stopped_run_of_release_0_4_resumes(boxexp_says, tmp_path, name):
    run = shutil.copytree(STORED / "0.4.0/stopped" / name, tmp_path / "run")
    assert boxexp_says("resume", run, "--data", STORED / "0.1.0/data/tree.csv").error is None
    ours, theirs = read_result(run), read_result(STORED / "0.4.0/finished" / name)
    assert ours["metrics"]["train/loss"] == pytest.approx(theirs["metrics"]["train/loss"], rel=1e-2)
