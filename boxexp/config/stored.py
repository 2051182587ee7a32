"""What the config of every run has, and reading one back from its folder."""

from pathlib import Path

from boxexp.config.instantiation import Config
from boxexp.config.released import from_format_2, upgraded
from boxexp.errors import UserError, require
from boxexp.runs.files import CONFIG
from boxexp.runs.folder import AnotherRun, Damaged, config_format, read_config

_VALUES = ("seed", "dim", "engine", "threads", "start_from", "monitor", "testing")
_COMPONENTS = ("task", "data", "geometry", "encoder", "objective", "optimizer", "schedule", "trainer")
_HIERARCHIES = ("GraphDataModule", "PlacementDataModule")
_SWITCHED_OFF_BY = {"regularizer": "none", "mining": "none", "metrics": "none", "callbacks": "none", "logger": "csv"}


def require_whole(config: Config) -> None:
    for key in _VALUES:
        require(key in config, f"{key} is missing, and every run needs it.")
    for key in _COMPONENTS:
        whole = isinstance(config.get(key), dict) and config[key].get("_target_")
        require(whole, f"{key} is null or missing, or has no _target_, and every run needs it.")
    for key, off in _SWITCHED_OFF_BY.items():
        require(isinstance(config.get(key), dict), f"{key} is null or missing. To do without, write {key}={off}.")


def with_cycles_of(config: Config, folder: Path) -> Config:
    """A run of release 0.2 or 0.1 goes on merging cycles. That was the default, so a user's own yaml may not say it."""
    data = upgraded(read_config(folder))["data"]
    reads_a_hierarchy = data.get("path") and data["_target_"].endswith(_HIERARCHIES)
    if config_format(folder) <= 2 and reads_a_hierarchy and data.get("cycles", "merge") == "merge":
        return config | {"data": config["data"] | {"cycles": "merge"}}
    return config


def stored_config(folder: Path) -> Config:
    config = read_config(folder)
    if "choices" not in config:
        raise AnotherRun(f"{folder} was not made by `boxexp train`, so it cannot be resumed. Run its command again.")
    try:
        require_whole(config := upgraded(config))
    except UserError as error:
        raise Damaged(f"{folder / CONFIG} is damaged: {error}") from error
    return with_cycles_of(from_format_2(config), folder) if config_format(folder) <= 2 else config
