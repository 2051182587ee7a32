"""Carrying out a plan with one of Hydra's launchers."""

import logging
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from boxexp.config.composition import config_for, hydra_for
from boxexp.config.mistakes import explained
from boxexp.config.overrides import is_for_hydra, quoted
from boxexp.errors import UserError
from boxexp.io.messages import no_messages
from boxexp.reproduce.plan import Run
from boxexp.runs.folder import Result, read_finished
from boxexp.sweeps.jobs import UNFINISHED, attempt, prepare_launcher, read_job


def _job(stamp: str, for_all: Sequence[str], config: DictConfig) -> None:
    """Goes to whichever process the launcher chooses."""
    hydra = HydraConfig.get()
    with no_messages():  # the report says what there is to say
        attempt(config, hydra, Path(hydra.runtime.output_dir).resolve(), stamp, time.monotonic(), for_all)


class Progress(NamedTuple):
    """Of a command that launches more than once."""

    before: int  # how many of its runs are over
    total: int
    started: float


@contextmanager
def _progress(runs: Sequence[Run], out: Path, stamp: str, progress: Progress | None) -> Iterator[None]:
    """Says when each run ends. It watches their folders, so it does not matter where they run."""
    waiting, over = list(runs), threading.Event()
    before, total, started = progress or Progress(0, len(runs), time.monotonic())

    def watch() -> None:
        while waiting:
            last = over.wait(1)
            for run in list(waiting):
                job = read_job(out / run.name, stamp)
                if job and job.error != UNFINISHED:
                    waiting.remove(run)
                    count, minutes = f"{before + len(runs) - len(waiting)}/{total}", (time.monotonic() - started) / 60
                    failure = f" failed: {job.error}" if job.error else ""
                    print(f"[{count}, {minutes:.1f} min] {run.name}{failure}", file=sys.stderr)
            if last:
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def require_composing(runs: Sequence[Run], config_dir: Path | None) -> None:
    """A config that does not compose is a mistake in the table or the command, and no result of a run."""
    for cell in dict.fromkeys(run.overrides[:-1] for run in runs):  # all but the seed
        try:
            with explained(list(cell)):
                config_for(cell, config_dir)
        except UserError as error:
            raise UserError(f"{error} That is in the cell with {' '.join(cell)}.") from error


def launch(
    runs: Sequence[Run],
    out: Path,
    launcher: Sequence[str],
    config_dir: Path | None,
    for_all: Sequence[str],
    progress: Progress | None = None,
) -> dict[str, Result | str]:
    """Gives the result of each run, or why it has none. Their configs must compose. Long runs go first.

    `launcher` has the overrides that choose and set it, and defaults for each run.
    `for_all` has the keys that the user gave to every run, whether or not it has a use for them.
    """
    stamp = uuid.uuid4().hex
    ready = sorted(runs, key=lambda run: -run.seconds)
    each = [word for word in launcher if not is_for_hydra(word)]
    jobs = [
        [*each, *run.overrides, "trainer.enable_progress_bar=false", f"hydra.sweep.subdir={run.name}"] for run in ready
    ]
    for_hydra = [f"hydra.sweep.dir={quoted(str(out.absolute()))}", "hydra.hydra_logging.loggers.hydra.level=ERROR"]
    with hydra_for(config_dir) as hydra, _progress(runs, out, stamp, progress):
        config = hydra.compose_config("config", [*launcher, *for_hydra], RunMode.MULTIRUN)
        prepare_launcher(config.hydra.launcher)
        context = HydraContext(config_loader=hydra.config_loader, callbacks=Callbacks())
        engine = Plugins.instance().instantiate_launcher(context, partial(_job, stamp, for_all), config)
        try:
            if jobs:
                engine.launch(jobs, initial_job_idx=0)
        except Exception as error:  # as when a job is killed for its memory; what has finished is still reported
            logging.getLogger(__name__).warning(f"The launcher stopped. {type(error).__name__}: {error}")
    return {run.name: _outcome(out / run.name, stamp) for run in runs}


def _outcome(folder: Path, stamp: str) -> Result | str:
    if not (job := read_job(folder, stamp)):
        return UNFINISHED
    try:
        return job.error or read_finished(folder)
    except UserError as error:
        return str(error)
