"""A model on disk: `model.json` for its class and description, and `model.safetensors` for its arrays."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from boxexp.config.settings import import_named
from boxexp.errors import UserError, first_paragraph, require
from boxexp.io.writing import atomic, write_json
from boxexp.runs.descriptions import name_of, rebuild, require_rebuilt
from boxexp.runs.files import (
    ARRAYS,
    CHECKPOINT,
    DESCRIPTION,
    RESULT,
    is_running_in,
    require_absent,
    require_replaceable,
    sha256_of,
)
from boxexp.runs.migration import migrate_model

NUMBER = int | float


def require_shape(content: Any, shape: Any, name: str = "its content") -> None:
    """`shape` is a type, or the shape of each key. A key that ends in ? may be missing, and * stands for every key."""
    if not isinstance(content, dict if isinstance(shape, dict) else shape):
        raise TypeError(f"{name} is missing or of another type")
    for key, inner in shape.items() if isinstance(shape, dict) else ():
        for member in content if key == "*" else [key.removesuffix("?")]:
            if member in content or not key.endswith("?"):
                require_shape(content.get(member), inner, repr(member))


FORMAT = 4

Description = dict[str, Any]
Arrays = dict[str, np.ndarray]


class SavedModel(ABC):
    """The base class of what `boxexp.load` returns. A subclass says how it becomes JSON and arrays, and comes back."""

    usage = "This model has no fixed set of names. Use it from Python, through boxexp.load(RUN)."
    pair_columns = ("child", "parent")  # for `query --pairs`, which a model answers if it has `score` and `threshold`

    @abstractmethod
    def state(self) -> tuple[Description, Arrays]:
        """Whatever training changes belongs in the arrays, so that a crash between the two files does no harm."""

    @classmethod
    @abstractmethod
    def from_state(cls, description: Description, arrays: Arrays, trust: bool) -> Self: ...

    def sample_scores(self) -> np.ndarray:
        """Numbers that change if saving loses anything. By default they are the first of each array."""
        arrays = self.state()[1]
        return np.concatenate([np.empty(0), *(np.ravel(arrays[name])[:100] for name in sorted(arrays))])

    def save(self, folder: str | PathLike[str]) -> None:
        """It may replace a model that was saved there in this way, but not that of a run."""
        _require_free(Path(folder))
        description, arrays = self.state()
        content = safetensors.numpy.save({name: np.require(array, requirements="C") for name, array in arrays.items()})
        digest, replaced = hashlib.sha256(content).hexdigest(), checksum(Path(folder))

        def describe(*checksums: str) -> None:
            marks = {"format": FORMAT, "model": name_of(type(self)), "sha256": checksums}
            write_json(Path(folder, DESCRIPTION), marks | description, None)

        describe(*filter(None, [digest, replaced]))  # so that a crash between the two files leaves a whole model
        with atomic(Path(folder, ARRAYS)) as scratch:
            scratch.write_bytes(content)
        if replaced:
            describe(digest)

    @classmethod
    def load(cls, run: str | PathLike[str], trust: bool = False, **options: Any) -> Self:
        """The model in a run folder, which must be of this class. `options` are for its `from_state`."""
        with opened(run) as description:
            name = description["model"]
            if not name.startswith(("boxexp.embeddings.", "boxexp.tasks.")):
                require_rebuilt(rebuild({"_target_": name, "_partial_": True}, trust))
            kind = import_named(name)
            require(issubclass(kind, SavedModel), f"{name} is not a model.")
            require(issubclass(kind, cls), kind.usage)
            return kind.from_state(description, _checked_arrays(Path(run), description), trust, **options)


def checksum(folder: Path) -> str | None:
    """Of the arrays in a run folder, if it has any."""
    return sha256_of(folder / ARRAYS)


def _require_free(folder: Path) -> None:
    """A user names only the folder, and other libraries give their files the same names."""
    if is_running_in(folder):
        return
    try:
        saved_before = json.loads((folder / DESCRIPTION).read_bytes()).keys() >= {"format", "model"}
    except (OSError, ValueError, AttributeError):
        saved_before = False
    for name in (DESCRIPTION, ARRAYS):
        require_replaceable(folder / name)
        if not saved_before:
            require_absent(folder / name)


def _checked_arrays(folder: Path, description: Description) -> Arrays:
    """A model of release 0.1 has no checksum."""
    fix = "Restore the file, or train again."
    if "sha256" in description:
        cause = "It is damaged, or comes from another run"
        require(checksum(folder) in description["sha256"], f"{ARRAYS} does not match its checksum. {cause}. {fix}")
    arrays = safetensors.numpy.load_file(folder / ARRAYS)
    for name, array in arrays.items():
        usable = ~np.isnan(array) if name == "threshold" else np.isfinite(array)  # a score may be -inf
        require(usable.all(), f"{ARRAYS} is damaged: {name!r} has numbers that are not finite. {fix}")
    return arrays


@contextmanager
def opened(run: str | PathLike[str]) -> Iterator[Description]:
    """The description of a run's model. Whatever goes wrong in the block is damage to the files."""
    folder = Path(run)
    require(folder.is_dir(), f"There is no run folder {folder}.")
    for name in (DESCRIPTION, ARRAYS):
        if not (folder / name).is_file():
            fix = " Name the folder of one run." if any(folder.glob(f"*/{DESCRIPTION}")) else ""
            if (folder / CHECKPOINT).exists() and not (folder / RESULT).exists():
                fix = f" If its run was stopped, carry on with: boxexp resume {folder}"
            raise UserError(f"{folder} holds no model: it has no {name}.{fix}")
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        require(description["format"] <= FORMAT, f"Its format is {description['format']}, which needs a newer boxexp.")
        yield migrate_model(description)
    except UserError as error:
        raise UserError(f"{folder}: {error}") from error
    except (
        OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, safetensors.SafetensorError
    ) as error:  # fmt: skip
        cause = f"{type(error).__name__}: {first_paragraph(error)[:200]}"
        raise UserError(f"The model in {folder} is damaged ({cause}).") from error


def load(run: str | PathLike[str], *, trust: bool = False) -> Any:
    """Returns the trained model in a run folder. It needs neither the training data nor a network.

    With `trust`, classes that the folder names and that are not boxexp's own are imported and run. A damaged
    folder raises a ValueError.
    """
    return SavedModel.load(run, trust)
