"""What `boxexp train -m` does beyond a single run."""

import logging
import math
import shlex
import uuid
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from boxexp.metrics.metric import merit, monitored_in_words
from boxexp.sweeps.folders import JobFolders
from boxexp.sweeps.jobs import attempt
from boxexp.sweeps.sweep import jobs_in, tabulate, write_winner
from boxexp.tables.rendering import as_text

log = logging.getLogger(__name__)


class Sweep:
    """A launcher may send this to other processes, so all that a job learns comes back through its folder."""

    def __init__(self) -> None:
        self.stamp, self.searching = uuid.uuid4().hex, False
        self.folder: Path | None = None

    def begin(self, config: Any) -> None:
        self.folder, self.searching = Path(config.hydra.sweep.dir).absolute(), "optuna" in config.hydra.sweeper._target_
        self._folders = JobFolders(self.folder.resolve())

    def job(self, config: DictConfig, started: float) -> float:
        """Gives a sweeper the monitored metric, signed so that the sweeper's direction leads to better runs."""
        hydra = HydraConfig.get()
        folder = self._folders.of(hydra.overrides.task, Path(hydra.runtime.output_dir).resolve())
        if result := attempt(config, hydra, folder, self.stamp, started):
            log.info(monitored_in_words(result))
        sign = -1 if "minimize" in str(hydra.sweeper.get("direction")) else 1
        return sign * (merit(result) if result else -math.inf)

    def report(self) -> int:
        """Prints the jobs that have ended. Gives how many failures should count against the command."""
        if not self.folder or not (jobs := jobs_in(self.folder, self.stamp)):
            return 0
        self._folders.tidy()
        print(f"\n{as_text(tabulate(self.folder, jobs, ranked=self.searching))}")
        print(f"Sweep folder, with this table as table.md, table.csv and table.tex: {self.folder}")
        if self.searching and write_winner(self.folder, jobs):
            print(f"Run the winner: boxexp train --config-dir {shlex.quote(str(self.folder))} experiment=winner")
            return 0  # a search is expected to try settings that diverge
        return sum(bool(job.error) for job in jobs)
