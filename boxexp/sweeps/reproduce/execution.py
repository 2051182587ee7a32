"""Carrying out a plan with one of Hydra's launchers."""

import logging
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from boxexp.config.composition import config_for, hydra_for
from boxexp.config.overrides import is_for_hydra, quoted
from boxexp.errors import UserError, gist
from boxexp.io.messages import no_messages
from boxexp.runs.files import JOB
from boxexp.sweeps.jobs import UNFINISHED, Job, attempt, prepare_launcher, read_job, write_job
from boxexp.sweeps.reproduce.plan import Run


class _Job:
    """Goes to whichever process the launcher chooses."""

    def __init__(self, runs: Sequence[Run], out: Path, for_all: Sequence[str]) -> None:
        self._for_all = for_all
        self._stamps = {(out / run.name).resolve(): run.stamp for run in runs}

    def __call__(self, config: DictConfig) -> None:
        own, started = HydraConfig.get(), time.monotonic()
        folder = Path(own.runtime.output_dir).resolve()
        with no_messages():  # the report says what there is to say
            attempt(config, own, folder, self._stamps[folder], started, self._for_all)


@contextmanager
def _progress(runs: Sequence[Run], out: Path) -> Iterator[None]:
    """Says when each run ends. It watches their folders, so it does not matter where they run."""
    waiting, over, started = list(runs), threading.Event(), time.monotonic()

    def watch() -> None:
        while waiting:
            last = over.wait(1)
            for run in list(waiting):
                if (job := read_job(out / run.name, run.stamp)) and job.error != UNFINISHED:
                    waiting.remove(run)
                    count, minutes = f"{len(runs) - len(waiting)}/{len(runs)}", (time.monotonic() - started) / 60
                    failure = f" failed: {job.error}" if job.error else ""
                    print(f"[{count}, {minutes:.1f} min] {run.name}{failure}", file=sys.stderr)
            if last:
                return

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def _composing(runs: Sequence[Run], out: Path, config_dir: Path | None) -> list[Run]:
    """Those whose configs compose. A launcher would stop at any other, so it fails here, by itself."""
    checked: dict[tuple[str, ...], str | None] = {}
    for run in runs:
        if (cell := run.overrides[:-1]) not in checked:  # all but the seed
            try:
                config_for(cell, config_dir)
                checked[cell] = None
            except (UserError, HydraException) as error:
                checked[cell] = gist(error)
        (out / run.name / JOB).unlink(missing_ok=True)
        if checked[cell]:
            write_job(Job(out / run.name, list(run.overrides), run.stamp, checked[cell]))
    return [run for run in runs if not checked[run.overrides[:-1]]]


def launch(
    runs: Sequence[Run], out: Path, launcher: Sequence[str], config_dir: Path | None, for_all: Sequence[str]
) -> None:
    """`launcher` has the overrides that choose and set it, and defaults for each run. Long runs go first.

    `for_all` has the keys that the user gave to every run, whether or not it has a use for them.
    """
    ready = sorted(_composing(runs, out, config_dir), key=lambda run: -run.seconds)
    each = [word for word in launcher if not is_for_hydra(word)]
    jobs = [
        [*each, *run.overrides, "trainer.enable_progress_bar=false", f"hydra.sweep.subdir={run.name}"] for run in ready
    ]
    own = [f"hydra.sweep.dir={quoted(str(out.absolute()))}", "hydra.hydra_logging.loggers.hydra.level=ERROR"]
    with hydra_for(config_dir) as hydra, _progress(runs, out):
        config = hydra.compose_config("config", [*launcher, *own], RunMode.MULTIRUN)
        prepare_launcher(config.hydra.launcher)
        context = HydraContext(config_loader=hydra.config_loader, callbacks=Callbacks())
        engine = Plugins.instance().instantiate_launcher(context, _Job(runs, out, for_all), config)
        try:
            if jobs:
                engine.launch(jobs, initial_job_idx=0)
        except Exception as error:  # as when a job is killed for its memory; what has finished is still reported
            logging.getLogger(__name__).warning(f"The launcher stopped. {type(error).__name__}: {error}")
