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
from boxexp.config.composition import built_in_targets
from boxexp.config.instantiation import Config, components, flattened, without
from boxexp.config.overrides import is_incidental
from boxexp.config.released import upgraded
from boxexp.errors import UserError, require
from boxexp.runs.folder import (
    CHECKPOINT,
    CONFIG,
    HISTORY,
    RESULT,
    AnotherRun,
    Result,
    claim,
    hold,
    read_config,
    read_result,
    require_new,
    write_config,
)

log = logging.getLogger(__name__)

_PATHS = ("data.path", "data.val_path", "data.test_path", "data.split_dir")  # the data's fingerprint stands in for them


@contextmanager
def _importing() -> Iterator[None]:
    """Collecting garbage while Lightning is imported takes a second, and frees nothing."""
    first = "pytorch_lightning" not in sys.modules
    gc.disable()
    try:
        yield
    finally:
        if first:
            gc.freeze()
        gc.enable()


def _carry_out(config: Config, folder: Path, started: float) -> Result:
    try:
        with _importing():
            from boxexp.training.fitting import complete_run

        return complete_run(config, folder, started)
    except (KeyboardInterrupt, SystemExit):
        log.info(f"\nStopped. To carry on: boxexp resume {folder}")
        raise


def _begin(config: Config, folder: Path, started: float) -> Result:
    write_config(folder, config)
    try:
        return _carry_out(config, folder, started)
    except UserError:
        if not any((folder / name).exists() for name in (CHECKPOINT, HISTORY)):
            (folder / CONFIG).unlink()  # a mistake, so there is nothing to resume
        raise


def start(config: Config, folder: Path, started: float) -> Result:
    """A new run. `started` is the `time.monotonic()` from which its total is counted."""
    with claim(folder):
        return _begin(config, folder, started)


def require_own_components(config: Config, folder: Path) -> None:
    """A stored config names what to import and call, so it may name only what boxexp's own configs do."""
    for name in (str(node["_target_"]) for node in components(config)):
        require(
            name in built_in_targets(),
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
        config = upgraded(read_config(folder))
        require("choices" in config, f"{folder} was not made by `boxexp train`, so it cannot be resumed.")
        if not trust:
            require_own_components(config, folder)
        key = "split_dir" if config["data"].get("split_dir") else "path"
        if not data:
            was = config["data"].get(key)
            there = was in (None, "published") or Path(was).exists()
            require(there, f"The run's data is no longer at {was}. Say where it is with --data.")
            return _carry_out(config, folder, started)
        moved = config | {"data": config["data"] | {key: str(Path(data).absolute())}}
        write_config(folder, moved)
        try:
            return _carry_out(moved, folder, started)
        except UserError:
            write_config(folder, config)  # it may be the path that is wrong
            raise


def _differences(ours: Config, theirs: Config) -> list[str]:
    a, b = (
        {
            key: (bool(value) or None) if key in _PATHS else value
            for key, value in flattened(without(config, "choices")).items()
        }
        for config in (ours, theirs)
    )
    return [key for key in a | b if a.get(key) != b.get(key) and not is_incidental(key)]


def _fingerprint(config: Config) -> str:
    with _importing():
        from boxexp.training.assembly import task_and_data

    return task_and_data(config)[1].summary()["fingerprint"]


def _reuse_resume_or_begin(config: Config, folder: Path, started: float) -> Result:
    with hold(folder):
        if not (folder / CONFIG).exists():
            require_new(folder)
            return _begin(config, folder, started)
        if unlike := _differences(config, upgraded(read_config(folder))):
            what = "version of your own code or files" if unlike[0] == "own_inputs" else unlike[0]
            raise AnotherRun(f"{folder} holds a run with another {what}.")
        if not (folder / RESULT).exists():
            log.info(f"Resuming {folder}")
            write_config(folder, config)
            return _carry_out(config, folder, started)
        result = read_result(folder)
        if result["versions"]["boxexp"] != __version__:
            raise AnotherRun(f"{folder} holds a run of boxexp {result['versions']['boxexp']}.")
        if result["data"]["fingerprint"] != _fingerprint(config):
            raise AnotherRun(f"{folder} holds a run on other data.")
        log.info(f"Reusing {folder}")
        return result


def ensure(config: Config, folder: Path, started: float) -> Result:
    """The run of this config in that folder. One that is out of date is set aside, and never deleted."""
    try:
        return _reuse_resume_or_begin(config, folder, started)
    except AnotherRun as outdated:
        names = (folder.with_name(f"{folder.name}.old{number}") for number in itertools.count(1))
        aside = folder.rename(next(name for name in names if not name.exists()))
        log.warning(f"{outdated} It is now {aside.name}, and a new run takes its place.")
        return _reuse_resume_or_begin(config, folder, started)


def follow() -> None:
    """The whole life of a further process of a run. The first reports errors, and ends this by closing its input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    logging.getLogger("boxexp").setLevel(logging.ERROR)
    from boxexp.training.fitting import follow_run

    rank, port, folder, checkpoint = sys.argv[1:]
    with suppress(UserError):
        follow_run(upgraded(read_config(Path(folder))), Path(folder), int(rank), int(port), checkpoint or None)
        time.sleep(3600)  # leaving first could break a message that is still on its way
