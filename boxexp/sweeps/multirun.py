"""What `boxexp train -m` does beyond a single run."""

import logging
import math
import shlex
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, read_write

from boxexp.errors import MachineError, UserError, first_paragraph, optional, require
from boxexp.metrics.metric import monitored_in_words, signed_score
from boxexp.runs.files import own_files, reserve
from boxexp.runs.folder import lock_folder
from boxexp.sweeps.jobs import JobFolders, attempt, prepare_launcher, read_job
from boxexp.sweeps.sweep import WINNER, grouped, jobs_in, planned_jobs, write_winner
from boxexp.tables.rendering import as_text
from boxexp.tables.sweep_table import TABLE_FILES, keyed_grid, write_tables
from boxexp.training import ranks

log = logging.getLogger(__name__)

_HYDRAS_FILES = ("multirun.yaml", "optimization_results.yaml")


class Sweep:
    """A launcher may send this to other processes, so all that a job learns comes back through its folder."""

    def __init__(self) -> None:
        self.stamp, self.searching = uuid.uuid4().hex, False
        self.folder: Path | None = None

    def begin(self, held: ExitStack, config: Any) -> None:
        """Keeps any other sweep out of the folder, for as long as `held` is open."""
        hydra, folder = config.hydra, Path(config.hydra.sweep.dir).absolute()
        prepare_launcher(hydra.launcher)
        if ranks.rank():  # it goes through the same jobs, but each of its runs is the first rank's
            if hydra.sweeper.get("storage"):
                with read_write(hydra):
                    hydra.sweeper.storage = None
            self._folders = JobFolders(folder, [])
            return
        _require_usable_storage(hydra.sweeper)
        held.enter_context(lock_folder(folder))
        self.searching = "optuna" in hydra.sweeper._target_
        reserve(folder, [*TABLE_FILES, WINNER] if self.searching else TABLE_FILES)
        held.enter_context(own_files(folder, _HYDRAS_FILES))
        self._planned = planned_jobs(hydra)
        self.folder, self._folders = folder, JobFolders(folder.resolve(), self._planned)

    def job(self, config: DictConfig, started: float) -> float:
        """Gives a sweeper the monitored metric, signed so that the sweeper's direction leads to better runs."""
        hydra = HydraConfig.get()
        folder = self._folders.of(hydra.overrides.task, Path(hydra.runtime.output_dir).resolve())
        if result := attempt(config, hydra, folder, self.stamp, started):
            log.info(monitored_in_words(result))
        if self.searching and ranks.rank() == 0 and not read_job(folder, self.stamp):  # its loss would not show
            raise MachineError(f"Cannot write to {folder}, so the search has stopped. The disk may be full.")
        sign = -1 if "minimize" in str(hydra.sweeper.get("direction")) else 1
        return sign * (signed_score(result) if result else -math.inf)

    def report(self) -> int:
        """Prints every job that was asked for. Gives how many failures should count against the command."""
        if not self.folder or not (jobs := jobs_in(self.folder, self.stamp, self._planned)):
            return 0
        self._folders.remove_unused()
        print(f"\n{as_text(keyed_grid(sweep := grouped(jobs), self.searching))}")
        write_tables(sweep, self.folder, self.searching)
        print(f"Sweep folder, with this table as table.md, table.tex, table.csv and numbers.csv: {self.folder}")
        if self.searching and write_winner(self.folder, jobs):
            print(f"Run the winner: boxexp train --config-dir {shlex.quote(str(self.folder))} experiment=winner")
            return sum(not job.tried for job in jobs)  # a search is expected to try settings that diverge
        require(not (self.searching and sweep.mismatch), f"The trials {sweep.mismatch}, so there is no winner.")
        return sum(bool(job.error) for job in jobs)


def _require_usable_storage(sweeper: Any) -> None:
    if not sweeper.get("storage"):
        return
    try:
        optional("optuna", "search").storages.get_storage(sweeper.storage)
    except Exception as error:  # of whichever library is at fault
        raise UserError(
            f"Optuna cannot open hydra.sweeper.storage ({type(error).__name__}: {first_paragraph(error)[:200]}). "
            "Leave it out: a search keeps its trials in hydra.sweep.dir, and carries on from there."
        ) from error
