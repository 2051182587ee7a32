"""`boxexp reproduce`."""

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib

from boxexp.config.mistakes import explained
from boxexp.config.overrides import is_for_hydra, quote_override
from boxexp.config.settings import is_incidental, key_of
from boxexp.errors import require
from boxexp.reproduce.execution import launch, require_composing
from boxexp.reproduce.plan import Input, Run, find_input, plan, reusable
from boxexp.reproduce.spec import BUDGETS, Rule, Table, read_tables
from boxexp.reproduce.winners import apply_winners
from boxexp.runs.files import reserve
from boxexp.runs.folder import Result, lock_folder
from boxexp.training import ranks

log = logging.getLogger(__name__)

EXAMPLES = [
    "--budget smoke",
    "box-table5 records --data DIR",
    "my-table.yaml --config-dir my-configs",
    "--budget paper hydra/launcher=submitit_slurm hydra.launcher.partition=gpu hydra.launcher.gpus_per_node=1",
]
_STARTING = 2  # seconds that a run takes, beyond what its table says

Plans = dict[str, dict[str, Run]]  # by table, then by run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "words",
        metavar="TABLE",
        nargs="*",
        help="a table's name or yaml file (default: all); a key=value applies to every run",
    )
    add_run_options(parser, "where to write the report and runs (default: outputs/reproduce/BUDGET)")
    add("--plan", action="store_true", help="print the plan, and stop")


def add_run_options(parser: argparse.ArgumentParser, out_help: str) -> None:
    add = parser.add_argument
    add("--budget", choices=BUDGETS, default="laptop", help="how much training to do (default: laptop)")
    add("--out", metavar="DIR", type=Path, help=out_help)
    add(
        "--data",
        metavar="DIR",
        type=Path,
        help="the folder with wordnet-split, mnli, cub, placement and hmc (default: download them)",
    )
    add(
        "--jobs",
        metavar="N",
        type=int,
        help="how many runs to make at once (default: one per core up to 8, or 1 at the paper budget)",
    )
    add("--config-dir", metavar="DIR", type=Path, help="a folder of your own configs")


def settle_run_options(args: argparse.Namespace, usual_out: Path) -> None:
    for folder in (args.data, args.config_dir):
        require(folder is None or folder.is_dir(), f"There is no folder {folder}.")
    require(args.jobs is None or args.jobs >= 1, "--jobs must be at least 1.")
    args.out = args.out or usual_out / args.budget
    args.jobs = args.jobs or (1 if args.budget == "paper" or ranks.world else min(joblib.cpu_count(), 8))


def main(args: argparse.Namespace) -> None:
    settle_run_options(args, Path("outputs", "reproduce"))
    tables = read_tables([word for word in args.words if "=" not in word])
    overrides = [quote_override(word) for word in args.words if "=" in word]
    for_hydra = [word for word in overrides if is_for_hydra(word)]
    incidental = [word for word in overrides if is_incidental(word)]
    changes = [word for word in overrides if word not in for_hydra + incidental]
    for table in tables.values():
        apply_winners(table, args.budget, args.config_dir)
    _apply_changes(changes, tables.values())

    inputs = {table.data: find_input(table.data, args.data, download=False) for table in tables.values()}
    plans, finished, waiting = _plan(tables, inputs, incidental, args)
    _print_plan(plans, waiting, args)
    if args.plan:
        return
    if not args.data and any(inputs):
        log.info("Downloading whatever data is not yet in the cache.")
        expected, inputs = inputs, {name: find_input(name, None) for name in inputs}
        if inputs != expected:
            plans, finished, waiting = _plan(tables, inputs, incidental, args)
    lacks = [str(one.error) for one in inputs.values() if one.error]
    require(waiting or finished, " ".join(lacks))  # a report of nothing but failures would replace a good one
    require_composing(waiting, args.config_dir)

    settings = launcher_overrides(for_hydra, args.jobs), args.config_dir, [*map(key_of, changes)]
    if ranks.rank():  # it goes through the same jobs, but each of its runs is the first rank's
        with TemporaryDirectory() as scratch:
            launch(waiting, Path(scratch), *settings)
        return

    from boxexp.reproduce.report import report_files, write_report  # matplotlib and SciPy are slow to import
    from boxexp.reproduce.results import TableResults

    with lock_folder(args.out), explained(for_hydra):
        reserve(args.out, report_files(tables))
        outcomes = {run.name: run.error for runs in plans.values() for run in runs.values() if run.error} | finished
        outcomes |= launch(waiting, args.out, *settings) if waiting else {}
        results = {
            name: TableResults(table, args.budget, outcomes, args.out, inputs[table.data].remark)
            for name, table in tables.items()
        }
        report = write_report(results, args.budget, args.out)
    print(report)
    log.info(f"\nThe report is {args.out / 'report.html'}. Each table is beside it as .md, .csv and .tex.")
    failed = [name for name, table in results.items() if table.failed]
    require(not failed, f"Some cells failed, in {', '.join(failed)}. The tables give the reasons.")


def _plan(
    tables: dict[str, Table], inputs: dict[str | None, Input], incidental: list[str], args: argparse.Namespace
) -> tuple[Plans, dict[str, Result], list[Run]]:
    """Also gives the results that can be reused, and the runs that are left to do."""
    plans = {name: plan(table, args.budget, inputs[table.data], incidental) for name, table in tables.items()}
    runs = {name: run for some in plans.values() for name, run in some.items()}.values()
    finished = ranks.on_first(reusable, runs, args.out, args.config_dir)
    return plans, finished, [run for run in runs if not run.error and run.name not in finished]


def _apply_changes(changes: list[str], tables: Iterable[Table]) -> None:
    require("seed" not in map(key_of, changes), "A table lists its own seeds. Leave out seed=.")
    is_only_the_device = all(key_of(word) == "trainer.accelerator" for word in changes)  # a paper may have used any
    note = f"Changed on the command line: {' '.join(changes)}."
    for table in tables if changes else ():
        table.rules.append(Rule(overrides=changes, note=note, comparable=is_only_the_device))


def launcher_overrides(given: list[str], jobs: int) -> list[str]:
    """Unless the user has chosen one, several runs at once go through joblib and share the cores."""
    if jobs == 1 or any(word.startswith("hydra/launcher=") for word in given):
        return given
    each = f"threads={max(1, joblib.cpu_count() // jobs)}"
    return ["hydra/launcher=joblib", f"hydra.launcher.n_jobs={jobs}", "hydra.launcher.batch_size=1", each, *given]


def _duration(seconds: float) -> str:
    if seconds > 10_000:
        return f"{seconds / 3600:.0f} hours"
    return f"{seconds / 60:.0f} min" if seconds > 100 else f"{seconds / 60:.1f} min"


def _print_plan(plans: Plans, waiting: list[Run], args: argparse.Namespace) -> None:
    seconds = {run.name: run.seconds + _STARTING for run in waiting}
    log.info(f"The plan, at the {args.budget} budget, in {args.out}:")
    for name, runs in plans.items():
        left = [seconds[run] for run in runs if run in seconds]
        cost = next(iter(runs.values())).error or f"{len(left)} to do, {_duration(sum(left))} of one core"
        log.info(f"  {name:<16}{len(runs):>4} runs: {cost}")
    total = max([sum(seconds.values()) / args.jobs, *seconds.values()])
    log.info(f"About {_duration(total)} on a CPU, at {args.jobs} at a time.")
