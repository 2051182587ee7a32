"""Starting a run, carrying one on, and reusing one. Nothing slow is imported until its config is on disk."""

import gc
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from boxexp import __version__
from boxexp.config.composition import built_in_targets
from boxexp.config.instantiation import Config, components, flattened, without
from boxexp.config.overrides import is_incidental
from boxexp.config.stored import stored_config, with_cycles_of
from boxexp.config.usage import Typed
from boxexp.errors import UserError, enough_memory, require
from boxexp.runs.files import CHECKPOINT, CONFIG, HISTORY, RESULT, set_aside
from boxexp.runs.folder import (
    AnotherRun,
    Damaged,
    Result,
    began_with,
    claim,
    hold,
    read_finished,
    require_new,
    write_config,
)
from boxexp.runs.source import source_digest
from boxexp.training.launch import restarts
from boxexp.training.processes import Group, Order, together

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


def _carry_out(config: Config, folder: Path, started: float, typed: Typed | None = None) -> Result:
    try:
        with enough_memory():
            with _importing():
                from boxexp.training.fitting import complete_run

            return complete_run(config, folder, started, typed)
    except (KeyboardInterrupt, SystemExit):
        log.info(f"\nStopped. To carry on: boxexp resume {folder}")
        raise


def _begin(config: Config, typed: Typed, folder: Path, started: float) -> Result:
    write_config(folder, config)
    try:
        return _carry_out(config, folder, started, typed)
    except UserError:
        if not any((folder / name).exists() for name in (CHECKPOINT, HISTORY)):
            (folder / CONFIG).unlink()  # a mistake, so there is nothing to resume
        raise


def _as_launched(config: Config) -> Config:
    """A config that leaves its number of processes at the default takes the launcher's."""
    if not Group.current:
        return config
    trainer, launch = config["trainer"], Group.current.launch
    if trainer.get("devices") != 1 or trainer.get("num_nodes") not in (None, 1, launch.nodes):
        return config
    return config | {"trainer": trainer | {"devices": launch.processes // launch.nodes, "num_nodes": launch.nodes}}


def start(config: Config, typed: Typed, folder: Path, started: float) -> Result:
    """A new run, unless its job is being run again. `started` is the `time.monotonic()` that its total counts from."""
    if restarts():
        return ensure(config, typed, folder, started)
    with claim(folder):
        return _begin(_as_launched(config), typed, folder, started)


def require_own_components(config: Config, folder: Path) -> None:
    """A stored config names what to import and call, so it may name only what boxexp's own configs do."""
    for name in (str(node["_target_"]) for node in components(config)):
        require(
            name in built_in_targets(),
            f"{folder / CONFIG} names {name}, which is not boxexp's own. If you trust it, add --trust.",
        )


def _require_run(folder: Path) -> None:
    if folder.is_file():
        run = next((path for path in folder.absolute().parents if (path / CONFIG).is_file()), "RUN")
        raise UserError(f"{folder} is a file. A run resumes from its folder's last checkpoint: boxexp resume {run}")
    if not (folder / CONFIG).is_file():
        is_sweep = any(folder.glob(f"*/{CONFIG}"))
        fix = " To carry a sweep on, repeat its command with this hydra.sweep.dir." if is_sweep else ""
        raise UserError(f"There is no run to resume in {folder}: it has no {CONFIG}.{fix}")


def _already_finished(folder: Path) -> Result:
    try:
        result = read_finished(folder)
    except Damaged as error:
        raise UserError(f"{error} Delete {RESULT}, and `boxexp resume` ends the run again.") from error
    log.warning(
        "That run had already finished, so there is nothing to resume. To train for longer, start a new run with a "
        f"larger trainer.max_epochs. A run on a graph can begin where this one ended, with start_from={folder}."
    )
    return result


def resume(folder: Path, started: float, data: str | None = None, trust: bool = False, **trainer: str) -> Result:
    """Carries a stopped run on to its end. `data` is where its data is now, and `trainer` its new hardware."""
    _require_run(folder)
    with hold(folder):
        if (folder / RESULT).exists():
            return _already_finished(folder)
        config = stored_config(folder)
        config["trainer"] |= trainer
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


def _reuse_resume_or_begin(config: Config, typed: Typed, folder: Path, started: float) -> Result:
    with hold(folder):
        if not (folder / CONFIG).exists():
            require_new(folder)
            return _begin(config, typed, folder, started)
        stored = stored_config(folder)
        config = with_cycles_of(config, folder)
        if unlike := _differences(config, stored):
            what = "version of your own code or files" if unlike[0] == "own_inputs" else unlike[0]
            raise AnotherRun(f"{folder} holds a run with another {what}.")
        other_code = AnotherRun(f"{folder} holds a run from before boxexp's code was changed.")
        if not (folder / RESULT).exists():
            if began_with(folder) not in (None, source_digest()):
                raise other_code
            log.info(f"Resuming {folder}")
            write_config(folder, config)
            return _carry_out(config, folder, started)
        result = read_finished(folder)
        if result["versions"]["boxexp"] != __version__:
            raise AnotherRun(f"{folder} holds a run of boxexp {result['versions']['boxexp']}.")
        if result.get("source", {}).get("digest") != source_digest():
            raise other_code
        if unlike := _differences(config, result["config"]):  # `resume` may have changed its hardware
            raise AnotherRun(f"{folder} holds a run that ended with another {unlike[0]}.")
        if result["data"]["fingerprint"] != _fingerprint(config):
            raise AnotherRun(f"{folder} holds a run on other data.")
        log.info(f"Reusing {folder}")
        return result


def ensure(config: Config, typed: Typed, folder: Path, started: float) -> Result:
    """The run of this config in that folder. One that is out of date or damaged is set aside, and never deleted."""
    config = _as_launched(config)
    try:
        return _reuse_resume_or_begin(config, typed, folder, started)
    except (AnotherRun, Damaged) as outdated:
        log.warning(f"{outdated} It is now {set_aside(folder).name}, and a new run takes its place.")
        return _reuse_resume_or_begin(config, typed, folder, started)


def _follow(order: Order) -> None:
    with _importing():
        from boxexp.training.fitting import follow_run

    follow_run(order)


def as_one_job(work: Callable[[], Any], command: object) -> Any:
    """Does `work` once, though a launcher has started this in several processes. The others help it to train."""
    return together(work, _follow, command)
