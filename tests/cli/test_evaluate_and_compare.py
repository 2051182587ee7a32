import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import boxexp
from boxexp.embeddings.ranking import METRICS

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


@pytest.fixture
def boxes(train, mammals_file):
    return lambda *more: train("experiment=wordnet_box", f"data.path={mammals_file}", "trainer.max_epochs=20", *more)


@pytest.fixture
def evaluate(boxexp_says):
    def run(*arguments):
        said = boxexp_says("evaluate", *arguments, "--json")
        assert said.error is None
        return json.loads(said.out), said.err

    return run


def test_against_its_own_data_it_gives_the_runs_figures(boxes, evaluate, boxexp_says):
    run = boxes()
    measured, _ = evaluate(run.folder, "--all")
    assert {name: measured[name] for name in METRICS} == {name: run.metrics[f"test/{name}"] for name in METRICS}
    assert f"{run.metrics['test/map']:.2%}" in boxexp_says("evaluate", run.folder).out


def test_unknown_names_are_shown_and_paths_through_them_are_kept(evaluate, boxexp_says, tmp_path):
    boxexp.embed([("pug", "dog"), ("dog", "animal"), ("cat", "animal"), ("oak", "plant")], tmp_path / "run")
    (tmp_path / "truth.csv").write_text("child,parent\npug,toy dog\ntoy dog,dog\ndog,animal\ncat,animal\n")
    measured, warned = evaluate(tmp_path / "run", "--truth", tmp_path / "truth.csv")
    assert [measured[key] for key in ("map", "mean_rank", "ancestors_f1", "unknown_in_truth", "nodes")] == [
        1,
        1,
        1,
        1,
        4,
    ]
    assert "'toy dog'" in warned
    (tmp_path / "truth.csv").write_text("child,parent\npug,cat\ndog,animal\ncat,animal\n")
    measured, _ = evaluate(tmp_path / "run", "--truth", tmp_path / "truth.csv")
    assert (measured["ancestors_precision"], measured["ancestors_recall"]) == (0.75, 0.75)
    assert "--truth" in boxexp_says("evaluate", tmp_path / "run").error

    (tmp_path / "pairs").write_text("child\tparent\tlabel\npug\tanimal\t1\npug\tcat\t1\noak\tdog\t0\nyeti\tdog\t0\n")
    measured, warned = evaluate(tmp_path / "run", "--pairs", tmp_path / "pairs")
    assert (measured["f1"], measured["pairs"], measured["pairs_left_out"], "'yeti'" in warned) == (2 / 3, 3, 1, True)
    (tmp_path / "pairs").write_text("pug\tanimal\tyes\n")
    assert "line 1: a label is 1 or 0" in boxexp_says("evaluate", tmp_path / "run", "--pairs", tmp_path / "pairs").error


@pytest.mark.slow
def test_exact_boxes_are_judged_on_their_file_until_it_changes(evaluate, boxexp_says, mammals_file, tmp_path):
    boxexp.embed(data := shutil.copy(mammals_file, tmp_path), tmp_path / "run")
    assert {evaluate(tmp_path / "run")[0][name] for name in METRICS} == {1}
    Path(data).write_text(mammals_file.read_text() + "yeti,dog.n.01\n")
    assert "has changed" in boxexp_says("evaluate", tmp_path / "run").error


def test_sentences_take_labelled_pairs_alone(evaluate, boxexp_says, tmp_path):
    run, sentence = RELEASED / "finished" / "sentences", "The old dog is in the park."
    (tmp_path / "pairs").write_text(f"{sentence}\tSome animal is there.\t1\n{sentence}\tSome vehicle is there.\t0\n")
    scores = boxexp.load(run).score(sentence, ["Some animal is there.", "Some vehicle is there."])
    assert evaluate(run, "--pairs", tmp_path / "pairs")[0]["auc"] == (scores[0] > scores[1])
    assert "--pairs" in boxexp_says("evaluate", run, "--all").error


def test_lists_say_how_precise_they_are_and_take_another_threshold(boxes, boxexp_says, tmp_path):
    model, ask = boxexp.load(folder := boxes().folder), ("--descendants", "dog.n.01")
    papers = boxes().result["f1_threshold"]
    listed, loose = (boxexp_says("query", folder, *ask, *more) for more in ([], ["--threshold", f"{papers:.15e}"]))
    scores = np.delete(model.score(model.names, "dog.n.01"), model.names.index("dog.n.01"))
    counts = [len(said.out.splitlines()) - 1 for said in (listed, loose)]
    assert counts == [(scores >= cut).sum() for cut in (model.threshold, papers)]
    assert len(model.descendants("dog.n.01")) == counts[0] < counts[1]
    assert f"precision of {model.calibration.precision:.0%}" in listed.err
    (tmp_path / "pairs").write_text("dog.n.01\tcarnivore.n.01\n")
    answers = (
        boxexp_says("query", folder, "--pairs", tmp_path / "pairs", *more).out[-2]
        for more in (["--threshold", f"{papers}"], ["--threshold", "1"])
    )
    assert [*answers] == ["1", "0"]


def test_a_released_run_still_lists_and_can_be_evaluated(boxexp_says, evaluate):
    run = RELEASED / "finished" / "boxes"
    said, model = boxexp_says("query", run, "--ancestors", "n40"), boxexp.load(run)
    assert len(said.out.splitlines()) == 1 + model.holds("n40", [name for name in model if name != "n40"]).sum()
    assert "no threshold for lists" in said.err
    assert 0 < evaluate(run, "--truth", RELEASED / "data" / "tree.csv")[0]["map"] < 1


def cells(said, metric):
    assert said.error is None
    return next(line.split() for line in said.out.splitlines() if line.startswith(f"{metric} "))


@pytest.mark.slow
def test_two_runs_are_paired_over_parts_of_their_test(boxes, boxexp_says):
    good, still = boxes(), boxes("optimizer.lr=0")
    said = boxexp_says("compare", good.folder, still.folder)
    for metric, scale in [("test/f1", 100), ("test/map", 100), ("test/mean_rank", 1)]:
        *_, gap, _, interval, better = cells(said, metric)
        assert float(gap) == pytest.approx(scale * (good.metrics[metric] - still.metrics[metric]), abs=0.006)
        assert (0 < float(interval) < abs(float(gap)) / 2, better) == (True, "A")
    assert cells(boxexp_says("compare", good.folder, good.folder), "test/f1")[4:] == [
        "+0.00",
        "±",
        "0.00",
        "not",
        "decided",
    ]
    assert "tested on different data" in boxexp_says("compare", good.folder, boxes("data.split_seed=1").folder).error


@pytest.mark.slow
def test_two_sets_of_seeds_give_students_paired_interval(boxes, boxexp_says, tmp_path):
    sets = {
        "a": [boxes(*[f"seed={n}"] * bool(n)) for n in range(3)],
        "b": [boxes("dim=2", f"seed={n}") for n in (2, 0, 1, 5)],
    }
    for name, runs in sets.items():
        for number, run in enumerate(runs):
            shutil.copytree(run.folder, tmp_path / name / str(number))
    a, b = (
        [100 * runs[n].metrics["test/map"] for n in order]
        for runs, order in [(sets["a"], (0, 1, 2)), (sets["b"], (1, 2, 0))]
    )
    low, high = stats.ttest_rel(a, b).confidence_interval()
    said = boxexp_says("compare", tmp_path / "a", tmp_path / "b")
    assert cells(said, "test/map")[4:7] == [f"{(low + high) / 2:+.2f}", "±", f"{(high - low) / 2:.2f}"]
    assert "seeds 5" in said.out
    shutil.copytree(sets["b"][0].folder, tmp_path / "a" / "9")
    assert "differ in dim" in boxexp_says("compare", tmp_path / "a", tmp_path / "b").error


def test_sentence_runs_are_compared_too(train, few_pairs, boxexp_says):
    first, second = train(*few_pairs), train(*few_pairs, "data.max_pairs=200")
    gap = 100 * (first.metrics["test/accuracy"] - second.metrics["test/accuracy"])
    assert cells(boxexp_says("compare", first.folder, second.folder), "test/accuracy")[4:6] == [f"{gap:+z.2f}", "±"]
