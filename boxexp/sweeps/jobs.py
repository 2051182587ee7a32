"""The jobs of a sweep. Each has a folder and leaves a record of how it ended, and its failure stops no other."""

import logging
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from boxexp.config.composition import Composed, resolve
from boxexp.config.settings import is_incidental, key_of, without
from boxexp.errors import MachineError, UserError, require
from boxexp.io.writing import write_json
from boxexp.runs.files import JOB
from boxexp.runs.folder import FORMAT, Result, read_stored
from boxexp.training import ranks
from boxexp.training.machine import end_with

UNFINISHED = "It did not run to its end. Run the command again."
_SHAPE = {"overrides": list, "stamp": str, "error": str | None}


class Job(NamedTuple):
    folder: Path
    overrides: list[str]
    stamp: str  # says which launch this was for
    error: str | None
    tried: bool = True  # false if it was stopped, or failed for a reason other than its settings


def prepare_launcher(launcher: Any) -> None:
    """Before a launcher, of which this is Hydra's config, starts any job."""
    is_basic = launcher._target_.endswith("BasicLauncher")
    fix = "Leave out hydra/launcher and --jobs, or start the command in one process."
    require(is_basic or not ranks.world, f"Several processes run each job together, one after another. {fix}")
    if "joblib" in launcher._target_:
        import joblib

        orphan_proof = partial(joblib.parallel.LokyBackend, initializer=end_with, initargs=(os.getpid(),))
        joblib.register_parallel_backend("loky", orphan_proof)


def attempt(
    config: DictConfig, hydra: Any, folder: Path, stamp: str, started: float, optional: Sequence[str] = ()
) -> Result | None:
    """The result of the job that Hydra composed, or None if it fails.

    `hydra` is Hydra's own config. The job need not have a use for the `optional` keys.
    """

    def compose() -> Composed:
        resolved, typed = resolve(config, hydra)
        return Composed(resolved, without(typed, *optional))

    job = Job(folder, list(hydra.overrides.task), stamp, UNFINISHED, tried=False)
    with ranks.launched(job.overrides):  # submitit may have started several processes for it
        write_job(job)
        job, result = _run_job(job, compose, started)
        if job.error:
            logging.getLogger(__name__).warning(f"This job failed, and the others go on. {job.error}")
        write_job(job)
    return result


def _run_job(job: Job, compose: Callable[[], Composed], started: float) -> tuple[Job, Result | None]:
    from boxexp.training.run import run  # the command that only submits jobs need not wait for Lightning

    try:
        return job._replace(error=None, tried=True), run(compose, job.folder, "reuse", started)
    except UserError as mistake:
        return job._replace(error=str(mistake), tried=not isinstance(mistake, MachineError)), None
    except Exception as fault:
        traceback.print_exc()
        return job._replace(error=f"{type(fault).__name__}: {fault}"), None


def write_job(job: Job) -> None:
    record = {"format": FORMAT, "overrides": job.overrides, "stamp": job.stamp, "error": job.error, "tried": job.tried}
    with suppress(UserError):  # on a full disk; a job with no record counts as unfinished
        if ranks.rank() == 0:
            write_json(job.folder / JOB, record)


def read_job(folder: Path, stamp: str | None = None) -> Job | None:
    """The record in that folder, if it has one. With `stamp`, it must have that."""
    with suppress(UserError):
        record = read_stored(folder / JOB, _SHAPE)
        if stamp in (None, record["stamp"]):
            words = [str(word) for word in record["overrides"]]
            return Job(folder, words, record["stamp"], record.get("error"), record.get("tried", True))
    return None


class SweepStartCallback(Callback):
    """Hydra's way to learn of a sweep before its first job. Calls `listen` with the sweep's config."""

    listen: Any = None

    def on_multirun_start(self, config: Any, **_: Any) -> None:
        try:
            if SweepStartCallback.listen:
                SweepStartCallback.listen(config)
        except UserError as error:  # Hydra would make a warning of it, and go on
            sys.exit(f"error: {error}")


class JobFolders:
    """Hydra numbers a job by its place in the sweep, which changes when a seed or a value is added.

    So a job goes back to the folder that it had, and new jobs are numbered after all the earlier ones.
    """

    def __init__(self, sweep: Path, planned: list[list[str]]) -> None:
        """`planned` has the overrides of each job, if they are known beforehand."""
        # These keys tell the jobs apart, even if they only say where a job runs.
        self._swept = {key_of(word) for job in planned for word in job if word not in planned[0]}
        self._sweep, taken = sweep, [path for path in sweep.glob("[0-9]*") if path.name.isdecimal()]
        self._next = max((int(path.name) + 1 for path in taken if any(path.glob("*"))), default=0)
        jobs = [job for job in map(read_job, sorted(taken)) if job]
        self._earlier = {key(job.overrides): job.folder for key in (self._key, frozenset) for job in jobs}
        new = dict.fromkeys(frozenset(job) for job in planned if not self._known(job))
        self._earlier |= {job: sweep / str(self._next + number) for number, job in enumerate(new)}
        self._next += len(new)

    def _key(self, overrides: Iterable[str]) -> frozenset[str]:
        return frozenset(
            word.lstrip("+") for word in overrides if not is_incidental(word) or key_of(word) in self._swept
        )

    def _known(self, overrides: Iterable[str]) -> Path | None:
        return self._earlier.get(frozenset(overrides)) or self._earlier.get(self._key(overrides))

    def of(self, overrides: Iterable[str], offered: Path) -> Path:
        if offered.parent != self._sweep or not offered.name.isdecimal():  # the user's own hydra.sweep.subdir
            return offered
        return self._known(overrides) or self._sweep / str(self._next + int(offered.name))

    def remove_unused(self) -> None:
        """Removes the folders that Hydra offered and no job took."""
        for path in self._sweep.glob("[0-9]*"):
            with suppress(OSError):
                path.rmdir()
