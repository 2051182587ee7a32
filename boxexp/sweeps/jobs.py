"""One job among many. It leaves a record of how it ended, and its failure stops no other."""

import logging
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig

from boxexp.config.composition import resolve
from boxexp.errors import UserError
from boxexp.io.writing import write_json
from boxexp.runs.folder import FORMAT, read_stored
from boxexp.training.lifecycle import ensure

RECORD = "job.json"
_BEGUN = ""  # the stamp of a job that has not ended


class Job(NamedTuple):
    folder: Path
    overrides: list[str]
    stamp: str  # says which launch, or which state of the inputs, this was for
    error: str | None


def attempt(config: DictConfig, hydra: Any, folder: Path, stamp: str, started: float) -> dict[str, Any] | None:
    """The result of the job that Hydra composed, or None if it fails. `hydra` is Hydra's own config."""
    result, error, overrides = None, None, list(hydra.overrides.task)
    write_job(Job(folder, overrides, _BEGUN, None))
    try:
        result = ensure(resolve(config, hydra), folder, started)
    except UserError as mistake:
        error = str(mistake)
    except Exception as fault:
        traceback.print_exc()
        error = f"{type(fault).__name__}: {fault}"
    if error:
        logging.getLogger(__name__).warning(f"This job failed, and the others go on. {error}")
    write_job(Job(folder, overrides, stamp, error))
    return result


def write_job(job: Job) -> None:
    with suppress(UserError):  # on a full disk; a job with no record counts as unfinished
        write_json(
            job.folder / RECORD, {"format": FORMAT, "overrides": job.overrides, "stamp": job.stamp, "error": job.error}
        )


def read_job(folder: Path, stamp: str | None = None) -> Job | None:
    """The record in that folder, if it has one. With `stamp`, it must have that."""
    with suppress(UserError, KeyError):
        record = read_stored(folder / RECORD)
        if stamp in (None, record["stamp"]):
            return Job(folder, record["overrides"], record["stamp"], record["error"])
    return None
