"""Geometries and scorers as JSON. Rebuilding makes only the classes listed here, unless it is told to trust others."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from boxexp import box, geometries, hyperbolic
from boxexp.box.tensors import PARAMETERIZATIONS
from boxexp.errors import UserError

INSTALLED = ("boxexp.", "torch.", "pytorch_lightning.")  # how the built-in components' names start

_KINDS: dict[str, Any] = {
    "box": geometries.Boxes,
    "poincare": geometries.Poincare,
    "euclidean": geometries.Euclidean,
    "log_containment": geometries.LogContainment,
    "cone_slack": geometries.ConeSlack,
    "fermi_dirac": geometries.FermiDirac,
    "hard_intersection": box.HardIntersection,
    "gumbel_intersection": box.GumbelIntersection,
    "intersection": box.Intersection,
    "hard_volume": box.HardVolume,
    "soft_volume": box.SoftVolume,
    "bessel_volume": box.BesselApproxVolume,
    "volume": box.Volume,
    "ball": hyperbolic.PoincareBall,
    "cones": hyperbolic.EntailmentCones,
}


@dataclass(frozen=True)
class Foreign:
    """Stands in for code that is not boxexp's own, and says why when it is needed."""

    reason: str

    def __call__(self, *_: Any) -> NoReturn:
        raise UserError(self.reason)


def require_rebuilt(*parts: Any) -> None:
    for part in parts:
        if isinstance(part, Foreign):
            part()


def import_named(name: str) -> Any:
    """The object at a dotted name, whose module may be in the current folder."""
    if not name.startswith(INSTALLED) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"cannot import {name} ({error}). It must be in this folder, or installed.") from error


def _arguments(part: Any) -> dict[str, Any]:
    """What its constructor was given, if it keeps each argument under the same name."""
    named = (p.name for p in inspect.signature(type(part)).parameters.values() if p.kind < p.VAR_KEYWORD)
    return {name: describe(getattr(part, name)) for name in named}


def foreign(maker: Any, arguments: dict[str, Any] | None, method: str = "", called: bool = True) -> dict[str, Any]:
    """`arguments` is None if they are not known. They are for `maker`, or for its class method of that name."""
    name = f"{maker.__module__}.{maker.__qualname__}.{method}".rstrip(".")
    return {"kind": "foreign", "name": name, "arguments": arguments, "called": called}


def describe(part: Any) -> Any:
    if part is None or isinstance(part, int | float | str):
        return part
    if isinstance(part, list | tuple):
        return [describe(item) for item in part]
    if isinstance(part, partial | type) or inspect.isroutine(part):
        maker, bound = getattr(part, "func", part), getattr(part, "keywords", {})
        settings = {key: describe(value) for key, value in bound.items()}
        kind = next((kind for kind, known in PARAMETERIZATIONS.items() if maker is known), None)
        return {"kind": kind, **settings} if kind else foreign(maker, settings, called=False)
    if kind := next((kind for kind, known in _KINDS.items() if type(part) is known), None):
        return {"kind": kind} | _arguments(part)
    try:
        return foreign(type(part), _arguments(part))
    except (AttributeError, ValueError):
        return foreign(type(part), None)


def _rebuild_foreign(description: dict[str, Any], trust: bool) -> Any:
    name, arguments = description["name"], description.get("arguments")
    if not trust:
        return Foreign(
            f"This model needs {name}, which loading does not import. If you trust it, add --trust or trust=True."
        )
    if arguments is None:
        return Foreign(f"{name} cannot be rebuilt, as it did not keep each argument in an attribute of the same name.")
    make = partial(import_named(name), **{key: rebuild(value, trust) for key, value in arguments.items()})
    return make() if description["called"] else make


def rebuild(description: Any, trust: bool = False, more_kinds: dict[str, Callable[..., Any]] | None = None) -> Any:
    if isinstance(description, list):
        return [rebuild(item, trust) for item in description]
    if not isinstance(description, dict) or "kind" not in description:
        return description
    if description["kind"] == "foreign":
        return _rebuild_foreign(description, trust)
    settings = {key: rebuild(value, trust) for key, value in description.items()}
    if (kind := settings.pop("kind")) in PARAMETERIZATIONS:
        return partial(PARAMETERIZATIONS[kind], **settings)
    return (_KINDS | (more_kinds or {}))[kind](**settings)
