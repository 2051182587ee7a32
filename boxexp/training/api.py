"""`boxexp.train` and `boxexp.build`."""

import time
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.types import RunMode

from boxexp.config.composition import compose_overrides, resolve
from boxexp.config.instantiation import Config
from boxexp.config.mistakes import explained
from boxexp.config.overrides import quote_override
from boxexp.config.usage import Typed, WatchedConfig
from boxexp.errors import require
from boxexp.runs.folder import Result
from boxexp.training.lifecycle import as_one_job, start
from boxexp.training.machine import limit_spinning

if TYPE_CHECKING:
    from boxexp.training.base_module import TaskModule

Folder = str | PathLike[str]


def _compose(overrides: tuple[str, ...], config_dir: Folder | None) -> tuple[Config, Typed, Path]:
    """The config, the keys that were given, and the run folder that the command would use."""
    require(
        all(isinstance(word, str) for word in overrides), 'Give each override as text of its own, such as "dim=10".'
    )
    limit_spinning()
    words = [quote_override(word) for word in overrides]
    with explained(words):
        composed = compose_overrides(words, Path(config_dir) if config_dir else None)
        require(composed.hydra.mode != RunMode.MULTIRUN, "A sweep or a search needs the command: boxexp train -m")
        return *resolve(composed, composed.hydra), Path(composed.hydra.run.dir)


def train(*overrides: str, out: Folder | None = None, config_dir: Folder | None = None) -> Result:
    """Trains as `boxexp train` would with these Hydra overrides, and returns the dict in result.json.

    `out` is the run folder, by default a new one under outputs/. `config_dir` is a folder of your own configs. A
    mistake in the overrides or the data raises a ValueError.
    """
    started = time.monotonic()
    config, typed, usual = _compose(overrides, config_dir)
    folder = Path(out or usual).expanduser().absolute()
    return as_one_job(lambda: start(config, typed, folder, started), (overrides, out))


def build(*overrides: str, config_dir: Folder | None = None) -> tuple["TaskModule", Any]:
    """Returns the LightningModule and the LightningDataModule that these overrides describe, for your own Trainer."""
    config, typed, _ = _compose(overrides, config_dir)
    import torch

    from boxexp.training.assembly import build_module, checked_task, require_keys_used

    task, watched = checked_task(config), WatchedConfig(config)
    datamodule = task.datamodule(watched)
    if config["threads"]:
        torch.set_num_threads(config["threads"])
    module = build_module(watched, task, datamodule)
    require_keys_used(typed, watched, task, datamodule, module)
    return module, datamodule
