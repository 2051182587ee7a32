"""Checking a composed config against the components that it names, and building them."""

import inspect
import math
import typing
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from boxexp.errors import UserError, require, suggestion
from boxexp.geometries import Boxes, Geometry
from boxexp.runs.descriptions import import_named

Settings = dict[str, Any]  # a resolved config, or a part of one

_IN_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text", type(None): "null"}


def without(node: Settings, *keys: str) -> Settings:
    return {key: value for key, value in node.items() if key not in keys}


def flattened(node: Settings, prefix: str = "") -> dict[str, Any]:
    """Each value by its dotted key."""
    flat: dict[str, Any] = {}
    for key, value in node.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def target(key: str, node: Settings) -> Any:
    try:
        return import_named(node["_target_"])
    except UserError as error:
        raise UserError(f"{key}: {error}") from error


def check_value(key: str, value: Any, annotation: Any) -> Any:
    """`value`, if it is what a plain annotation asks for. Digits that YAML took for a number may be text."""
    kinds = typing.get_args(annotation) or (annotation,)
    if typing.get_origin(annotation) is tuple or not set(kinds) <= set(_IN_WORDS):
        return value
    if type(value) is float:
        require(math.isfinite(value), f"{key} must be finite, not {value}.")
    if type(value) in kinds or (type(value) is int and float in kinds):
        return value
    if type(value) is int and str in kinds:
        return str(value)
    raise UserError(f"{key} takes {' or '.join(_IN_WORDS[kind] for kind in kinds)}, not {value!r}.")


def _arguments(make: Any) -> tuple[dict[str, Any], bool]:
    """The annotation of each named argument, and whether others are taken too."""
    parameters = inspect.signature(make).parameters.values()
    return {p.name: p.annotation for p in parameters}, any(p.kind is p.VAR_KEYWORD for p in parameters)


def drop_leftovers(key: str, node: Settings, typed: Collection[str], own: Collection[str]) -> None:
    """Removes what an experiment set for a component that the command line has since replaced.

    `typed` are the keys given on the command line, and `own` those that are not for the constructor.
    """
    arguments, takes_any = _arguments(target(key, node))
    for name in [name for name in node if not (takes_any or name in (*arguments, *own) or name.startswith("_"))]:
        if f"{key}.{name}" not in typed:
            del node[name]


def factory(key: str, node: Settings) -> Callable[..., Any]:
    """The node's `_target_` with its settings bound. Nested components are built first."""
    make, settings = target(key, node), {}
    arguments, takes_any = _arguments(make)
    for name, value in node.items():
        if isinstance(value, dict) and "_target_" in value:
            settings[name] = build(name, value)
        elif not name.startswith("_"):
            if not (takes_any or name in arguments):
                raise UserError(f"{key}: {make.__name__} has no setting {name!r}.{suggestion(name, arguments)}")
            settings[name] = check_value(f"{key}.{name}", value, arguments.get(name))
    return partial(make, **settings)


def build(key: str, node: Settings, *given: Any, **named: Any) -> Any:
    """The component of a config node. What its constructor refuses is the user's mistake."""
    make = factory(key, node)
    if node.get("_partial_"):
        return make
    try:
        return make(*given, **named)
    except (ValueError, TypeError) as error:
        message = str(error)
        raise UserError(message if key == "data" and isinstance(error, UserError) else f"{key}: {message}") from error


def build_regularizer(settings: Settings, geometry: Geometry) -> Any:
    """None for `regularizer=none`. Its key `lazy` is for the task."""
    if "_target_" not in settings["regularizer"]:
        return None
    require(isinstance(geometry, Boxes), "Only boxes have a regulariser. Use regularizer=none.")
    return build("regularizer", without(settings["regularizer"], "lazy"))
