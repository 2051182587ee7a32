"""How a sweep ends: with a table of its jobs and, after a search, the winner as an experiment."""

from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser

from boxexp.config.overrides import is_for_hydra
from boxexp.config.settings import set_key
from boxexp.errors import UserError
from boxexp.io.writing import write_text
from boxexp.metrics.metric import monitored_in_words, signed_score
from boxexp.runs.files import JOB, own_files
from boxexp.runs.folder import is_set_aside, read_result
from boxexp.sweeps.jobs import UNFINISHED, Job, read_job
from boxexp.tables.sweep_groups import Groups

WINNER = "experiment/winner.yaml"


def planned_jobs(hydra: Any) -> list[list[str]]:
    """The overrides of each job of a plain sweep. A search chooses its own as it goes, so it has none here."""
    if not hydra.sweeper._target_.endswith("BasicSweeper"):
        return []
    words = [*(f"{key}={value}" for key, value in (hydra.sweeper.params or {}).items()), *hydra.overrides.task]
    [jobs] = BasicSweeper.split_arguments(OverridesParser.create().parse_overrides(words), None)
    return [[word for word in job if not is_for_hydra(word)] for job in jobs]


def _checked(job: Job) -> Job:
    try:
        if not job.error:
            read_result(job.folder)
    except UserError as error:
        return job._replace(error=str(error), tried=False)
    return job


def jobs_in(folder: Path, stamp: str, planned: list[list[str]]) -> list[Job]:
    """Those of this launch that left a record, and as unfinished those that were `planned` and left none."""
    records = filter(
        None, (read_job(path.parent, stamp) for path in folder.rglob(JOB) if not is_set_aside(path.parent))
    )
    jobs = sorted(map(_checked, records), key=lambda job: (len(str(job.folder)), job.folder))
    recorded = {frozenset(job.overrides) for job in jobs}
    return jobs + [
        Job(folder, words, stamp, UNFINISHED, False) for words in planned if frozenset(words) not in recorded
    ]


def latest_jobs(folder: Path) -> list[Job]:
    """Those of the sweep that last ran there, which are the ones in its table."""
    records = sorted(folder.rglob(JOB), key=lambda path: -path.stat().st_mtime)
    latest = next(filter(None, (read_job(path.parent) for path in records if not is_set_aside(path.parent))), None)
    return jobs_in(folder, latest.stamp, []) if latest else []


def grouped(jobs: list[Job]) -> Groups:
    return Groups([(job.overrides, job.error or read_result(job.folder)) for job in jobs])


def write_winner(folder: Path, jobs: list[Job]) -> Path | None:
    """An experiment file with the overrides of the job that did best on validation data, bar its seed.

    There is none if the jobs did different tasks.
    """
    finished = [(read_result(job.folder), job) for job in jobs if not job.error]
    if not finished or grouped(jobs).mismatch:
        return None
    result, job = max(finished, key=lambda pair: signed_score(pair[0]))
    choices = result["config"]["choices"]
    settings: dict[str, Any] = {}
    defaults: list[Any] = [result["experiment"]]
    for override in OverridesParser.create().parse_overrides(job.overrides):
        name = override.key_or_group
        if name in ("experiment", "search", "seed", "testing", "threads") or is_for_hydra(name):
            continue
        if name in choices:
            defaults.append({f"override /{name}": override.value()})
        elif not override.is_delete():
            set_key(settings, name, reduce(getitem, name.split("."), result["config"]))
    data = result["config"]["data"]
    if "split_seed" in data:  # on another split, it would be tested on edges that chose it
        settings.setdefault("data", {})["split_seed"] = data["split_seed"]
    header = f"# @package _global_\n# The best of {len(finished)} trials, with a {monitored_in_words(result)}.\n"
    with own_files(folder, [WINNER]):
        write_text(folder / WINNER, header + yaml.safe_dump({"defaults": defaults} | settings, sort_keys=False))
    return folder / WINNER
