"""`boxexp tune`."""

import argparse
import logging
import time
from pathlib import Path

from boxexp.cli.reproduce import add_run_options, launcher_overrides, settle_run_options
from boxexp.config.mistakes import explained
from boxexp.config.overrides import is_for_hydra, quote_override
from boxexp.config.settings import key_of
from boxexp.errors import require
from boxexp.reproduce import tuning
from boxexp.reproduce.execution import Progress, launch, require_composing
from boxexp.reproduce.plan import Run, find_input, reusable
from boxexp.reproduce.spec import read_table, table_file
from boxexp.reproduce.winners import require_writable, write_winners
from boxexp.runs.folder import lock_folder
from boxexp.tables.grid import Entry, Grid
from boxexp.tables.rendering import as_text

log = logging.getLogger(__name__)

EXAMPLES = ["my-table.yaml --config-dir my-configs", "records data.closure_percent=10 --data DIR"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a table's name or yaml file")
    parser.add_argument(
        "words",
        metavar="KEY=VALUE",
        nargs="*",
        help="tune only the cells that have this override; if none has it, it applies to every trial",
    )
    add_run_options(parser, "where to keep the trials (default: outputs/tune/BUDGET)")


def main(args: argparse.Namespace) -> None:
    settle_run_options(args, Path("outputs", "tune"))
    table, overrides = read_table(table_file(args.table)), [*map(quote_override, args.words)]
    require(all("=" in word for word in overrides), "Tune one table at a time, and write each override as key=value.")
    require("seed" not in map(key_of, overrides), "Trials have a seed that the table does not report. Leave out seed=.")
    require_writable(table)
    data = find_input(table.data, args.data)
    lack = data.error or data.remark  # on another split, the trials would train on the table's test data
    require(not lack, f"Tuning needs the table's own data. {lack}")

    declared = {word for cell in table.cells(args.budget).values() for word in cell.overrides}
    selected = {word for word in args.words if word in declared}
    changes = [quote_override(word) for word in args.words if word not in selected and not is_for_hydra(word)]
    launcher, more = launcher_overrides([*filter(is_for_hydra, overrides)], args.jobs), [*data.overrides, *changes]
    with explained(overrides):
        searches = tuning.searches(table, args.budget, more, args.config_dir)
    searches = [search for search in searches if selected <= set(search.cell.overrides)]
    require(searches, "There is no cell to tune: none both trains and has those overrides.")
    trials = sum(tuning.trials_of(search.steps) for search in searches)
    log.info(f"Tuning {len(searches)} cells in up to {trials} trials, in {args.out}.")
    settings, started = (args.out, launcher, args.config_dir, [*map(key_of, changes)]), time.monotonic()

    def carry_out(runs: list[Run], over: int) -> tuning.Outcomes:
        finished = reusable(runs, args.out, args.config_dir)
        waiting = [run for run in runs if run.name not in finished]
        require_composing(waiting, args.config_dir)
        progress = Progress(over - len(waiting), trials, started)
        return finished | (launch(waiting, *settings, progress) if waiting else {})

    with lock_folder(args.out), explained(overrides):
        tuning.tune(table, searches, more, args.config_dir, carry_out)
        chosen = [(one.row, one.column, one.chosen, tuning.trials_of(one.steps)) for one in searches]
        file = write_winners(table, args.budget, chosen)
    header = ["row", "column", "trials", "best", "settings"]
    lines = [
        [one.row.name, one.column, str(len(one.tried)), one.shown, " ".join(one.chosen) or "the starting ones"]
        for one in searches
    ]
    if not any(table.columns):  # its one column has no name
        for line in header, *lines:
            del line[1]
    print(as_text(Grid(header, [[*map(Entry, line)] for line in lines])))
    log.info(f"The settings are in {file}, where `boxexp reproduce {args.table}` finds them.")
