"""Hydra's `instantiate`, with a config's mistakes explained in words."""

import inspect
import math
import re
import typing
from functools import partial, wraps
from typing import Any

import hydra.utils
from hydra.errors import InstantiationException

from boxexp.config.settings import Config, import_named
from boxexp.errors import UserError, first_paragraph, require, suggestion

_IN_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text", type(None): "null"}


def target(config: Config, key: str) -> Any:
    """The class or function that `config[key]` names."""
    require(isinstance(config.get(key), dict) and "_target_" in config[key], f"{key} needs a _target_.")
    try:
        return import_named(config[key]["_target_"])
    except UserError as error:
        raise UserError(f"{key}: {error}") from error


def takes(make: Any, name: str) -> bool:
    parameters = inspect.signature(make).parameters
    return name.startswith("_") or name in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def check_value(key: str, value: Any, annotation: Any) -> Any:
    """`value`, if it is what a plain annotation asks for. Digits that YAML took for a number may be text."""
    kinds = typing.get_args(annotation) or (annotation,)
    if typing.get_origin(annotation) in (tuple, list) or not all(kind in [*_IN_WORDS] for kind in kinds):
        return value
    if type(value) is float:
        require(math.isfinite(value), f"{key} must be finite, not {value}.")
    if type(value) in kinds or (type(value) is int and float in kinds):
        return value
    if type(value) is int and str in kinds:
        return str(value)
    raise UserError(f"{key} takes {' or '.join(_IN_WORDS[kind] for kind in kinds)}, not {value!r}.")


def _checked(config: Config, key: str) -> Config:
    make, node = target(config, key), config[key]
    if inspect.isabstract(make):
        lacking = ", ".join(sorted(make.__abstractmethods__))
        raise UserError(f"{key}: the class {make.__name__} lacks required methods. Define these: {lacking}.")
    annotations = {name: p.annotation for name, p in inspect.signature(make).parameters.items()}
    for name in (name for name in node if not takes(make, name)):
        raise UserError(f"{key}: {make.__name__} has no setting {name!r}.{suggestion(name, annotations)}")
    nested = {
        name: _checked(node, name) for name, value in node.items() if isinstance(value, dict) and "_target_" in value
    }
    return {name: check_value(f"{key}.{name}", value, annotations.get(name)) for name, value in node.items()} | nested


def factory(config: Config, key: str) -> Any:
    """What `config[key]` names, with its settings bound. What it refuses when it is called is the user's mistake."""
    try:
        bound = hydra.utils.instantiate(_checked(config, key), _partial_=True, _convert_="all")
    except InstantiationException as error:
        where = re.search(r"full_key: (\S+)", str(error))
        raise UserError(f"{where[1] if where else key}: {first_paragraph(error.__cause__ or error)}") from error

    @wraps(plain := _plain(bound))
    def make(*given: Any, **named: Any) -> Any:
        try:
            return plain(*given, **named)
        except (ValueError, TypeError) as error:
            names_its_key = key == "data" and isinstance(error, UserError)
            raise UserError(str(error) if names_its_key else f"{key}: {first_paragraph(error)}") from error

    return make


def _plain(part: Any) -> Any:
    """Hydra's own partial checks its target at every call, which is too slow for a step of training."""
    if not isinstance(part, partial):
        return part
    return partial(part.func, *part.args, **{name: _plain(value) for name, value in part.keywords.items()})


def instantiate(config: Config, key: str, *given: Any, **named: Any) -> Any:
    """Builds the component that `config[key]` describes, as Hydra's function does, but explains mistakes in words."""
    make = factory(config, key)
    return make.__wrapped__ if config[key].get("_partial_") else make(*given, **named)
