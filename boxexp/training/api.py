"""`boxexp.train` and `boxexp.build`, and starting or resuming one run."""

import logging
import time
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from hydra.types import RunMode
from omegaconf import DictConfig

from boxexp.config.composition import Composed, built_in_targets, compose_overrides, resolve
from boxexp.config.mistakes import explained
from boxexp.config.overrides import quote_override
from boxexp.config.settings import Config, components
from boxexp.config.usage import WatchedConfig
from boxexp.errors import UserError, require
from boxexp.runs.files import CONFIG, RESULT
from boxexp.runs.folder import Damaged, Result, read_finished, stored_config
from boxexp.runs.migration import FORMER_TARGETS
from boxexp.training import ranks
from boxexp.training.machine import importing_lightning, limit_spinning

if TYPE_CHECKING:
    from boxexp.training.base_module import BaseModule

Folder = str | PathLike[str]


def _compose(overrides: tuple[str, ...], config_dir: Folder | None) -> DictConfig:
    are_text = all(isinstance(word, str) for word in overrides)
    require(are_text, 'Give each override as text of its own, such as "dim=10".')
    limit_spinning()
    words = [quote_override(word) for word in overrides]
    with explained(words):
        composed = compose_overrides(words, Path(config_dir) if config_dir else None)
    require(composed.hydra.mode != RunMode.MULTIRUN, "A sweep or a search needs the command: boxexp train -m")
    return composed


def train(*overrides: str, out: Folder | None = None, config_dir: Folder | None = None) -> Result:
    """Trains as `boxexp train` would with these Hydra overrides, and returns the dict in result.json.

    `out` is the run folder, by default a new one under outputs/. `config_dir` is a folder of your own configs. A
    mistake in the overrides or the data raises a ValueError.
    """
    started, composed = time.monotonic(), _compose(overrides, config_dir)
    folder = Path(out or composed.hydra.run.dir).expanduser()
    with ranks.launched((overrides, out)):
        return start(partial(resolve, composed, composed.hydra), folder, started)


def build(*overrides: str, config_dir: Folder | None = None) -> tuple["BaseModule", Any]:
    """Returns the LightningModule and the LightningDataModule that these overrides describe, for your own Trainer."""
    composed = _compose(overrides, config_dir)
    config, typed = resolve(composed, composed.hydra)

    import torch

    from boxexp.training.assembly import build_module, build_task, require_keys_used

    task, watched = build_task(config), WatchedConfig(config)
    datamodule = task.datamodule(watched)
    if config["threads"]:
        torch.set_num_threads(config["threads"])
    module = build_module(watched, task, datamodule)
    require_keys_used(typed, watched, task, datamodule, module)
    with TemporaryDirectory() as scratch:
        task.pretrain(config, datamodule, module, Path(scratch))
    return module, datamodule


def start(compose: Callable[[], Composed], folder: Path, started: float) -> Result:
    """A new run, unless a launcher is running its job again."""
    with importing_lightning():  # which is slow, and a mistake may have been found by now
        from boxexp.training.run import run

    return run(compose, folder, "reuse" if ranks.is_restarted() else "refuse", started)


def resume(folder: Path, started: float, data: str | None = None, trust: bool = False, **trainer: str) -> Result:
    """Carries a stopped run on to its end. `data` is where its data is now, and `trainer` its new hardware."""
    if finished := ranks.on_first(_finished_result, folder):
        return finished
    from boxexp.training.run import run

    return run(partial(_config_to_resume, folder, data, trust, trainer), folder, "resume", started)


def foreign_targets(config: Config) -> list[str]:
    targets = (str(node["_target_"]) for node in components(config))
    return [name for name in targets if name not in built_in_targets() | FORMER_TARGETS]


def require_own_components(config: Config, folder: Path) -> None:
    """A stored config names what to import and call, so it may name only what boxexp's own configs do."""
    for name in foreign_targets(config):
        raise UserError(f"{folder / CONFIG} names {name}, which is not boxexp's own. If you trust it, add --trust.")


def _finished_result(folder: Path) -> Result | None:
    if folder.is_file():
        run = next((path for path in folder.absolute().parents if (path / CONFIG).is_file()), "RUN")
        raise UserError(f"{folder} is a file. A run resumes from its folder's last checkpoint: boxexp resume {run}")
    if not (folder / CONFIG).is_file():
        is_sweep = any(folder.glob(f"*/{CONFIG}"))
        fix = " To carry a sweep on, repeat its command with this hydra.sweep.dir." if is_sweep else ""
        raise UserError(f"There is no run to resume in {folder}: it has no {CONFIG}.{fix}")
    if not (folder / RESULT).exists():
        return None
    try:
        result = read_finished(folder)
    except Damaged as error:
        raise UserError(f"{error} Delete {RESULT}, and `boxexp resume` ends the run again.") from error
    logging.getLogger(__name__).warning(
        "That run had already finished, so there is nothing to resume. To train for longer, start a new run with a "
        f"larger trainer.max_epochs. If its task takes start_from={folder}, it can begin where this one ended."
    )
    return result


def _config_to_resume(folder: Path, data: str | None, trust: bool, trainer: Config) -> Composed:
    config = stored_config(folder)
    config["trainer"] |= trainer
    if not trust:
        require_own_components(config, folder)
    key = "split_dir" if config["data"].get("split_dir") else "path"
    if data:
        config["data"][key] = str(Path(data).absolute())
    elif (place := config["data"].get(key)) not in (None, "published"):
        require(Path(place).exists(), f"The run's data is no longer at {place}. Say where it is with --data.")
    return Composed(config, {})
