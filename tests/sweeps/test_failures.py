"""A sweep's status and its table account for every job that was asked for."""

import os
from pathlib import Path

import pytest
from fixtures.toy import SWEEP

from boxexp.runs.folder import lock_folder
from boxexp.sweeps import jobs
from boxexp.training import run as running

SEARCH = "train", "experiment=wordnet_box_best", "search=boxes", "trainer.max_epochs=2", "hydra.sweeper.n_trials=3"


@pytest.fixture
def disk_full_in(monkeypatch):
    """Nothing can be written in folders with these names."""

    def fill(*names):
        def replace(scratch, path, usual=Path.replace):
            if path.parent.name in names:
                raise OSError(28, os.strerror(28))
            return usual(scratch, path)

        monkeypatch.setattr(Path, "replace", replace)

    return fill


def test_a_second_sweep_in_a_folder_is_refused_and_touches_nothing(boxexp_says, tmp_path):
    with lock_folder(tmp_path):
        assert "Another process is writing" in boxexp_says(*SWEEP, "seed=0,1", f"hydra.sweep.dir={tmp_path}").error
        assert [path.name for path in tmp_path.iterdir()] == [".lock"]


def test_a_sweep_holds_its_folder_while_it_runs(boxexp_says, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "run", lambda *_: lock_folder(tmp_path).__enter__())
    assert "Another process is writing" in boxexp_says(*SWEEP, "seed=0", f"hydra.sweep.dir={tmp_path}").out


def test_a_job_that_could_write_nothing_is_in_the_table(boxexp_says, tmp_path, disk_full_in):
    disk_full_in("1")
    said = boxexp_says(*SWEEP, "seed=0,1,2", f"hydra.sweep.dir={tmp_path}")
    assert said.error == "error: 1 of the sweep's jobs failed. The table gives the reasons."
    assert "2, 1 failed" in (tmp_path / "table.md").read_text()


def test_on_a_full_disk_the_table_is_still_printed(boxexp_says, tmp_path, disk_full_in):
    disk_full_in("0", "1", tmp_path.name)
    said = boxexp_says(*SWEEP, "seed=0,1", f"hydra.sweep.dir={tmp_path}")
    assert "0, 2 failed" in said.out
    assert "No space left" in said.error


def test_a_sweep_that_is_stopped_lists_the_jobs_that_it_did_not_reach(boxexp_says, tmp_path, monkeypatch):
    def build_task(config, usual=running.build_task):
        if config["seed"] == 1:
            raise KeyboardInterrupt
        return usual(config)

    monkeypatch.setattr(running, "build_task", build_task)
    said = boxexp_says(*SWEEP, "seed=range(4)", f"hydra.sweep.dir={tmp_path}")
    assert (said.error, "1, 3 failed" in said.out, jobs.UNFINISHED in said.out) == (130, True, True)


def test_two_jobs_that_are_given_one_folder_are_not_a_success(boxexp_says, tmp_path):
    said = boxexp_says(*SWEEP, "seed=0,1", "hydra.sweep.subdir=same", f"hydra.sweep.dir={tmp_path}")
    assert "1 of the sweep's jobs failed" in said.error


@pytest.mark.slow
def test_a_search_on_a_full_disk_fails(boxexp_says, tmp_path, disk_full_in, mammals_file):
    disk_full_in("1")
    assert "disk may be full" in boxexp_says(*SEARCH, f"data.path={mammals_file}", f"hydra.sweep.dir={tmp_path}").error


@pytest.mark.slow
def test_a_database_that_optuna_cannot_open_is_refused_before_any_trial(boxexp_says, tmp_path, mammals_file):
    (tmp_path / "trials.db").write_text("This is not a database.")
    storage = f"hydra.sweeper.storage=sqlite:///{tmp_path}/trials.db"
    error = boxexp_says(*SEARCH, f"data.path={mammals_file}", storage, f"hydra.sweep.dir={tmp_path / 'search'}").error
    assert error.startswith("error: Optuna cannot open hydra.sweeper.storage")
    assert not (tmp_path / "search").exists()
    assert (tmp_path / "trials.db").read_text() == "This is not a database."
