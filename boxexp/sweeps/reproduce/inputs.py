"""Where each table's data is, or why it cannot be had."""

from pathlib import Path
from typing import NamedTuple

import yaml

from boxexp.config.composition import CONFIGS
from boxexp.config.instantiation import instantiate
from boxexp.config.overrides import quoted
from boxexp.errors import UserError


class Input(NamedTuple):
    overrides: tuple[str, ...] = ()
    remark: str | None = None
    error: str | None = None


def find_input(name: str | None, folder: Path | None, download: bool = True) -> Input:
    """Looks in `folder` if there is one, and otherwise downloads, once for all the runs."""
    if name is None:
        return Input()
    source = yaml.safe_load((CONFIGS / "tables" / "data" / "sources.yaml").read_bytes()).get(name, {})
    fallback = source.get("fallback")
    if folder:
        if (folder / name).exists():
            return Input((f"{source.get('key', 'data.path')}={quoted(str((folder / name).absolute()))}",))
        cause = f"--data has no {name}."
        return (
            Input(remark=f"{fallback}, because {cause}")
            if fallback
            else Input(error=f"{cause} Put it there, or leave --data out.")
        )
    if not source:
        return Input(error=f"Name the folder that holds {name} with --data.")
    try:
        if download:
            instantiate(source, "download")
    except UserError as error:
        failed = str(error).removeprefix("download: ")
        return (
            Input(remark=f"{fallback}, because the published one could not be downloaded.")
            if fallback
            else Input(error=failed)
        )
    return Input(tuple(source.get("overrides", ())))
