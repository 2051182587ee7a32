"""Components as JSON, in the form of a Hydra config. Rebuilding makes only boxexp's own, unless told to trust more."""

import inspect
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from boxexp import box, geometries, hyperbolic
from boxexp.arrays import Learned
from boxexp.config.settings import import_named
from boxexp.errors import UserError
from boxexp.geometries.learned import is_tensor, learned_numbers, walk

# They only compute, so no argument can make one of them read a file or reach a network.
_FORMULAS = {f"{package.__name__}.{name}" for package in (box, geometries, hyperbolic) for name in package.__all__}
_FORMULAS.add("boxexp.objectives.classifier.PairNetwork")
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Unavailable:
    """Stands in for a component that was not rebuilt, and says why when it is used."""

    reason: str

    def __call__(self, *_: Any) -> NoReturn:
        raise UserError(self.reason)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") or name == "reason" else UserError(self.reason)


def is_available(part: Any) -> bool:
    """Whether it was rebuilt, with all that it holds."""
    return not any(isinstance(member, Unavailable) for member in (part, *dict(walk(part)).values()))


def require_rebuilt(*parts: Any) -> None:
    for part in parts:
        if isinstance(part, Unavailable):
            part()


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
    if isinstance(part, Learned):
        return float(part)
    if is_tensor(part) or isinstance(part, np.ndarray | np.generic):
        return part.tolist()
    if isinstance(part, list | tuple):
        return [describe(item) for item in part]
    if isinstance(part, partial | type) or inspect.isroutine(part):
        bound = {key: describe(value) for key, value in getattr(part, "keywords", {}).items()}
        return {"_target_": name_of(getattr(part, "func", part)), "_partial_": True} | bound
    try:
        return {"_target_": name_of(type(part))} | {name: describe(getattr(part, name)) for name in _arguments(part)}
    except (AttributeError, ValueError):
        return {"_target_": name_of(type(part)), "_unknown_arguments_": True}


def _arguments(part: Any) -> list[str]:
    """An argument that only gave a learned number its start need not be kept, if it has a default."""
    arguments = [p for p in inspect.signature(type(part)).parameters.values() if p.kind not in _VARIADIC]
    if learned_numbers(part):
        arguments = [p for p in arguments if p.default is p.empty or hasattr(part, p.name)]
    return [p.name for p in arguments]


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
