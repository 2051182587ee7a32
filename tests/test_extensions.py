"""The manual's own geometry, objective, metric, encoder and task, used from a folder outside the checkout."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import boxexp
from boxexp.runs.folder import read_history, read_result

PAGE = Path(__file__).parents[1] / "docs" / "extending.md"
MODULES = "gaussians", "ranking", "errors", "parts", "divisors", "weighted", "labels"
OWN = "--config-dir", "configs"
QUIET = "threads=1", "trainer.enable_progress_bar=false"
GAUSSIANS = "experiment=wordnet_box", "geometry=gaussian", "objective=ranking", "regularizer=none"

# Trains, sweeps, stops, resumes, loads, queries and exports, and prints the scores from before saving.
JOURNEY = """
import json, sys
import numpy as np
import boxexp
from boxexp.cli.main import main
from boxexp.tasks import Task, TaskModule
from boxexp.training import callbacks

assert "/wheel" in boxexp.__file__
child, parent, *words = sys.argv[1:]
words += ["metrics=errors", "monitor=val/errors", "schedule.validate_every=1", "trainer.max_epochs=6"]
save, log_loss, scores = Task.save, TaskModule.log_loss, {}

def save_and_score(task, module, folder):
    scores[folder.name] = float(module.to_model().score(child, parent))
    save(task, module, folder)

def interrupt(module, *loss):
    if module.current_epoch == 3:
        raise KeyboardInterrupt
    return log_loss(module, *loss)

Task.save, callbacks.BETWEEN_EPOCHS = save_and_score, 0
main(["train", "-m", *words, "seed=0,1", "hydra.sweep.dir=sweep"])
TaskModule.log_loss = interrupt
try:
    main(["train", *words, "hydra.run.dir=run"])
except SystemExit:
    TaskModule.log_loss = log_loss
    main(["resume", "run", "--trust"])
main(["export", "run", "--out", "run.npz"])
main(["plot", "run", "--trust"])
open("pairs", "w").write(f"{child}\\t{parent}\\n")
main(["query", "run", "--pairs", "pairs", "--trust"])
print(json.dumps(scores))
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for block in re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        if "cat >" in block:
            subprocess.run(["sh", "-ec", block], check=True)
    yield
    for name in MODULES:
        sys.modules.pop(name, None)


@pytest.mark.parametrize("kind", ["geometry", "task"])
@pytest.mark.slow
def test_from_a_wheel_it_trains_sweeps_resumes_loads_queries_and_exports(python, wheel, mammals_file, tmp_path, kind):
    words, arrays = {
        "geometry": (
            ("dog.n.01", "canine.n.02", *GAUSSIANS, f"data.path={mammals_file}", "data.min_batches=8"),
            ["mean", "variance"],
        ),
        "task": (("12", "3", "experiment=divisors"), ["z", "Z"]),
    }[kind]
    *_, answer, scores = python("-c", JOURNEY, *words, *OWN, *QUIET, PYTHONPATH=str(wheel)).splitlines()
    model, before = boxexp.load("run", trust=True), json.loads(scores)
    assert float(answer.split("\t")[2]) == model.score(*words[:2]) == before["run"] == before["0"] != before["1"]
    with np.load("run.npz") as exported:
        assert list(exported) == ["names", *arrays]
        assert all((exported[name] == model.arrays[name]).all() for name in arrays)

    result, history = read_result(Path("run")), read_history(Path("run"))
    assert result["metrics"] == read_result(Path("sweep/0"))["metrics"]
    assert result["metrics"]["val/errors"] == min(row["val/errors"] for row in history) < history[0]["val/errors"]
    errors = [read_result(Path("sweep", job))["metrics"]["test/errors"] for job in "01"]
    [row] = csv.DictReader((tmp_path / "sweep" / "table.csv").open(encoding="utf-8"))
    assert row["test/errors"].startswith(f"{np.mean(errors):.2f} ± ")


@pytest.fixture
def gaussians(boxexp_says, mammals_file):
    def run(*more, data=mammals_file):
        return boxexp_says("train", *OWN, *QUIET, *GAUSSIANS, f"data.path={data}", "data.min_batches=8", *more)

    return run


def test_gaussians_learn_and_every_command_asks_the_geometry(gaussians, boxexp_says, mammals_file, tmp_path):
    said = gaussians("metrics=[errors,auc]", "trainer.max_epochs=30", "hydra.run.dir=run")
    metrics, model = read_result(Path("run"))["metrics"], boxexp.load("run", trust=True)
    assert metrics["test/f1"] > 0.4  # chance is a sixth
    assert re.search(rf"test/errors \(in pairs\) +{metrics['test/errors']:.0f}\n", said.out)
    assert re.search(rf"train/too_close +{100 * metrics['train/too_close']:.1f}\n", said.out)
    assert "test/auc" in said.out
    assert model["dog.n.01"].variance.prod() > model["poodle.n.01"].variance.prod()

    assert "--trust" in boxexp_says("query", "run", "--nearest", "dog.n.01").error
    assert len(boxexp_says("query", "run", "--nearest", "dog.n.01", "--trust").out.splitlines()) == 11
    assert "Gaussians cannot draw itself" in boxexp_says("plot", "run", "--under", "dog.n.01", "--trust").err
    assert "Leave out --view" in boxexp_says("plot", "run", "--under", "dog.n.01", "--view", "0,1", "--trust").error

    (tmp_path / "more.csv").write_text(mammals_file.read_text() + "puppy,dog.n.01\n")
    module, _ = boxexp.build(
        *GAUSSIANS, "data.path=more.csv", "data.closure_percent=100", "start_from=run", config_dir="configs"
    )
    np.testing.assert_allclose(module.to_model()["puppy"].mean, model["dog.n.01"].mean, atol=1e-6)
    assert "that run has geometry=box" in gaussians("start_from=exact", "hydra.run.dir=other").error


@pytest.mark.slow
def test_a_search_seeks_the_lowest_value_of_a_metric_that_says_so(gaussians, tmp_path):
    search = (
        "-m",
        "hydra/sweeper=optuna",
        "hydra.sweeper.n_jobs=1",
        "hydra.sweeper.n_trials=4",
        "hydra.sweeper.sampler.seed=0",
    )
    said = gaussians(
        *search,
        "optimizer.lr=choice(0.0,0.1)",
        "metrics=errors",
        "monitor=val/errors",
        "trainer.max_epochs=3",
        "hydra.sweep.dir=search",
    )
    assert said.error is None
    assert {
        read_result(path.parent)["config"]["optimizer"]["lr"] for path in tmp_path.glob("search/*/result.json")
    } == {0, 0.1}
    assert "lr: 0.1" in (tmp_path / "search" / "experiment" / "winner.yaml").read_text()
    assert "optimizer.lr: 0.1" in (tmp_path / "search" / "optimization_results.yaml").read_text()


@pytest.mark.parametrize("choice", ["objective=ranking geometry=gaussian", "volume=squareplus", "encoder=initial"])
def test_the_other_components_keep_their_laws(boxexp_says, choice):
    said = boxexp_says("check", *choice.split(), *OWN)
    assert (said.error, said.out.count("ok ") >= 3) == (None, True), said.out


def test_a_node_encoder_is_told_the_labels(tmp_path):
    (tmp_path / "terms.obo").write_text(
        "format-version: 1.2\n\n[Term]\nid: X:1\nname: cell\n\n[Term]\nid: X:2\nis_a: X:1\n"
    )
    module, _ = boxexp.build("experiment=wordnet_box", "data.path=terms.obo", "encoder=initial", config_dir="configs")
    assert dict(zip(module.names.ids, map(chr, module.network.encoder.letters), strict=True)) == {
        "X:1": "c",
        "X:2": "X",
    }


# Trains one run whole and another with a stop, and prints what `evaluate` measures.
STOP_AND_RESUME = """
import sys
import boxexp
from boxexp.cli.main import main
from boxexp.tasks import BaseModule
from boxexp.training import callbacks

assert "/wheel" in boxexp.__file__
words = ["train", *sys.argv[1:], "schedule.validate_every=1", "trainer.max_epochs=8"]
callbacks.BETWEEN_EPOCHS = 0
main([*words, "hydra.run.dir=whole"])
BaseModule.on_train_epoch_start = lambda module: module.current_epoch == 3 and sys.exit()
try:
    main([*words, "hydra.run.dir=run"])
except SystemExit:
    del BaseModule.on_train_epoch_start
    main(["resume", "run", "--trust"])
print("measured")
main(["evaluate", "run", "--json", "--trust"])
"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["matrix", "learned", "learned in a task"])
def test_from_a_wheel_it_trains_resumes_loads_and_evaluates_alike(python, wheel, mammals_file, kind):
    words = {
        "matrix": ["experiment=labels"],
        "learned": ["experiment=wordnet_order", "geometry=weighted", f"data.path={mammals_file}"],
        "learned in a task": ["experiment=divisors", "geometry=weighted", "objective=margin"],
    }[kind]
    printed = python("-c", STOP_AND_RESUME, *words, *OWN, *QUIET, PYTHONPATH=str(wheel))
    for name in ("model.safetensors", "metrics.csv"):
        assert Path("run", name).read_bytes() == Path("whole", name).read_bytes()
    result, measured = read_result(Path("run")), json.loads(printed.rpartition("measured\n")[2])
    tested = {name[5:]: value for name, value in result["metrics"].items() if name.startswith("test/")}
    assert {name: measured[name] for name in tested} == pytest.approx(tested)

    model = boxexp.load("run", trust=True)
    if kind == "matrix":
        assert tested["accuracy"] > 0.9  # saying no to every label scores 0.71
        assert len(result["paired"]["groups"]["test/accuracy"]) == 20
        assert (model(torch.tensor([0.0, 0, 1, 1, 0, 0, 0, 0]))[0] > 0).item()  # 12 is even
    else:
        assert np.ptp(model.geometry.log_weights) > 0.05


def test_evaluate_asks_the_task_to_measure_the_saved_model(boxexp_says):
    said = boxexp_says("train", *OWN, *QUIET, "experiment=labels", "trainer.max_epochs=10", "hydra.run.dir=run")
    assert said.error is None
    result = read_result(Path("run"))
    accuracy = result["metrics"]["test/accuracy"]
    Path("run/result.json").write_text(json.dumps(result | {"metrics": {"test/accuracy": 0.125}}))
    assert json.loads(boxexp_says("evaluate", "run", "--json", "--trust").out) == {"accuracy": accuracy}
    untrusted = boxexp_says("evaluate", "run", "--json")
    assert (json.loads(untrusted.out), "that the run recorded" in untrusted.err) == ({"accuracy": 0.125}, True)


@pytest.mark.slow
def test_from_a_wheel_a_geometry_is_tuned_like_a_baseline_and_gets_an_interval(python, wheel, mammals_file):
    rows = [
        {"name": "Gaussians", "overrides": [*GAUSSIANS]},
        {"name": "Order", "overrides": ["experiment=wordnet_order"]},
    ]
    table = {"title": "Mine", "metric": "test/f1", "rows": [*rows, {"name": "Gain", "gain": ["Gaussians", "Order"]}]}
    table["overrides"] = [f"data.path={mammals_file}", "data.min_batches=8", "trainer.max_epochs=5", "threads=1"]
    table["tune"] = [{"choose": ["optimizer.lr=1e-5", "optimizer.lr=0.07"]}]
    Path("mine.yaml").write_text(json.dumps(table))
    for command, out in (("tune", "trials"), ("reproduce", "table")):
        python("-m", "boxexp", command, "mine.yaml", "--out", out, "--jobs", 1, *OWN, PYTHONPATH=str(wheel))

    assert len([*Path("trials").rglob("result.json")]) == 4
    results = [read_result(path.parent) for path in Path("table").rglob("result.json")]
    assert [result["config"]["optimizer"]["lr"] for result in results] == [0.07] * 6
    assert re.search(r"Gain.*[+-]\d+\.\d.*\d+\.\d", Path("table/mine.md").read_text("utf-8"))
