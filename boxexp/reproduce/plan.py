"""The runs that some tables need, and where their data is."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml
from hydra.errors import HydraException

from boxexp.config.composition import CONFIGS, config_for
from boxexp.config.instantiation import instantiate
from boxexp.config.overrides import quoted
from boxexp.config.settings import Config
from boxexp.config.usage import WatchedConfig
from boxexp.errors import UserError
from boxexp.io.messages import no_messages
from boxexp.reproduce.spec import Table
from boxexp.runs.files import RESULT
from boxexp.runs.folder import Result, read_result
from boxexp.runs.identity import Identity
from boxexp.training import ranks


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


class Run(NamedTuple):
    name: str  # its folder, within the output
    overrides: tuple[str, ...]
    seconds: float
    error: str | None  # why it cannot start


def plan(table: Table, budget: str, data: Input, more: Sequence[str]) -> dict[str, Run]:
    """By name. `more` are overrides for every run, which change no result."""
    runs = {}
    for cell in table.cells(budget).values():
        for seed in cell.seeds:
            name = cell.run_folder(seed)
            runs[name] = Run(name, (*cell.overrides, *data.overrides, *more, f"seed={seed}"), cell.seconds, data.error)
    return runs


def reusable(runs: Iterable[Run], out: Path, config_dir: Path | None) -> dict[str, Result]:
    """The results of those that have finished in `out`, and are still the runs that their tables ask for."""
    results, fingerprints = {}, dict[str, str]()
    for run in runs:
        folder = out / run.name
        if not run.error and (folder / RESULT).exists():
            with suppress(UserError, HydraException), no_messages():  # its job will say what is wrong
                config = ranks.with_layout(config_for(run.overrides, config_dir))
                if not Identity(config, partial(_fingerprint, config, fingerprints)).difference(folder):
                    results[run.name] = read_result(folder)
    return results


def _fingerprint(config: Config, known: dict[str, str]) -> str:
    """Many runs have the same data, and `known` has those that were read."""
    from boxexp.training.assembly import build_task  # Lightning is slow to import

    watched = WatchedConfig(config)
    datamodule = build_task(config).datamodule(watched)
    settings = repr([(key, config.get(key)) for key in sorted(watched.read | {"task"})])
    if settings not in known:
        known[settings] = datamodule.summary()["fingerprint"]
    return known[settings]
