"""Starting a run, carrying one on, and reusing one. Nothing slow is imported until its config is on disk."""

import gc
import itertools
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from boxexp import __version__
from boxexp.errors import UserError, require
from boxexp.experiments.composition import built_in_targets
from boxexp.experiments.data import load_data
from boxexp.experiments.settings import Settings, flattened
from boxexp.report.summary import Result
from boxexp.runs.folder import (
    CHECKPOINT,
    CONFIG,
    HISTORY,
    RESULT,
    AnotherRun,
    claim,
    hold,
    read_config,
    read_result,
    require_new,
    write_config,
)

log = logging.getLogger(__name__)

# These say where a run happens, not what it is. The data's fingerprint stands in for its path.
_INCIDENTAL = ("threads", "trainer.enable_progress_bar", "logger.", "choices.logger", "published.", "choices.search")
_PATHS = ("data.path", "data.split_dir")


def is_incidental(key_or_override: str) -> bool:
    return key_or_override.startswith((*_INCIDENTAL, "logger="))


@contextmanager
def _importing() -> Iterator[None]:
    """Collecting garbage while Lightning is imported takes a second, and frees nothing."""
    first = "boxexp.experiments.train" not in sys.modules
    gc.disable()
    try:
        yield
    finally:
        if first:
            gc.freeze()
        gc.enable()


def _carry_out(settings: Settings, folder: Path, started: float) -> Result:
    try:
        with _importing():
            from boxexp.experiments.train import train

        return train(settings, folder, started)
    except (KeyboardInterrupt, SystemExit):
        log.info(f"\nStopped. To carry on: boxexp resume {folder}")
        raise


def _begin(settings: Settings, folder: Path, started: float) -> Result:
    write_config(folder, settings)
    try:
        return _carry_out(settings, folder, started)
    except UserError:
        if not any((folder / name).exists() for name in (CHECKPOINT, HISTORY)):
            (folder / CONFIG).unlink()  # a mistake, so there is nothing to resume
        raise


def start(settings: Settings, folder: Path, started: float) -> Result:
    """A new run. `started` is the `time.monotonic()` from which its total is counted."""
    with claim(folder):
        return _begin(settings, folder, started)


def _require_own_components(settings: Settings, folder: Path) -> None:
    """A stored config names what to import and call, so it may name only what boxexp's own configs do."""
    for key, name in flattened(settings).items():
        require(
            not key.endswith("_target_") or name in built_in_targets(),
            f"{folder / CONFIG} names {name}, which is not boxexp's own. If you trust it, add --trust.",
        )


def resume(folder: Path, started: float, data: str | None = None, trust: bool = False) -> Result:
    """Carries a stopped run on to its end. `data` is where its data is now, if that has moved."""
    if not (folder / CONFIG).is_file():
        is_sweep = any(folder.glob(f"*/{CONFIG}"))
        fix = " To carry a sweep on, repeat its command with this hydra.sweep.dir." if is_sweep else ""
        raise UserError(f"There is no run to resume in {folder}: it has no {CONFIG}.{fix}")
    with hold(folder):
        if (folder / RESULT).exists():
            log.info("That run had already finished.")
            return read_result(folder)
        settings = read_config(folder)
        require("choices" in settings, f"{folder} was not made by `boxexp train`, so it cannot be resumed.")
        if not trust:
            _require_own_components(settings, folder)
        key = "split_dir" if settings["data"].get("split_dir") else "path"
        if not data:
            was = settings["data"].get(key)
            there = was in (None, "published") or Path(was).exists()
            require(there, f"The run's data is no longer at {was}. Say where it is with --data.")
            return _carry_out(settings, folder, started)
        moved = settings | {"data": settings["data"] | {key: str(Path(data).absolute())}}
        write_config(folder, moved)
        try:
            return _carry_out(moved, folder, started)
        except UserError:
            write_config(folder, settings)  # it may be the path that is wrong
            raise


def _differences(ours: Settings, theirs: Settings) -> list[str]:
    a, b = (
        {key: bool(value) if key in _PATHS else value for key, value in flattened(settings).items()}
        for settings in (ours, theirs)
    )
    return [key for key in a | b if a.get(key) != b.get(key) and not is_incidental(key)]


def _reuse_resume_or_begin(settings: Settings, folder: Path, started: float) -> Result:
    with hold(folder):
        if not (folder / CONFIG).exists():
            require_new(folder)
            return _begin(settings, folder, started)
        if unlike := _differences(settings, read_config(folder)):
            what = "version of your own code or files" if unlike[0] == "own_inputs" else unlike[0]
            raise AnotherRun(f"{folder} holds a run with another {what}.")
        if not (folder / RESULT).exists():
            log.info(f"Resuming {folder}")
            write_config(folder, settings)
            return _carry_out(settings, folder, started)
        result = read_result(folder)
        if result["versions"]["boxexp"] != __version__:
            raise AnotherRun(f"{folder} holds a run of boxexp {result['versions']['boxexp']}.")
        if result["data"]["fingerprint"] != load_data(settings).summary()["fingerprint"]:
            raise AnotherRun(f"{folder} holds a run on other data.")
        log.info(f"Reusing {folder}")
        return result


def ensure(settings: Settings, folder: Path, started: float) -> Result:
    """The run of these settings in that folder. One that is out of date is set aside, and never deleted."""
    try:
        return _reuse_resume_or_begin(settings, folder, started)
    except AnotherRun as outdated:
        names = (folder.with_name(f"{folder.name}.old{number}") for number in itertools.count(1))
        aside = folder.rename(next(name for name in names if not name.exists()))
        log.warning(f"{outdated} It is now {aside.name}, and a new run takes its place.")
        return _reuse_resume_or_begin(settings, folder, started)


def follow() -> None:
    """The whole life of a further process of a run. The first reports errors, and ends this by closing its input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    logging.getLogger("boxexp").setLevel(logging.ERROR)
    from boxexp.experiments.train import train_as_follower

    rank, port, folder, checkpoint = sys.argv[1:]
    with suppress(UserError):
        train_as_follower(read_config(Path(folder)), Path(folder), int(rank), int(port), checkpoint or None)
        time.sleep(3600)  # leaving first could break a message that is still on its way
