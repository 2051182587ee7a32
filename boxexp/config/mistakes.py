"""Hydra's errors, each as one line with the nearest right name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from boxexp.config.composition import CONFIGS, compose_overrides, options
from boxexp.errors import UserError, explain_os_error, first_paragraph, how_to_install, suggestion


def _keys(node: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in node.items():
        if not key.startswith("_") and key not in ("hydra", "published"):
            yield prefix + key
            if isinstance(value, dict):
                yield from _keys(value, f"{prefix}{key}.")


def _known_keys(overrides: list[str]) -> list[str]:
    """The keys of the config that the right overrides of groups compose."""
    chosen = {"experiment": "wordnet_box"}
    for group, _, names in (override.partition("=") for override in overrides):
        if group.isidentifier() and (name := names.split(",")[0]) in options(group):
            chosen[group] = name
    with suppress(HydraException, UserError):
        composed = compose_overrides([f"{group}={name}" for group, name in chosen.items()])
        config: Any = OmegaConf.to_container(composed)
        return ["experiment", "hydra.run.dir", *_keys(config)]
    return [path.name for path in CONFIGS.iterdir() if path.is_dir()]


def _unknown_key(key: str, overrides: list[str]) -> str:
    known, last = _known_keys(overrides), key.rpartition(".")[2]
    elsewhere = [other for other in known if other.rpartition(".")[2] == last]
    by_ending = {other.rpartition(".")[2]: other for other in known}
    hint = f" Did you mean {' or '.join(map(repr, elsewhere))}?" if elsewhere else suggestion(key, known)
    hint = hint or next((f" Did you mean {by_ending[end]!r}?" for end in by_ending if last in end), "")
    return f"There is no key {key!r}.{hint or ' `--cfg job` lists the keys, and +key=value adds one.'}"


def _explain(error: Exception, overrides: list[str]) -> UserError:
    text = str(error).strip()
    for plugin, extra in {"hydra/sweeper/optuna": "search", "hydra/launcher/submitit": "slurm"}.items():
        if plugin in text:
            return UserError(f"This needs the {extra!r} extra. {how_to_install(extra)}")
    for word in overrides:
        group, emptied = word.lstrip("+~").removesuffix("=null"), word.startswith("~") or word.endswith("=null")
        if emptied and group.isidentifier() and options(group) and re.search("NoneType|interpolation|override '", text):
            return UserError(f"{word} leaves the run with no {group}. Choose from {', '.join(options(group))}.")
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        hint = suggestion(name, error.options) or f" Choose from {', '.join(error.options)}."
        return UserError(f"There is no {group} {name!r}.{hint} For one of your own, name its folder with --config-dir.")
    if isinstance(error, OverrideParseException):
        return UserError(f"Cannot read {error.override!r}. Write key=value, and put text with symbols in \"'quotes'\".")
    if unknown := re.match(r"Could not override '(.*?)'\.", text):
        return UserError(_unknown_key(unknown[1], overrides))
    if several := re.match(r"Ambiguous value for argument '(.*)'", text):
        return UserError(f"{several[1]} has several values. Add -m to run them all.")
    if isinstance(error, OSError):
        return UserError(explain_os_error(error))
    return UserError(first_paragraph(error))


@contextmanager
def explained(overrides: list[str]) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError, OSError) as error:
        raise _explain(error, overrides) from error
    except ValueError as error:
        if not str(error).startswith("Config group override"):  # which Hydra raises as no error of its own
            raise
        raise _explain(error, overrides) from error
