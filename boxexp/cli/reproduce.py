"""`boxexp reproduce`."""

import argparse
import logging
from pathlib import Path

from boxexp.cli.commands import command_parser
from boxexp.config.mistakes import explained
from boxexp.config.overrides import is_for_hydra, is_incidental, key_of, quote_override
from boxexp.errors import require
from boxexp.runs.files import reserve
from boxexp.runs.folder import hold
from boxexp.sweeps.reproduce.execution import launch
from boxexp.sweeps.reproduce.inputs import Input, find_input
from boxexp.sweeps.reproduce.plan import Run, plan
from boxexp.tables.catalogue import read_tables
from boxexp.tables.declared import BUDGETS, Rule
from boxexp.training.machine import cores
from boxexp.training.processes import Group

log = logging.getLogger(__name__)

Plans = dict[str, dict[str, Run]]  # by table, then by run

_STARTING = 2  # seconds that a run takes, beyond what its table says


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = command_parser(
        "reproduce",
        "--budget smoke",
        "box-table5 records --data DIR",
        "my-table.yaml --config-dir my-configs",
        "--budget paper hydra/launcher=submitit_slurm hydra.launcher.partition=gpu hydra.launcher.gpus_per_node=1",
    )
    add = parser.add_argument
    add(
        "words",
        metavar="TABLE",
        nargs="*",
        help="a table's name or yaml file (default: all); a key=value applies to every run",
    )
    add("--budget", choices=BUDGETS, default="laptop", help="how much training to do (default: laptop)")
    add(
        "--out", metavar="DIR", type=Path, help="where to write the report and runs (default: outputs/reproduce/BUDGET)"
    )
    add(
        "--data",
        metavar="DIR",
        type=Path,
        help="the folder with wordnet-split, mnli, cub and placement (default: download them)",
    )
    add(
        "--jobs",
        metavar="N",
        type=int,
        help="how many runs to make at once (default: one per core, or 1 at the paper budget)",
    )
    add("--config-dir", metavar="DIR", type=Path, help="a folder of your own configs")
    add("--plan", action="store_true", help="print the plan, and stop")
    asked = parser.parse_intermixed_args(arguments)
    for folder in (asked.data, asked.config_dir):
        require(folder is None or folder.is_dir(), f"There is no folder {folder}.")
    require(asked.jobs is None or asked.jobs >= 1, "--jobs must be at least 1.")
    asked.out = asked.out or Path("outputs", "reproduce", asked.budget)
    asked.jobs = asked.jobs or (1 if asked.budget == "paper" or Group.current else min(cores(), 8))
    return asked


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.0f} hours" if seconds > 10_000 else f"{seconds / 60:.{0 if seconds > 100 else 1}f} min"


def _launcher(given: list[str], jobs: int) -> list[str]:
    """Unless the user has chosen one, several runs at once go through joblib and share the cores."""
    if jobs == 1 or any(word.startswith("hydra/launcher=") for word in given):
        return given
    each = f"threads={max(1, cores() // jobs)}"
    return ["hydra/launcher=joblib", f"hydra.launcher.n_jobs={jobs}", "hydra.launcher.batch_size=1", each, *given]


def _waiting(plans: Plans, out: Path) -> dict[str, Run]:
    runs = (run for some in plans.values() for run in some.values())
    return {run.name: run for run in runs if not run.error and isinstance(run.outcome(out), str)}


def _print_plan(plans: Plans, asked: argparse.Namespace) -> None:
    waiting = _waiting(plans, asked.out)
    log.info(f"The plan, at the {asked.budget} budget, in {asked.out}:")
    for name, runs in plans.items():
        left = [run.seconds + _STARTING for key, run in runs.items() if key in waiting]
        cost = next(iter(runs.values())).error or f"{len(left)} to do, {_duration(sum(left))} of one core"
        log.info(f"  {name:<16}{len(runs):>4} runs: {cost}")
    seconds = [run.seconds + _STARTING for run in waiting.values()]
    log.info(f"About {_duration(max([sum(seconds) / asked.jobs, *seconds]))} on a CPU, at {asked.jobs} at a time.")


def main(arguments: list[str]) -> None:
    asked = _parse(arguments)
    tables, out = read_tables([word for word in asked.words if "=" not in word]), asked.out
    overrides = [quote_override(word) for word in asked.words if "=" in word]
    for_hydra = [word for word in overrides if is_for_hydra(word)]
    for_runs = [word for word in overrides if is_incidental(word)]
    changes = [word for word in overrides if word not in for_hydra + for_runs]
    require("seed" not in map(key_of, changes), "A table lists its own seeds. Leave out seed=.")
    if changes:
        elsewhere = all(key_of(word) == "trainer.accelerator" for word in changes)  # a paper may have used any device
        rule = Rule(overrides=changes, note=f"Changed on the command line: {' '.join(changes)}.", comparable=elsewhere)
        for table in tables.values():
            table.rules.append(rule)

    def planned(download: bool) -> tuple[dict[str | None, Input], Plans]:
        found = {
            name: find_input(name, asked.data, download) for name in dict.fromkeys(t.data for t in tables.values())
        }
        return found, {n: plan(t, asked.budget, found[t.data], for_runs, asked.config_dir) for n, t in tables.items()}

    inputs, plans = planned(download=False)
    _print_plan(plans, asked)
    if asked.plan:
        return
    if not asked.data and any(inputs):
        log.info("Downloading whatever data is not yet in the cache.")
        inputs, plans = planned(download=True)
    from boxexp.tables.document import report_files, write_report  # matplotlib and SciPy are slow to import
    from boxexp.tables.filled import Filled

    with hold(out), explained(for_hydra):
        reserve(out, report_files(tables))
        if waiting := _waiting(plans, out):
            launcher, for_all = _launcher(for_hydra, asked.jobs), [*map(key_of, changes)]
            launch(list(waiting.values()), out, launcher, asked.config_dir, for_all)
        outcomes = {name: run.outcome(out) for runs in plans.values() for name, run in runs.items()}
        filled = {name: Filled(t, asked.budget, outcomes, out, inputs[t.data].remark) for name, t in tables.items()}
        report = write_report(filled, asked.budget, out)
    print(report)
    log.info(f"\nThe report is {out / 'report.html'}. Each table is beside it as .md, .csv and .tex.")
    failed = [name for name, table in filled.items() if table.failed]
    require(not failed, f"Some cells failed, in {', '.join(failed)}. The tables give the reasons.")
