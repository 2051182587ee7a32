"""Which folder each job of a sweep gets."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback

from boxexp.config.overrides import is_incidental
from boxexp.sweeps.jobs import read_job


class SweepStartCallback(Callback):
    """Hydra's way to learn of a sweep before its first job. Calls `listen` with the sweep's config."""

    listen: Any = None

    def on_multirun_start(self, config: Any, **_: Any) -> None:
        if SweepStartCallback.listen:
            SweepStartCallback.listen(config)


class JobFolders:
    """Hydra numbers a job by its place in the sweep, which changes when a seed or a value is added.

    So a job goes back to the folder that it had, and new jobs are numbered after all the earlier ones.
    """

    def __init__(self, sweep: Path) -> None:
        self._sweep, taken = sweep, [path for path in sweep.glob("[0-9]*") if path.name.isdecimal()]
        self._next = max((int(path.name) + 1 for path in taken if any(path.glob("*"))), default=0)
        self._earlier = {self._key(job.overrides): job.folder for job in map(read_job, taken) if job}

    @staticmethod
    def _key(overrides: Iterable[str]) -> frozenset[str]:
        return frozenset(word for word in overrides if not is_incidental(word))

    def of(self, overrides: Iterable[str], offered: Path) -> Path:
        if offered.parent != self._sweep or not offered.name.isdecimal():  # the user's own hydra.sweep.subdir
            return offered
        return self._earlier.get(self._key(overrides), self._sweep / str(self._next + int(offered.name)))

    def tidy(self) -> None:
        """Removes the folders that Hydra offered and no job took."""
        for path in self._sweep.glob("[0-9]*"):
            with suppress(OSError):
                path.rmdir()
