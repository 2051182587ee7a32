"""Whether a stored run is the one that is asked for. Sweeps, tables and `resume` all decide that here."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from boxexp.config.settings import Config, flattened, is_incidental, is_path_key, is_under, without
from boxexp.errors import UserError
from boxexp.runs.files import ARRAYS, CHECKPOINT, CONFIG, HISTORY, RESULT, running_in, set_aside, sha256_of
from boxexp.runs.folder import (
    Damaged,
    Result,
    latest_checkpoint,
    lock_folder,
    read_finished,
    read_source,
    require_new,
    stored_config,
    write_config,
)
from boxexp.runs.source import digest_on_disk, source_digest, user_code

log = logging.getLogger(__name__)

# What to do with a run that the folder already holds. To reuse one is to take it if it is finished, to resume it if
# it was stopped, and to set it aside if it is out of date.
IfPresent = Literal["refuse", "resume", "reuse"]


class Identity:
    """A run's config, its data, the other files that it reads, boxexp's code and the user's.

    `fingerprint` reads the data, so it is called only when nothing else has decided.
    """

    def __init__(self, config: Config, fingerprint: Callable[[], str]) -> None:
        self.config, self._fingerprint = config, fingerprint
        user_code(config)  # as it is now, before anyone can edit it
        self._modules_before = set(sys.modules)

    def record(self, folder: Path) -> None:
        """Writes config.yaml. A run that resumes on a later release keeps both digests of boxexp's code."""
        before = read_source(folder)
        digests = dict.fromkeys([*before.get("digest", source_digest()).split("+"), source_digest()])
        source = {
            "digest": "+".join(digests),
            "data": self._fingerprint(),
            "files": before.get("files", self._files),
            "modules": user_code(self.config, sys.modules.keys() - self._modules_before) | before.get("modules", {}),
        }
        write_config(folder, self.config, source)

    def difference(self, folder: Path) -> str | None:
        """A sentence on why the run there cannot stand for this one, or None if it can."""
        try:
            stored, wanted = _settings(stored_config(folder)), _settings(self.config)
            is_finished = (folder / RESULT).exists()
            if is_finished:
                read_finished(folder)
            else:
                latest_checkpoint(folder)
        except Damaged as error:
            return str(error)

        for key in wanted | stored:
            if wanted.get(key) != stored.get(key):
                return f"{folder} holds a run with another {key}."
        source = read_source(folder)
        if (source or is_finished) and source.get("digest") != source_digest():
            return f"{folder} holds a run from before boxexp's code was changed."
        for key in self._files | source.get("files", {}):
            if source and self._files.get(key) != source.get("files", {}).get(key):
                return f"{folder} holds a run from before the file in {key} was changed."
        return self.obstacle_to_resuming(folder)

    def obstacle_to_resuming(self, folder: Path) -> str | None:
        """A checkpoint outlasts a release of boxexp and the files that the run started from, but not these."""
        source = read_source(folder)
        for module, digest in source.get("modules", {}).items():
            if digest_on_disk(module) != digest:
                return f"Your module {module} has changed since the run in {folder} began."
        if "data" in source and source["data"] != self._fingerprint():
            return f"The data has changed since the run in {folder} began."
        return None

    @cached_property
    def _files(self) -> dict[str, str]:
        """The digest of each file that a key outside `data` names. For a folder it is that of the model there."""
        digests = {}
        for key, value in flattened(self.config).items():
            if is_path_key(key) and not is_under(key, "data"):
                path = Path(str(value))
                if path.is_absolute() and (digest := sha256_of(path) or sha256_of(path / ARRAYS)):
                    digests[key] = digest[:16]
        return digests


def _settings(config: Config) -> dict[str, Any]:
    """The data's fingerprint stands in for where the data is, and for what to do about its cycles."""
    settings = without(flattened(without(config, "choices")), "data.cycles")
    for key, value in settings.items():
        if is_path_key(key) and is_under(key, "data"):
            settings[key] = bool(value) or None
    return {key: value for key, value in settings.items() if not is_incidental(key)}


@contextmanager
def open_run(folder: Path, identity: Identity, if_present: IfPresent) -> Iterator[Result | None]:
    """Holds the folder for this run. Yields its result if it has already finished there."""
    if if_present == "reuse" and (folder / CONFIG).exists():
        with lock_folder(folder):
            difference = identity.difference(folder)
        if difference:
            log.warning(f"{difference} It is now {set_aside(folder).name}, and a new run takes its place.")

    with lock_folder(folder), running_in(folder):
        is_new = if_present == "refuse" or not (folder / CONFIG).exists()
        if is_new:
            require_new(folder)
            identity.record(folder)
        elif (folder / RESULT).exists():
            log.info(f"Reusing {folder}")
            yield read_finished(folder)
            return
        elif obstacle := identity.obstacle_to_resuming(folder):
            raise UserError(f"{obstacle} Restore it, or start a new run.")
        else:
            log.info(f"Resuming {folder}")

        try:
            yield None
        except (KeyboardInterrupt, SystemExit):
            log.info(f"\nStopped. To carry on: boxexp resume {folder}")
            raise
        except UserError:
            if is_new and not any((folder / name).exists() for name in (CHECKPOINT, HISTORY)):
                (folder / CONFIG).unlink()  # a mistake, so there is nothing to resume
            raise
