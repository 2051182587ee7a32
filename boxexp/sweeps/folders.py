"""Which folder each job of a sweep gets."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback

from boxexp.config.overrides import is_incidental, key_of
from boxexp.errors import UserError
from boxexp.sweeps.jobs import read_job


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

    def __init__(self, sweep: Path, asked: list[list[str]]) -> None:
        """`asked` has the overrides of each job, if they are known beforehand."""
        # These keys tell the jobs apart, even if they only say where a job runs.
        self._swept = {key_of(word) for job in asked for word in job if word not in asked[0]}
        self._sweep, taken = sweep, [path for path in sweep.glob("[0-9]*") if path.name.isdecimal()]
        self._next = max((int(path.name) + 1 for path in taken if any(path.glob("*"))), default=0)
        jobs = [job for job in map(read_job, sorted(taken)) if job]
        self._earlier = {key(job.overrides): job.folder for key in (self._key, frozenset) for job in jobs}
        new = dict.fromkeys(frozenset(job) for job in asked if not self._known(job))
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

    def tidy(self) -> None:
        """Removes the folders that Hydra offered and no job took."""
        for path in self._sweep.glob("[0-9]*"):
            with suppress(OSError):
                path.rmdir()
