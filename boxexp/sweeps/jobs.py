"""One job among many. It leaves a record of how it ended, and its failure stops no other."""

import logging
import os
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig

from boxexp.config.composition import resolve
from boxexp.config.instantiation import without
from boxexp.errors import MachineError, UserError, require
from boxexp.io.writing import write_json
from boxexp.runs.files import JOB
from boxexp.runs.folder import FORMAT, read_stored
from boxexp.training.lifecycle import as_one_job, ensure
from boxexp.training.machine import end_with
from boxexp.training.processes import Group

UNFINISHED = "It did not run to its end. Run the command again."
_SHAPE = {"overrides": list, "stamp": str, "error": str | None}


class Job(NamedTuple):
    folder: Path
    overrides: list[str]
    stamp: str  # says which launch, or which state of the inputs, this was for
    error: str | None
    tried: bool = True  # false if it was stopped, or failed for a reason other than its settings


def prepare_launcher(launcher: Any) -> None:
    """Before a launcher, of which this is Hydra's config, starts any job."""
    is_basic = launcher._target_.endswith("BasicLauncher")
    fix = "Leave out hydra/launcher and --jobs, or start the command in one process."
    require(is_basic or not Group.current, f"Several processes run each job together, one after another. {fix}")
    if "joblib" in launcher._target_:
        import joblib

        orphan_proof = partial(joblib.parallel.LokyBackend, initializer=end_with, initargs=(os.getpid(),))
        joblib.register_parallel_backend("loky", orphan_proof)


def attempt(
    config: DictConfig, hydra: Any, folder: Path, stamp: str, started: float, optional: Sequence[str] = ()
) -> dict[str, Any] | None:
    """The result of the job that Hydra composed, or None if it fails.

    `hydra` is Hydra's own config. The job need not have a use for the `optional` keys.
    """
    job = Job(folder, list(hydra.overrides.task), stamp, UNFINISHED, tried=False)
    return as_one_job(partial(_attempt, config, hydra, job, started, optional), job.overrides)


def _attempt(
    config: DictConfig, hydra: Any, job: Job, started: float, optional: Sequence[str]
) -> dict[str, Any] | None:
    write_job(job)
    result = None
    try:
        resolved, typed = resolve(config, hydra)
        result = ensure(resolved, without(typed, *optional), job.folder, started)
        job = job._replace(error=None, tried=True)
    except UserError as mistake:
        job = job._replace(error=str(mistake), tried=not isinstance(mistake, MachineError))
    except Exception as fault:
        traceback.print_exc()
        job = job._replace(error=f"{type(fault).__name__}: {fault}")
    if job.error:
        logging.getLogger(__name__).warning(f"This job failed, and the others go on. {job.error}")
    write_job(job)
    return result


def write_job(job: Job) -> None:
    record = {"format": FORMAT, "overrides": job.overrides, "stamp": job.stamp, "error": job.error, "tried": job.tried}
    with suppress(UserError):  # on a full disk; a job with no record counts as unfinished
        write_json(job.folder / JOB, record)


def read_job(folder: Path, stamp: str | None = None) -> Job | None:
    """The record in that folder, if it has one. With `stamp`, it must have that."""
    with suppress(UserError):
        record = read_stored(folder / JOB, _SHAPE)
        if stamp in (None, record["stamp"]):
            words = [str(word) for word in record["overrides"]]
            return Job(folder, words, record["stamp"], record.get("error"), record.get("tried", True))
    return None
