"""Learned numbers inside components that are plain objects, such as a temperature in a volume.

torch finds a parameter only in a chain of modules. These functions find one wherever a component holds it.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from boxexp.arrays import Array, Learned
from boxexp.geometries.geometry import Geometry, Regions
from boxexp.geometries.scores import Score

Part = TypeVar("Part")


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def _members(part: Any) -> dict[Any, Any]:
    if is_module(part):
        return {name: value for name, value in vars(part).items() if not name.startswith("_")} | _registered(part)
    if isinstance(part, dict):
        return part
    if isinstance(part, list | tuple):
        return dict(enumerate(part))
    if isinstance(part, partial):
        return {"keywords": part.keywords}
    if isinstance(part, type) or inspect.isroutine(part) or inspect.ismodule(part):
        return {}
    return getattr(part, "__dict__", {})


def _registered(module: Any) -> dict[str, Any]:
    return module._parameters | module._buffers | module._modules


def walk(part: Any, path: str = "", holders: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Every object that `part` holds, however deeply, with its dotted path."""
    for name, member in _members(part).items():
        if isinstance(member, str | int | float | None) or id(member) in holders:
            continue
        yield f"{path}{name}", member
        if not is_tensor(member):
            yield from walk(member, f"{path}{name}.", (*holders, id(part)))


def learned_numbers(part: Any) -> dict[str, Any]:
    """Its tensors, by path."""
    return {path: member for path, member in walk(part) if is_tensor(member)}


def learned_settings(part: Any) -> dict[str, Learned]:
    return {path: member for path, member in walk(part) if isinstance(member, Learned)}


def member_at(part: Any, path: str) -> Any:
    """None if there is none."""
    for name in filter(None, path.split(".")):
        part = {str(key): member for key, member in _members(part).items()}.get(name)
    return part


def set_number(part: Any, path: str, value: Array) -> None:
    """Puts it in place of whatever is there, even in a frozen dataclass."""
    holder, _, name = path.rpartition(".")
    part = member_at(part, holder)
    if isinstance(part, list):
        part[int(name)] = value
    elif isinstance(part, dict):
        part[name] = value
    elif is_module(part) and name in _registered(part):
        (part._parameters if name in part._parameters else part._buffers)[name] = value
    else:
        vars(part)[name] = value


def learned_arrays(parts: dict[str, Any]) -> dict[str, np.ndarray]:
    """The numbers of some named components, to store with a model."""
    numbers = learned_numbers(parts)
    for path in learned_settings(parts):  # which a description has as plain settings
        del numbers[f"{path}.parameter"]
    return {f"learned.{path}": _on_host(tensor).numpy() for path, tensor in numbers.items()}


def load_learned(parts: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Puts what `learned_arrays` gave into those of the components that are here."""
    for name, array in arrays.items():
        kind, _, path = name.partition(".")
        if kind == "learned" and path.partition(".")[0] in parts:
            import torch

            set_number(parts, path, torch.tensor(array))


def _on_host(tensor: Any) -> Any:
    """A copy that training no longer changes."""
    tensor = tensor.detach().cpu().clone()
    return tensor.double() if tensor.is_floating_point() else tensor


def _copy(part: Part, convert: Callable[[Any], Array]) -> Part:
    """A learned setting becomes the plain one that it now is, so that kernels can use it and a query needs no torch."""
    if not (numbers := learned_numbers(part)):
        return part
    replacements = {id(tensor): convert(tensor) for tensor in numbers.values()}
    replacements |= {id(setting): float(setting) for setting in learned_settings(part).values()}
    copy: Any = deepcopy(part, replacements)
    for member in (copy, *dict(walk(copy)).values()):
        if is_module(member):
            member.eval()
        for flag in _members(member).keys() & {"learn_curvature", "learn_temperature"}:
            set_number(member, flag, False)
    return copy


def snapshot(part: Part) -> Part:
    """The component with its numbers as they are now, on the CPU in float64. One that has none is given back."""
    return _copy(part, _on_host)


def in_numpy(part: Part) -> Part:
    """A copy of a component whose learned numbers are NumPy arrays, for calls that are given NumPy arrays."""
    return _copy(part, lambda tensor: _on_host(tensor).numpy())


@dataclass(frozen=True)
class TorchScore:
    """Lets a score that has learned numbers take NumPy arrays, as a query has, by computing it in torch."""

    score: Score
    geometry: Geometry

    @property
    def symmetric(self) -> bool:
        return getattr(self.score, "symmetric", False)

    def __call__(self, child: Regions, parent: Regions) -> Array:
        import torch

        given_tensors = is_tensor(next(iter(self.geometry.arrays(child).values())))
        with torch.no_grad():
            sides = (self.geometry.map(lambda x: torch.as_tensor(x).double(), side) for side in (child, parent))
            scores = self.score(*sides).double()
        return scores if given_tensors else scores.numpy()
