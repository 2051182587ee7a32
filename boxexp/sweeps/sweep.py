"""How a sweep ends: with a table of its jobs and, after a search, the winner as an experiment."""

from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser

from boxexp.config.composition import options
from boxexp.config.overrides import is_for_hydra
from boxexp.io.writing import write_text
from boxexp.metrics.metric import merit, monitored_in_words
from boxexp.runs.folder import read_result
from boxexp.sweeps.jobs import RECORD, Job, read_job
from boxexp.tables.grid import Grid
from boxexp.tables.rendering import write_grid
from boxexp.tables.sweep_table import sweep_grid

WINNER = Path("experiment", "winner.yaml")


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
    result, job = max(finished, key=lambda pair: merit(pair[0]))
    choices = result["config"]["choices"]
    settings: dict[str, Any] = {}
    overlays = (f"/{group}/{choices[group]}" for group in ("tuned", "variant") if choices[group] in options(group))
    defaults: list[Any] = [result["experiment"], *overlays]
    for override in OverridesParser.create().parse_overrides(job.overrides):
        *parents, key = (name := override.key_or_group).split(".")
        if name in ("experiment", "search", "recipe", "seed", "testing", "threads") or is_for_hydra(name):
            continue
        if name in choices:
            defaults.append({f"override /{name}": override.value()})
            settings.setdefault("swapped", []).append(name)
        elif not override.is_delete():
            node, found = settings, result["config"]
            for parent in parents:
                node, found = node.setdefault(parent, {}), found[parent]
            node[key] = found[key]
    if "split_seed" in (
        data := result["config"]["data"]
    ):  # on another split, it would be tested on edges that chose it
        settings.setdefault("data", {})["split_seed"] = (
            result["config"]["seed"] if data["split_seed"] is None else data["split_seed"]
        )
    header = f"# @package _global_\n# The best of {len(finished)} trials, with a {monitored_in_words(result)}.\n"
    write_text(folder / WINNER, header + yaml.safe_dump({"defaults": defaults} | settings, sort_keys=False))
    return folder / WINNER
