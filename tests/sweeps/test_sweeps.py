import csv
import json
import shutil
import statistics
from pathlib import Path

import pytest
import yaml

from boxexp.config.composition import config_for, options
from boxexp.runs.folder import read_result
from boxexp.sweeps.jobs import Job, read_job
from boxexp.sweeps.sweep import grouped, latest_jobs
from boxexp.tables.sweep_figure import sweep_figure
from boxexp.tasks.graph import GraphDataModule
from boxexp.training import run


@pytest.fixture
def sweep(boxexp_says, mammals_file, tmp_path):
    def sweep(*overrides, experiment="wordnet_box"):
        short = f"data.path={mammals_file}", "trainer.max_epochs=2", "threads=1", "trainer.enable_progress_bar=false"
        return boxexp_says("train", f"experiment={experiment}", *short, *overrides, f"hydra.sweep.dir={tmp_path}")

    return sweep


def test_a_sweep_ends_with_a_table_over_seeds_and_a_failure_loses_no_other_job(sweep, tmp_path):
    said = sweep("-m", "dim=2,0,3", "seed=0,1")
    assert "2 of the sweep's jobs failed" in said.error
    assert "Failed at dim=0: geometry: dim is from 1" in said.out
    rows = list(csv.DictReader((tmp_path / "table.csv").open(encoding="utf-8")))
    assert [(row["dim"], row["seeds"]) for row in rows] == [("2", "2"), ("0", "0, 2 failed"), ("3", "2")]
    scores = [100 * read_result(tmp_path / job)["metrics"]["test/f1"] for job in "45"]
    assert rows[2]["test/f1"] == f"{statistics.mean(scores):.2f} ± {statistics.stdev(scores):.2f}"
    assert all(rows[2]["test/f1"] in text for text in (said.out, (tmp_path / "table.md").read_text("utf-8")))


@pytest.mark.slow
def test_a_sweep_gives_a_table_for_a_paper_its_numbers_and_a_plot(sweep, boxexp_says, mammals_file, tmp_path):
    shutil.copy(mammals_file, other := tmp_path / "100% $mine.csv")
    assert sweep("-m", "dim=1,4", f"data.path={mammals_file},{other}", "seed=0,1", "trainer.max_epochs=1").error is None
    scores = [100 * read_result(tmp_path / job)["metrics"]["test/f1"] for job in "67"]
    mean, sd = statistics.mean(scores), statistics.stdev(scores)
    latex = (tmp_path / "table.tex").read_text("utf-8")
    rows = {name: cells for name, *cells in (line.removesuffix(r" \\").split(" & ") for line in latex.splitlines())}
    last = [rows[name][-1] for name in ("Data path", "Dimension", "Parameters per node", "Seeds", "Test F1")]
    assert last == [r"100\% \$mine.csv", "4", "8", "2", rf"{{\boldmath\textbf{{{mean:.2f} $\pm$ {sd:.2f}}}}}"]
    title = "Eight runs of WordNet box, by data path and dimension. They share these settings: trainer max epochs 1."
    assert all(text in latex for text in (rf"\caption{{{title}", r"\label"))
    *_, last = (row for row in csv.DictReader((tmp_path / "numbers.csv").open()) if row["metric"] == "test/f1")
    assert [float(last[key]) for key in ("dim", "mean", "sd", "seeds")] == pytest.approx([4, mean, sd, 2])

    assert boxexp_says("plot", tmp_path).error is None
    assert (tmp_path / "plot.png").stat().st_size
    line, _, [bars] = sweep_figure(grouped(latest_jobs(tmp_path))).axes[0].containers[1]
    assert line.get_xydata()[1] == pytest.approx([4, mean])
    assert bars.get_segments()[1][:, 1] == pytest.approx([mean - sd, mean + sd])
    by_size = sweep_figure(grouped(latest_jobs(tmp_path)), "parameters_per_node").axes[0]
    assert by_size.get_xlabel() == "Parameters per node"
    assert by_size.containers[1][0].get_xydata()[1] == pytest.approx([8, mean])
    assert "varied: dim" in boxexp_says("plot", tmp_path, "--x", "seed").error
    assert "test/f1" in boxexp_says("plot", tmp_path, "--metric", "test/f").error
    assert "for a sweep" in boxexp_says("plot", tmp_path / "0", "--x", "dim").error


@pytest.mark.slow
def test_a_sweep_run_again_reuses_resumes_and_overwrites_nothing(sweep, tmp_path):
    first = sweep("-m", "seed=0,1")
    (tmp_path / "1" / "result.json").unlink()  # as when a job is preempted, and its launcher starts it again
    again = sweep("-m", "seed=0,1")
    assert (again.out, again.error) == (first.out, None)
    assert f"Reusing {tmp_path / '0'}" in again.err
    assert f"Resuming {tmp_path / '1'}" in again.err
    shutil.rmtree(tmp_path / "1")  # as when the sweep is killed before that job begins
    assert sweep("-m", "seed=0,1").out == first.out
    assert read_result(tmp_path / "1")["config"]["seed"] == 1


@pytest.mark.slow
def test_a_sweep_that_grows_keeps_its_jobs_and_trains_only_the_new_ones(sweep, tmp_path):
    sweep("-m", "dim=2,3", "seed=0")
    grown = sweep("-m", "seed=1,0", "dim=2,3")
    assert (grown.error, grown.err.count("Reusing")) == (None, 2)
    configs = {path.name: read_result(path)["config"] for path in tmp_path.iterdir() if path.is_dir()}
    found = {name: (config["dim"], config["seed"]) for name, config in configs.items()}
    assert found == {"0": (2, 0), "1": (3, 0), "2": (2, 1), "3": (3, 1)}
    assert [row["seeds"] for row in csv.DictReader((tmp_path / "table.csv").open(encoding="utf-8"))] == ["2", "2"]


@pytest.mark.parametrize("launcher", ["joblib hydra.launcher.n_jobs=2", "submitit_local"])
@pytest.mark.slow
def test_launchers_give_what_one_process_gives(sweep, train, mammals_file, tmp_path, launcher):
    alone = train("experiment=wordnet_box", f"data.path={mammals_file}", "trainer.max_epochs=2")
    said = sweep("-m", "dim=5,0", *f"hydra/launcher={launcher}".split())
    assert "1 of the sweep's jobs failed" in said.error
    assert read_result(tmp_path / "0")["metrics"] == alone.metrics


@pytest.mark.slow
def test_a_joblib_job_can_start_loader_workers(boxexp_says, train, few_birds, tmp_path):
    short = "experiment=cub_protonet", *few_birds, "trainer.max_epochs=1", "data.num_workers=1", "threads=1"
    launcher = "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", f"hydra.sweep.dir={tmp_path}"
    assert boxexp_says("train", "-m", *short, "seed=0,1", *launcher).error is None
    assert read_result(tmp_path / "0")["metrics"] == train(*short).metrics


@pytest.mark.slow
def test_a_search_sees_no_test_pair_survives_a_stop_and_writes_its_winner(sweep, boxexp_says, tmp_path, monkeypatch):
    trained, train = [], run.build_module

    def counted(settings, *rest):
        trained.append(settings["optimizer"]["lr"])
        if len(trained) == 3:
            raise KeyboardInterrupt
        return train(settings, *rest)

    search = "search=boxes", "hydra.sweeper.n_trials=4"
    with monkeypatch.context() as patch:
        patch.setattr(run, "build_module", counted)
        patch.setattr(GraphDataModule, "test_dataloader", None)
        assert sweep(*search, experiment="wordnet_box_best").error == 130
        assert "best of 2 trials" in (tmp_path / "experiment" / "winner.yaml").read_text()
        said = sweep(*search, experiment="wordnet_box_best")
    assert said.error is None
    assert len(trained) == 5 == 1 + len(set(trained))
    assert "test/" not in said.out

    results = [read_result(path.parent) for path in tmp_path.glob("*/result.json")]
    best = max(results, key=lambda result: result["metrics"]["val/f1"])
    assert len(results) == 4
    again = f"seed={best['config']['seed']}", f"hydra.run.dir={tmp_path / 'again'}"
    assert boxexp_says("train", "--config-dir", tmp_path, "experiment=winner", *again).error is None
    metrics = read_result(tmp_path / "again")["metrics"]
    assert metrics["val/f1"] == best["metrics"]["val/f1"]
    assert "test/f1" in metrics
    assert (
        config_for(["experiment=winner", "seed=7"], tmp_path)["data"]["split_seed"]
        == best["config"]["data"]["split_seed"]
        == 0
    )


def test_a_winner_keeps_the_overlays_and_swaps_of_its_trial(sweep, tmp_path):
    search = "search=cones", "hydra.sweeper.n_trials=1", "encoder=gnn", "optimizer=sgd"
    assert sweep(*search, experiment="wordnet_uhcone").error is None
    trial, winner = read_result(tmp_path / "0")["config"], config_for(["experiment=winner"], tmp_path)
    assert [key for key in trial if trial[key] != winner[key]] == ["seed", "threads", "testing", "choices"]


@pytest.mark.parametrize("space", options("search"))
def test_every_key_of_a_search_space_exists(space):
    from boxexp.config.composition import CONFIGS
    from boxexp.config.settings import flattened

    searched = yaml.safe_load((CONFIGS / "search" / f"{space}.yaml").read_text())["hydra"]["sweeper"]["params"]
    experiment = {"boxes": "wordnet_box_best", "cones": "wordnet_hcone"}[space]
    assert set(searched) <= set(flattened(config_for([f"experiment={experiment}"])))


@pytest.mark.slow
def test_each_job_is_its_own_wandb_run_in_the_sweeps_group(sweep, tmp_path, monkeypatch):
    import wandb

    seen, finish = [], wandb.sdk.wandb_run.Run.finish

    def noted(run, *given, **named):
        seen.append((run.id, run.group, json.loads(json.dumps(dict(run.config)))))
        finish(run, *given, **named)

    monkeypatch.setattr(wandb.sdk.wandb_run.Run, "finish", noted)
    assert sweep("-m", "seed=0,1", "logger=wandb", "logger.offline=true").error is None
    assert len({run for run, *_ in seen}) == 2
    assert [(group, config) for _, group, config in seen] == [
        (tmp_path.name, read_result(tmp_path / job)["config"]) for job in "01"
    ]
    assert all(list((tmp_path / job).glob("wandb/offline-run-*/*.wandb")) for job in "01")


def test_a_job_stored_in_format_1_still_reads():
    folder = Path(__file__).parent / "format_1"
    assert read_job(folder, "a1b2") == Job(folder, ["experiment=wordnet_box", "dim=0"], "a1b2", "dim must be positive.")
    assert read_job(folder, "another launch") is None
