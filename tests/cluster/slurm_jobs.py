"""Jobs on a real SLURM. `make test-cluster` runs this file, whose name keeps it out of the other suites."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from fixtures.spy import SPY, assert_one_model_on_different_data, outcome

from boxexp.runs.folder import read_result

BOXEXP, QUIET = (sys.executable, "-m", "boxexp"), ("threads=1", "trainer.enable_progress_bar=false")
SUBMITIT = "hydra/launcher=submitit_slurm", "hydra.launcher.max_num_timeout=2", "hydra.sweep.dir=sweep"


@pytest.fixture(autouse=True)
def _in_the_cluster(slurm, tmp_path, monkeypatch):
    monkeypatch.setenv("SPY", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tasks(few_birds, few_pairs):
    tasks = {"images": ["experiment=cub_uhcone", *few_birds], "sentences": [*few_pairs, "trainer.max_epochs=3"]}
    return {name: [*overrides, *QUIET, SPY] for name, overrides in tasks.items()}


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=400)


def test_a_sweep_through_submitit_accounts_for_its_jobs(tmp_path):
    done = run(*BOXEXP, "train", "-m", "experiment=toy_box", *QUIET, "optimizer.lr=0.1,-1", *SUBMITIT)
    assert "1 of the sweep's jobs failed" in done.stderr
    assert "0, 1 failed" in done.stdout
    assert read_result(tmp_path / "sweep/0")["metrics"]["train/f1"] == 1


@pytest.mark.parametrize("task", ["images", "sentences"])
def test_two_tasks_make_one_run_that_resumes_after_a_kill(tasks, tmp_path, task):
    srun = "srun", "-n", "2", *BOXEXP
    done = run(*srun, "train", *tasks[task])
    assert (done.returncode, done.stdout.count("in each of 2 processes")) == (0, 1), done.stderr
    [whole] = tmp_path.glob("outputs/*/*")
    assert_one_model_on_different_data(tmp_path)

    (tmp_path / "die").touch()
    assert run(*srun, "train", *tasks[task], "trainer.devices=2", "hydra.run.dir=killed").returncode
    assert run(*srun, "resume", "killed", "--trust").returncode == 0
    assert outcome(tmp_path / "killed") == outcome(whole)


def test_tasks_with_commands_of_their_own_are_runs_of_their_own(tmp_path):
    command = f"{shlex.join(BOXEXP)} train experiment=toy_box seed=$SLURM_PROCID hydra.run.dir=run$SLURM_PROCID"
    assert run("srun", "-n", "2", "sh", "-c", f"{command} logger=wandb logger.offline=true").returncode == 0
    assert [len(list(tmp_path.glob(f"run{seed}/wandb/offline-run-*"))) for seed in (0, 1)] == [1, 1]
    assert [read_result(tmp_path / f"run{seed}")["config"]["seed"] for seed in (0, 1)] == [0, 1]


def test_a_step_inside_salloc_is_one_run(tasks, tmp_path):
    done = run("salloc", "-n", "2", "--job-name=interactive", "srun", "-n", "2", *BOXEXP, "train", *tasks["sentences"])
    assert (done.returncode, done.stdout.count("in each of 2 processes")) == (0, 1), done.stderr
    assert len(list(tmp_path.glob("outputs/*/*"))) == 1


def test_a_task_that_fails_ends_the_other_though_srun_does_not(tasks, monkeypatch):
    monkeypatch.setenv("FAIL", "training 1 raises")
    done = run("srun", "-n", "2", *BOXEXP, "train", *tasks["sentences"])
    assert done.returncode
    assert done.stderr.count("error: The process of rank 1 failed. RuntimeError: NCCL error while training") == 2


@pytest.mark.parametrize("way", ["submitit", "sbatch"])
def test_a_job_of_two_tasks_that_is_requeued_resumes(slurm, tasks, tmp_path, way, request):
    wait_until, says = slurm
    (tmp_path / "wait").touch()
    train = *BOXEXP, "train", *tasks["sentences"]
    if way == "submitit":
        command = *train, "-m", *SUBMITIT, "hydra.launcher.tasks_per_node=2"
    else:
        script = shlex.join(["srun", *train, "hydra.run.dir=sweep/0"])
        command = "sbatch", "--wait", "--ntasks=2", "--open-mode=append", "--output=sweep.out", "--wrap", script
    submitted = subprocess.Popen(command)
    request.addfinalizer(submitted.kill)
    wait_until(lambda: not (tmp_path / "wait").exists())
    job = says("squeue", "--noheader", "--format=%i")
    if way == "submitit":
        says("scancel", "--signal=USR2", job)  # as SLURM warns of a timeout
    else:
        says("scontrol", "requeue", job)
    wait_until(lambda: says("squeue", "--noheader", "--format=%T") == "PENDING")
    says("scontrol", "update", f"JobId={job}", "StartTime=now")
    assert submitted.wait(300) == 0

    logs = [*tmp_path.glob("sweep.out"), *tmp_path.glob("sweep/.submitit/*/*.err")]
    assert any("Resuming" in log.read_text() for log in logs)
    assert run(*train, "trainer.devices=2", "hydra.run.dir=whole").returncode == 0
    assert outcome(tmp_path / "sweep/0") == outcome(tmp_path / "whole")
