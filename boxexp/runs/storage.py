"""A model on disk: `model.json` for its names and how it scores, `model.safetensors` for its numbers.

Loading builds only the classes listed here, and never imports or unpickles what a file names.
"""

import json
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import safetensors.numpy

from boxexp import box, geometries, hyperbolic
from boxexp.errors import UserError, require
from boxexp.files import atomic, write_json
from boxexp.runs.model import Model
from boxexp.runs.names import Names

FORMAT = 1
DESCRIPTION, NUMBERS = "model.json", "model.safetensors"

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
class _Foreign:
    """Stands in for a class that is not boxexp's own."""

    name: str

    def __call__(self, *_: Any) -> NoReturn:
        raise UserError(
            f"This model scores with {self.name}, which loading does not import. It can still be exported."
        )


def _describe(part: Any) -> Any:
    if part is None or isinstance(part, int | float):
        return part
    for kind, known in _KINDS.items():
        if type(part) is known:
            return {"kind": kind} | {
                field.name: _describe(getattr(part, field.name)) for field in fields(part)
            }
    return {"kind": "foreign", "name": f"{type(part).__module__}.{type(part).__qualname__}"}


def _rebuild(description: Any) -> Any:
    if not isinstance(description, dict):
        return description
    settings = {key: _rebuild(value) for key, value in description.items()}
    return (_KINDS | {"foreign": _Foreign})[settings.pop("kind")](**settings)


def arrays_of(model: Model) -> dict[str, np.ndarray]:
    """`z` and `Z`, or `points`."""
    if isinstance(model.embeddings, box.BoxTensor):
        return dict(zip("zZ", model.embeddings.zZ, strict=True))
    return {"points": model.embeddings}


def save_model(model: Model, folder: Path) -> None:
    """All that changes in training is in one file, so a crash between the two writes leaves a whole model."""
    # Corners and points are stored, so it does not matter which parameters they came from.
    stored = _describe(model.geometry)
    if isinstance(model.embeddings, box.BoxTensor):
        stored = {"kind": "box", "dim": model.geometry.dim}
    elif stored["kind"] == "foreign":
        stored = {"kind": "euclidean", "dim": model.geometry.dim}
    description = {"format": FORMAT, "geometry": stored, "score": _describe(model.scorer)}
    index = model.index
    names = {"names": model.names, "labels": model.labels, "aliases": index.aliases, "codes": index.codes}
    write_json(folder / DESCRIPTION, description | names, indent=None)
    numbers = {key: np.ascontiguousarray(value, np.float32) for key, value in arrays_of(model).items()}
    with atomic(folder / NUMBERS) as scratch:
        scratch.write_bytes(safetensors.numpy.save(numbers | {"threshold": np.array([model.threshold])}))


def load_model(run: str | PathLike[str]) -> Model:
    folder = Path(run)
    require(folder.is_dir(), f"There is no run folder {folder}.")
    for name in (DESCRIPTION, NUMBERS):
        require(
            (folder / name).is_file(),
            f"{folder} holds no model: it has no {name}. Name the folder of one run.",
        )
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format"] > FORMAT:
            raise UserError(f"its format is {description['format']}, which needs a newer boxexp")
        geometry, scorer = _rebuild(description["geometry"]), _rebuild(description["score"])
        names = Names(*(description[key] for key in ("names", "labels", "aliases", "codes")))
        numbers = safetensors.numpy.load_file(folder / NUMBERS)
        threshold = numbers.pop("threshold").item()
        shapes = {array.shape for array in numbers.values()}
        require(shapes == {(len(names.ids), geometry.dim)}, "its two files do not match")
        embeddings = (
            numbers["points"] if "points" in numbers else box.BoxTensor.from_zZ(numbers["z"], numbers["Z"])
        )
    except UserError as error:
        raise UserError(f"Cannot load the model in {folder}: {error}.") from error
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        RecursionError,
        safetensors.SafetensorError,
    ) as error:
        raise UserError(f"The model in {folder} is damaged ({type(error).__name__}: {error}).") from error
    return Model(names, geometry, embeddings, scorer, threshold)
