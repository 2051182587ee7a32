"""Components as JSON, in the form of a Hydra config. Rebuilding makes only boxexp's own, unless told to trust more."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from boxexp import box, geometries, hyperbolic
from boxexp.errors import UserError

INSTALLED = ("boxexp.", "torch.", "pytorch_lightning.")  # how the built-in components' names start

# They only compute, so no argument can make one of them read a file or reach a network.
_FORMULAS = {f"{package.__name__}.{name}" for package in (box, geometries, hyperbolic) for name in package.__all__}


@dataclass(frozen=True)
class Unavailable:
    """Stands in for a component that was not rebuilt, and says why when it is used."""

    reason: str

    def __call__(self, *_: Any) -> NoReturn:
        raise UserError(self.reason)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") or name == "reason" else UserError(self.reason)


def require_rebuilt(*parts: Any) -> None:
    for part in parts:
        if isinstance(part, Unavailable):
            part()


def import_named(name: str) -> Any:
    """The object at a dotted name, whose module may be in the current folder."""
    if not name.startswith(INSTALLED) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"cannot import {name} ({error}). It must be in this folder, or installed.") from error


def name_of(maker: Any) -> str:
    """A dotted name. One of boxexp's goes by the package that exports it, which stays when a file moves."""
    if inspect.ismethod(maker) and isinstance(maker.__self__, type):
        return f"{name_of(maker.__self__)}.{maker.__name__}"
    package = maker.__module__.rpartition(".")[0]
    exported = package.startswith("boxexp.") and maker.__qualname__ in getattr(sys.modules[package], "__all__", ())
    return f"{package if exported else maker.__module__}.{maker.__qualname__}"


def describe(part: Any) -> Any:
    """An object is described by its constructor's arguments, which it must keep in attributes of the same names."""
    if part is None or isinstance(part, int | float | str):
        return part
    if isinstance(part, list | tuple):
        return [describe(item) for item in part]
    if isinstance(part, partial | type) or inspect.isroutine(part):
        bound = {key: describe(value) for key, value in getattr(part, "keywords", {}).items()}
        return {"_target_": name_of(getattr(part, "func", part)), "_partial_": True} | bound
    try:
        named = (p.name for p in inspect.signature(type(part)).parameters.values() if p.kind < p.VAR_KEYWORD)
        return {"_target_": name_of(type(part))} | {name: describe(getattr(part, name)) for name in named}
    except (AttributeError, ValueError):
        return {"_target_": name_of(type(part)), "_unknown_arguments_": True}


def rebuild(description: Any, trust: bool = False, allowed: Collection[Callable[..., Any]] = ()) -> Any:
    """`allowed` are further classes that need no trust. A query starts too quickly to load Hydra for this."""
    if isinstance(description, list):
        return [rebuild(item, trust, allowed) for item in description]
    if not isinstance(description, dict) or "_target_" not in description:
        return description
    name = description["_target_"]
    if not (trust or name in _FORMULAS or name in map(name_of, allowed)):
        fix = "If you trust it, add --trust or trust=True."
        return Unavailable(f"This model needs {name}, which loading does not import. {fix}")
    if "_unknown_arguments_" in description:
        cause = "it did not keep each argument in an attribute of the same name"
        return Unavailable(f"{name} cannot be rebuilt, as {cause}.")
    keys = description.keys() - {"_target_", "_partial_"}
    make = partial(import_named(name), **{key: rebuild(description[key], trust, allowed) for key in keys})
    return make if description.get("_partial_") else make()
