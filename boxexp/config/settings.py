"""A resolved config is plain dicts. These read one, and need no Hydra."""

import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, require

Config = dict[str, Any]  # a resolved config, or a part of one

INSTALLED = ("boxexp.", "torch.", "pytorch_lightning.")  # how the built-in components' names start

# These change no result, apart from the rounding of a sum that threads share.
_INCIDENTAL = ("threads", "data.num_workers", "trainer.enable_progress_bar", "logger", "published")
_VALUES = ("seed", "dim", "engine", "threads", "monitor", "testing")
_COMPONENTS = ("task", "data", "geometry", "encoder", "objective", "optimizer", "schedule", "trainer")
_SWITCHED_OFF_BY = {"regularizer": "none", "metrics": "none", "callbacks": "none", "logger": "csv"}


def without(node: Config, *keys: str) -> Config:
    return {key: value for key, value in node.items() if key not in keys}


def flattened(node: Config, prefix: str = "") -> dict[str, Any]:
    """Each value by its dotted key."""
    flat: dict[str, Any] = {}
    for key, value in node.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def set_key(node: Config, dotted_key: str, value: Any) -> None:
    *parents, key = dotted_key.split(".")
    for parent in parents:
        node = node.setdefault(parent, {})
    node[key] = value


def components(node: Any) -> Iterator[Config]:
    """Every node that has a `_target_`, those in lists included."""
    if isinstance(node, dict):
        if "_target_" in node:
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from components(child)


def import_named(name: str) -> Any:
    """The object at a dotted name, whose module may be in the current folder."""
    if not name.startswith(INSTALLED) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"cannot import {name} ({error}). It must be in this folder, or installed.") from error


def key_of(override: str) -> str:
    """`seed`, of `seed=1` and of `++seed=1` alike."""
    return override.partition("=")[0].lstrip("+")


def is_under(key: str, *prefixes: str) -> bool:
    return any(key == prefix or key.startswith(f"{prefix}.") for prefix in prefixes)


def is_incidental(key_or_override: str) -> bool:
    return is_under(key_of(key_or_override), *_INCIDENTAL)


def is_path_key(key: str) -> bool:
    """Whether it may name a file or a folder that a run reads."""
    if is_under(key, "trainer", "callbacks", "logger", "published"):
        return False
    return key.endswith((".path", "_path", "_dir", "_from", ".taxonomy")) or key in ("encoder.name", "encoder.vectors")


def require_whole(config: Config) -> None:
    for key in _VALUES:
        require(key in config, f"{key} is missing, and every run needs it.")
    for key in _COMPONENTS:
        whole = isinstance(config.get(key), dict) and config[key].get("_target_")
        require(whole, f"{key} is null or missing, or has no _target_, and every run needs it.")
    for key, off in _SWITCHED_OFF_BY.items():
        require(isinstance(config.get(key), dict), f"{key} is null or missing. To do without, write {key}={off}.")
