"""A model on disk: `model.json` for its names and how it scores, `model.safetensors` for its numbers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from boxexp.box import BoxTensor
from boxexp.errors import UserError, gist, require
from boxexp.files import atomic, write_json
from boxexp.runs.descriptions import describe, rebuild
from boxexp.runs.model import Model
from boxexp.runs.names import Names

FORMAT = 1
DESCRIPTION, NUMBERS = "model.json", "model.safetensors"

Numbers = dict[str, np.ndarray]

NO_NAMES = {
    "sentences": "This model encodes any sentence, so it has no fixed set of names to list, export, draw or start "
    "from. It answers `boxexp query RUN --pairs FILE`, and boxexp.load(RUN).embed(sentences) gives their embeddings.",
    "images": "This model encodes any image, so it has no fixed set of names to query, export, draw or start from. "
    "boxexp.load(RUN) has embed(images) and classify(images, examples), and the run drew norms.png.",
}


def write_model(folder: Path, description: dict[str, Any], numbers: Numbers, threshold: float) -> None:
    """All that changes in training is in one file, so a crash between the two writes leaves a whole model."""
    write_json(folder / DESCRIPTION, {"format": FORMAT} | description, indent=None)
    contiguous = {key: np.require(array, requirements="C") for key, array in numbers.items()}
    with atomic(folder / NUMBERS) as scratch:
        scratch.write_bytes(safetensors.numpy.save(contiguous | {"threshold": np.array([threshold])}))


def read_numbers(folder: Path) -> tuple[Numbers, float]:
    numbers = safetensors.numpy.load_file(folder / NUMBERS)
    return numbers, numbers.pop("threshold").item()


@contextmanager
def opened(run: str | PathLike[str]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The folder and its description. Whatever goes wrong in the block is damage to the files."""
    folder = Path(run)
    require(folder.is_dir(), f"There is no run folder {folder}.")
    for name in (DESCRIPTION, NUMBERS):
        if not (folder / name).is_file():
            fix = " Name the folder of one run." if any(folder.glob(f"*/{DESCRIPTION}")) else ""
            raise UserError(f"{folder} holds no model: it has no {name}.{fix}")
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        require(description["format"] <= FORMAT, f"Its format is {description['format']}, which needs a newer boxexp.")
        yield folder, description
    except UserError as error:
        raise UserError(f"{folder}: {error}") from error
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        cause = f"{type(error).__name__}: {gist(error)[:200]}"
        raise UserError(f"The model in {folder} is damaged ({cause}).") from error


def arrays_of(model: Model) -> Numbers:
    """`z` and `Z`, or `points`."""
    if isinstance(model.embeddings, BoxTensor):
        return dict(zip("zZ", model.embeddings.zZ, strict=True))
    return {"points": model.embeddings}


def save_model(model: Model, folder: Path) -> None:
    # Corners and points are stored, so it does not matter which parameters they came from.
    geometry, index = describe(model.geometry), model.index
    if isinstance(model.embeddings, BoxTensor):
        geometry = {"kind": "box", "dim": model.geometry.dim}
    elif geometry["kind"] == "foreign":
        geometry = {"kind": "euclidean", "dim": model.geometry.dim}
    names = {"names": model.names, "labels": model.labels, "aliases": index.aliases, "codes": index.codes}
    description = {"model": "names", "geometry": geometry, "score": describe(model.scorer)} | names
    numbers = {key: np.asarray(array, np.float32) for key, array in arrays_of(model).items()}
    write_model(folder, description, numbers, model.threshold)


def named_model(folder: Path, description: dict[str, Any], trust: bool) -> Model:
    require(description["model"] == "names", NO_NAMES.get(description["model"], "It needs a newer boxexp."))
    geometry, scorer = rebuild(description["geometry"]), rebuild(description["score"], trust)
    names = Names(*(description[key] for key in ("names", "labels", "aliases", "codes")))
    numbers, threshold = read_numbers(folder)
    require({array.shape for array in numbers.values()} == {(len(names.ids), geometry.dim)}, "Its files do not match.")
    embeddings = numbers["points"] if "points" in numbers else BoxTensor.from_zZ(numbers["z"], numbers["Z"])
    return Model(names, geometry, embeddings, scorer, threshold)


def load_model(run: str | PathLike[str], trust: bool = False) -> Model:
    """A model of a fixed set of names."""
    with opened(run) as (folder, description):
        return named_model(folder, description, trust)
