"""One run on several CPU processes: started by boxexp, by torchrun and by submitit."""

import multiprocessing
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from fixtures.spy import SPY, assert_one_model_on_different_data, outcome
from lightning_fabric.plugins.environments.lightning import find_free_network_port

import boxexp
from boxexp.runs.folder import lock_folder, read_config, read_result

TESTS, QUIET = Path(__file__).parents[1], ("threads=1", "trainer.enable_progress_bar=false")


@pytest.fixture(autouse=True)
def spying(tmp_path, monkeypatch):
    monkeypatch.setenv("SPY", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(TESTS), *filter(None, [os.environ.get("PYTHONPATH")])]))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tasks(few_birds, few_pairs):
    return {"images": ["experiment=cub_uhcone", *few_birds], "sentences": [*few_pairs, "trainer.max_epochs=3"]}


def two_agents(*command, flags=(), program=("-m", "boxexp")):
    """Runs boxexp as on two machines. Gives each one's status, stdout and stderr."""
    meeting = "--nnodes=2", "--master-addr=127.0.0.1", f"--master-port={find_free_network_port()}"
    torchrun = sys.executable, "-m", "torch.distributed.run", *meeting, *flags
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    agents = [subprocess.Popen([*torchrun, f"--node-rank={n}", *program, *command], **pipes) for n in (0, 1)]
    said = [agent.communicate(timeout=300) for agent in agents]
    return [agent.returncode for agent in agents], *zip(*said, strict=True)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["images", "sentences"])
def test_two_agents_make_one_run_that_resumes_after_a_kill(tasks, tmp_path, task):
    train = "train", *tasks[task], *QUIET, SPY, "trainer.num_nodes=2"
    statuses, printed, said = two_agents(*train)
    assert (statuses, printed[1]) == ([0, 0], ""), said
    assert "in each of 2 processes" in printed[0]
    [whole] = tmp_path.glob("outputs/*/*")
    assert_one_model_on_different_data(tmp_path)

    (tmp_path / "die").touch()
    statuses, _, said = two_agents(*train, "hydra.run.dir=killed")
    assert all(statuses)
    assert "error: A process of the run has ended without a word" in said[0]
    assert two_agents("resume", "killed", "--trust")[0] == [0, 0]
    assert outcome(tmp_path / "killed") == outcome(whole)


@pytest.mark.slow
def test_a_sweep_under_torchrun_goes_on_after_failures_and_takes_the_launchers_layout(tasks, tmp_path):
    jobs = "optimizer.lr=-1,1e30,1e-3", "hydra.sweep.dir=sweep"
    statuses, printed, _ = two_agents("train", "-m", *tasks["images"], *QUIET, *jobs)
    assert all(statuses)
    assert (printed[0].count("0, 1 failed"), "stopped being finite" in printed[0], printed[1]) == (2, True, "")
    assert read_result(tmp_path / "sweep/2")["hardware"]["processes"] == 2
    assert read_config(tmp_path / "sweep/2")["trainer"]["num_nodes"] == 2


@pytest.mark.slow
def test_a_graph_refuses_a_launchers_processes(tmp_path):
    statuses, _, said = two_agents("train", "experiment=toy_box", "hydra.run.dir=run")
    assert all(statuses)
    assert "cannot be spread over several. Start one process, not 2." in said[0]
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_devices_of_one_machine_resume_after_a_kill_and_score_as_one_does(boxexp_says, plain_trainer, tasks, tmp_path):
    train = "train", *tasks["images"], *QUIET, SPY, "trainer.devices=2"
    assert boxexp_says(*train, "hydra.run.dir=whole").error is None
    assert_one_model_on_different_data(tmp_path)
    (tmp_path / "die").touch()
    assert "rank 1 was ended by SIGKILL" in boxexp_says(*train, "hydra.run.dir=killed").error
    assert boxexp_says("resume", "killed", "--trust").error is None
    assert outcome(tmp_path / "killed") == outcome(tmp_path / "whole")

    # The saved model, in this one process, scores what the two reported.
    module, data = boxexp.build(*tasks["images"], *QUIET)
    module.model.load_state_dict(boxexp.load("whole").state_dict())
    measured = plain_trainer().validate(module, data, verbose=False)[0]["val/accuracy"]
    assert measured == pytest.approx(read_result(tmp_path / "whole")["metrics"]["val/accuracy"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "launcher",
    [
        ["hydra/launcher=submitit_local", "hydra.launcher.tasks_per_node=2"],
        ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "trainer.devices=2"],
    ],
    ids=["submitit", "joblib"],
)
def test_a_launchers_job_can_have_two_processes(python, tasks, tmp_path, launcher):
    python("-m", "boxexp", "train", "-m", *tasks["sentences"], *QUIET, SPY, *launcher, "hydra.sweep.dir=sweep")
    assert read_result(tmp_path / "sweep/0")["hardware"]["processes"] == 2
    assert_one_model_on_different_data(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("failure", ["building 1", "training 0", "training 1", "testing 1"])
def test_when_one_agents_rank_fails_both_end_with_its_message(tasks, monkeypatch, failure):
    monkeypatch.setenv("FAIL", f"{failure} raises")
    statuses, _, said = two_agents("train", *tasks["sentences"], *QUIET, SPY, "hydra.run.dir=run")
    assert all(statuses)
    for text in said:
        assert re.search(f"^error: .*NCCL error while {failure.split()[0]}", text, re.MULTILINE), text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("building 1 killed", "rank 1 was ended by SIGKILL"),
        ("validating 1 raises", "rank 1 failed. RuntimeError: NCCL error while validating"),
        ("testing 0 killed", "rank 0 was ended by SIGKILL"),
    ],
)
def test_when_one_of_two_devices_fails_the_command_ends_with_its_message(
    boxexp_says, tasks, monkeypatch, failure, words
):
    monkeypatch.setenv("FAIL", failure)
    assert words in boxexp_says("train", *tasks["sentences"], *QUIET, SPY, "trainer.devices=2").error
    assert not multiprocessing.active_children()


# What goes wrong in one rank, before boxexp's own command runs there.
SABOTAGE = """
import datetime, os, sys
from boxexp.cli.main import main
from boxexp.sweeps import jobs
from boxexp.training import cluster

how, rank = sys.argv.pop(1), os.environ["RANK"]
if (how, rank) == ("never-starts", "1"):
    sys.exit(1)
if how == "never-starts":
    cluster.TO_MEET = datetime.timedelta(seconds=3)
if (how, rank) == ("between-jobs", "0"):
    usual = jobs.JobFolders.of
    jobs.JobFolders.of = lambda *given: sys.exit("no more") if "seed=1" in given[1] else usual(*given)
if how == "restarted":  # an agent that restarts because its peer did counts no restart of its own
    os.environ["TORCHELASTIC_RESTART_COUNT"] = rank
main()
"""


@pytest.fixture
def sabotaged(tmp_path):
    (tmp_path / "sabotage.py").write_text(SABOTAGE)
    return lambda how, *command: two_agents(*command, program=("sabotage.py", how))


@pytest.mark.slow
def test_a_rank_that_never_starts_is_not_awaited_for_ever(sabotaged, tasks):
    statuses, _, said = sabotaged("never-starts", "train", *tasks["sentences"], *QUIET)
    assert all(statuses)
    assert "error: The 2 processes could not meet" in said[0]


@pytest.mark.slow
def test_a_failure_of_the_first_rank_between_two_jobs_ends_the_other(sabotaged, tasks, tmp_path):
    statuses, _, said = sabotaged("between-jobs", "train", "-m", *tasks["sentences"], *QUIET, "seed=0,1")
    assert all(statuses)
    assert "error: The process of rank 0 failed. no more" in said[1]
    assert len(list(tmp_path.glob("outputs/sweeps/*"))) == len(list(tmp_path.rglob("result.json"))) == 1


@pytest.mark.slow
def test_agents_that_count_their_restarts_differently_resume_one_run(sabotaged, tasks, tmp_path):
    train = "train", *tasks["sentences"], *QUIET, SPY, "hydra.run.dir=run"
    (tmp_path / "die").touch()
    assert all(two_agents(*train)[0])
    statuses, _, said = sabotaged("restarted", *train)
    assert (statuses, "Resuming" in said[0]) == ([0, 0], True), said


@pytest.mark.slow
def test_torchrun_restarts_a_killed_run_which_then_resumes(tasks, tmp_path):
    (tmp_path / "die").touch()
    train = "train", *tasks["sentences"], *QUIET, SPY, "hydra.run.dir=run"
    statuses, _, said = two_agents(*train, flags=["--max-restarts=1"])
    assert (statuses, "Resuming" in said[0]) == ([0, 0], True), said
    assert read_result(tmp_path / "run")["epochs"] == 3


@pytest.mark.slow
def test_two_agents_fill_one_table_and_then_reuse_it(tasks, tmp_path):
    table = {"title": "Mine", "metric": "test/accuracy", "rows": [{"name": "LSTM", "overrides": tasks["sentences"]}]}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(table | {"seeds": [0, 1]}))
    for left in (2, 0):
        statuses, printed, said = two_agents("reproduce", "mine.yaml", "--out", "out", "threads=1")
        assert (statuses, "LSTM" in printed[0], printed[1]) == ([0, 0], True, ""), said
        assert f"2 runs: {left} to do" in said[0]
    assert [read_result(path.parent)["hardware"]["processes"] for path in tmp_path.rglob("result.json")] == [2, 2]


@pytest.mark.slow
def test_devices_work_in_an_interactive_session(python, tasks, tmp_path):
    program = f"import sys; sys.ps1 = '>>> '; import boxexp; boxexp.train(*{[*tasks['sentences'], *QUIET]}, "
    python("-c", program + "'trainer.devices=2', out='run')")
    assert read_result(tmp_path / "run")["hardware"]["processes"] == 2


@pytest.mark.slow
def test_a_failed_wandb_login_is_a_message(served, tmp_path):
    with served(tmp_path) as address:
        settings = {"WANDB_MODE": "online", "WANDB_BASE_URL": address, "HOME": str(tmp_path), "WANDB_API_KEY": ""}
        command = sys.executable, "-m", "boxexp", "train", "experiment=toy_box", "logger=wandb", "hydra.run.dir=run"
        done = subprocess.run(command, input="", capture_output=True, text=True, env=os.environ | settings)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert re.search("^error: wandb could not start: .* logger.offline=true", done.stderr, re.MULTILINE)
    assert not (tmp_path / "run" / "config.yaml").exists()


def is_alive(session):
    return subprocess.run(["pgrep", "--session", str(session), "--runstates", "R,S,D"], capture_output=True).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "more",
    [["trainer.devices=2"], ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "data.num_workers=1"]],
    ids=["devices", "workers"],
)
def test_no_process_outlives_a_command_that_is_killed(tasks, tmp_path, more):
    (tmp_path / "wait").touch()
    command = sys.executable, "-m", "boxexp", "train", "-m", *tasks["images"], *QUIET, SPY, *more, "hydra.sweep.dir=s"
    process = subprocess.Popen(command, start_new_session=True)
    while (tmp_path / "wait").exists():
        assert process.poll() is None
        time.sleep(0.1)
    process.kill()
    process.wait()
    deadline = time.monotonic() + 30
    while is_alive(process.pid):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    with lock_folder(tmp_path / "s/0"):
        assert (tmp_path / "s/0/last.ckpt").exists()


@pytest.mark.parametrize(
    ("task", "swap", "words"),
    [
        ("graph", "trainer.devices=2", "cannot be spread"),
        ("graph", "+trainer.num_nodes=2", "cannot be spread"),
        ("sentences", "trainer.num_nodes=2", "Start it with torchrun, srun or submitit"),
        ("sentences", "+trainer.strategy=ddp_spawn", "starts its own processes"),
    ],
)
def test_what_cannot_be_spread_is_refused(boxexp_says, tasks, task, swap, words):
    assert words in boxexp_says("train", *tasks.get(task, ["experiment=toy_box"]), swap).error


def test_a_batch_script_that_asked_for_tasks_but_ran_no_srun_is_one_process(boxexp_says, monkeypatch, tasks, tmp_path):
    for name, value in {"NTASKS": 2, "PROCID": 0, "LOCALID": 0, "NODEID": 0, "JOB_ID": 7}.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert boxexp_says("train", *tasks["sentences"], *QUIET, SPY, "hydra.run.dir=run").error is None
    assert read_result(tmp_path / "run")["hardware"]["processes"] == 1
    batches = -(-read_result(tmp_path / "run")["data"]["train"] // 128)
    assert len((tmp_path / "rank0.log").read_text().splitlines()) == 3 * batches  # and not half of them
