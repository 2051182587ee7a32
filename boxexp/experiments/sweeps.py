"""How a sweep ends: with a table of its jobs and, after a search, the winner as an experiment."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback

from boxexp.experiments.composition import is_for_hydra, options
from boxexp.experiments.jobs import RECORD, Job, read_job
from boxexp.experiments.runs import is_incidental
from boxexp.files import write_text
from boxexp.report.tables.formats import write_grid
from boxexp.report.tables.grid import Grid
from boxexp.report.tables.sweep import sweep_grid
from boxexp.runs.folder import read_result

WINNER = Path("experiment", "winner.yaml")


class Begun(Callback):
    """Hydra's way to learn of a sweep before its first job. Calls `listen` with the sweep's config."""

    listen: Any = None

    def on_multirun_start(self, config: Any, **_: Any) -> None:
        if Begun.listen:
            Begun.listen(config)


class Places:
    """Hydra numbers a job by its place in the sweep, which changes when a seed or a value is added.

    So a job goes back to the folder that it had, and new jobs are numbered after all the earlier ones.
    """

    def __init__(self, sweep: Path) -> None:
        self._sweep, taken = sweep, [path for path in sweep.glob("[0-9]*") if path.name.isdecimal()]
        self._next = max((int(path.name) + 1 for path in taken if any(path.glob("*"))), default=0)
        self._earlier = {self._key(job.overrides): job.folder for job in map(read_job, taken) if job}

    @staticmethod
    def _key(overrides: Iterable[str]) -> frozenset[str]:
        return frozenset(word for word in overrides if not is_incidental(word))

    def of(self, overrides: Iterable[str], offered: Path) -> Path:
        if offered.parent != self._sweep or not offered.name.isdecimal():  # the user's own hydra.sweep.subdir
            return offered
        return self._earlier.get(self._key(overrides), self._sweep / str(self._next + int(offered.name)))

    def tidy(self) -> None:
        """Removes the folders that Hydra offered and no job took."""
        for path in self._sweep.glob("[0-9]*"):
            with suppress(OSError):
                path.rmdir()


def jobs_in(folder: Path, stamp: str) -> list[Job]:
    found = (read_job(path.parent, stamp) for path in folder.rglob(RECORD))
    return sorted(filter(None, found), key=lambda job: (len(str(job.folder)), job.folder))


def tabulate(folder: Path, jobs: list[Job], ranked: bool) -> Grid:
    grid = sweep_grid([(job.overrides, job.error or read_result(job.folder)) for job in jobs], ranked)
    write_grid(grid, folder / "table")
    return grid


def write_winner(folder: Path, jobs: list[Job]) -> Path | None:
    """An experiment file with the overrides of the job that did best on validation data, bar its seed."""
    finished = [(read_result(job.folder), job) for job in jobs if not job.error]
    if not finished:
        return None
    result, job = max(finished, key=lambda pair: pair[0]["metrics"][pair[0]["chosen_on"]])
    choices = result["config"]["choices"]
    settings: dict[str, Any] = {}
    overlays = (f"/{group}/{choices[group]}" for group in ("tuned", "variant") if choices[group] in options(group))
    defaults: list[Any] = [result["experiment"], *overlays]
    for override in OverridesParser.create().parse_overrides(job.overrides):
        *parents, key = (name := override.key_or_group).split(".")
        if name in ("experiment", "search", "recipe", "seed", "testing", "threads") or is_for_hydra(name):
            continue
        if name in choices:
            defaults.append({f"override /{name}": choices[name]})
            settings.setdefault("swapped", []).append(name)
        elif not override.is_delete():
            node, found = settings, result["config"]
            for parent in parents:
                node, found = node.setdefault(parent, {}), found[parent]
            node[key] = found[key]
    merit = f"{result['chosen_on']} of {100 * result['metrics'][result['chosen_on']]:.2f}"
    header = f"# @package _global_\n# The best of {len(finished)} trials, with a {merit}.\n"
    write_text(folder / WINNER, header + yaml.safe_dump({"defaults": defaults} | settings, sort_keys=False))
    return folder / WINNER
