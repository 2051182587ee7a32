"""Geometries and scorers as JSON. Rebuilding makes only the classes listed here, and imports nothing."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NoReturn

from boxexp import box, geometries, hyperbolic
from boxexp.errors import UserError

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
_PARAMETERIZATIONS = {
    "corners": box.BoxTensor,
    "min_delta": box.MinDeltaBoxTensor,
    "sigmoid": box.SigmoidBoxTensor,
    "tanh": box.TanhBoxTensor,
}


@dataclass(frozen=True)
class _Foreign:
    """Stands in for a class that is not boxexp's own."""

    name: str

    def __call__(self, *_: Any) -> NoReturn:
        raise UserError(f"This model scores with {self.name}, which loading does not import.")


def describe(part: Any) -> Any:
    if part is None or isinstance(part, int | float):
        return part
    made_by = part.func if isinstance(part, partial) else part if isinstance(part, type) else type(part)
    for kind, known in _KINDS.items():
        if type(part) is known:
            return {"kind": kind} | {field.name: describe(getattr(part, field.name)) for field in fields(part)}
    for kind, known in _PARAMETERIZATIONS.items():
        if made_by is known:
            return {"kind": kind, **getattr(part, "keywords", {})}
    return {"kind": "foreign", "name": f"{made_by.__module__}.{getattr(made_by, '__qualname__', '')}"}


def rebuild(description: Any, more_kinds: dict[str, Callable[..., Any]] | None = None) -> Any:
    if not isinstance(description, dict) or "kind" not in description:
        return description
    settings = {key: rebuild(value) for key, value in description.items()}
    if (kind := settings.pop("kind")) in _PARAMETERIZATIONS:
        return partial(_PARAMETERIZATIONS[kind], **settings)
    return (_KINDS | {"foreign": _Foreign} | (more_kinds or {}))[kind](**settings)
