"""Where each table's data is, or why it cannot be had."""

from pathlib import Path
from typing import NamedTuple

from boxexp.data.download import fetch
from boxexp.data.entailment.splits import MNLI_CHECKSUM, MNLI_URL
from boxexp.data.images.splits import CUB
from boxexp.data.split_files import fetch_published
from boxexp.errors import UserError
from boxexp.experiments.composition import quoted

_SPLIT = "wordnet-split"
_ARCHIVES = {"mnli": (MNLI_URL, MNLI_CHECKSUM), "cub": CUB}


class Input(NamedTuple):
    overrides: tuple[str, ...] = ()
    remark: str | None = None
    error: str | None = None


def _own_split(cause: str) -> Input:
    return Input(remark=f"Not the published split, but one drawn from each seed by the same rule: {cause}")


def find_input(name: str | None, folder: Path | None, download: bool = True) -> Input:
    """Looks in `folder` if there is one, and otherwise downloads, once for all the runs."""
    if name is None:
        return Input()
    if folder:
        if (folder / name).exists():
            key = "data.split_dir" if name == _SPLIT else "data.path"
            return Input((f"{key}={quoted(str((folder / name).absolute()))}",))
        cause = f"--data has no {name}."
        return _own_split(cause) if name == _SPLIT else Input(error=f"{cause} Put it there, or leave --data out.")
    try:
        if name == _SPLIT:
            if download:
                fetch_published("noun")
            return Input(("data.split_dir=published",))
        if name not in _ARCHIVES:
            return Input(error=f"Name the folder that holds {name} with --data.")
        if download:
            fetch(*_ARCHIVES[name])
    except UserError as error:
        return _own_split("the published one could not be downloaded.") if name == _SPLIT else Input(error=str(error))
    return Input()
