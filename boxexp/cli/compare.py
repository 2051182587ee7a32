"""`boxexp compare`."""

import argparse
from pathlib import Path

from boxexp.arrays import interval_95
from boxexp.config.settings import key_of
from boxexp.errors import UserError, require
from boxexp.runs.files import EPISODES

EXAMPLES = ["uhcone-run hyperbolic-run", "sweep-of-boxes sweep-of-cones"]
_NO_SEEDS = "It leaves out the spread between seeds, which is usually larger."


def _failures(side: str, folder: Path) -> list[str]:
    from boxexp.sweeps.jobs import read_job
    from boxexp.tables.comparison import unfinished_in

    notes = []
    for run in unfinished_in(folder):
        job = read_job(run)
        seeds = [word.lstrip("+") for word in job.overrides if key_of(word) == "seed"] if job else []
        reason = job.error if job and job.error else "It was stopped."
        notes.append(f"In {side}, the run {' '.join([str(run), *seeds])} failed, so no winner is named. {reason}")
    return notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", metavar="A", type=Path, help="a finished run, or a folder of runs that differ only in seed"
    )
    parser.add_argument("baseline", metavar="B", type=Path, help="another, of the same task and data")


def main(args: argparse.Namespace) -> None:

    from boxexp.tables.comparison import as_table, code_of, differences, episode_differences, runs_in
    from boxexp.tables.rendering import as_text
    from boxexp.tables.same_task import mismatch_among

    first, second = runs_in(args.run), runs_in(args.baseline)
    seeds = sorted(first.keys() & second.keys())
    if len(first) == len(second) == 1:
        pairs = [(*first.values(), *second.values())]
    else:
        require(seeds, "Runs are paired by seed, and A and B have no seed in common.")
        pairs = [(first[seed], second[seed]) for seed in seeds]
    results, folders = [(a, b) for (_, a), (_, b) in pairs], [folder for folder, _ in pairs[0]]
    unlike = mismatch_among(map(list, zip(*results, strict=True)))
    if unlike and unlike.in_test:
        raise UserError(f"A and B {unlike}, so they cannot be paired. Give both the same data.")
    obstacles = _failures("A", args.run) + _failures("B", args.baseline)
    if unlike:
        obstacles.append(f"A and B {unlike}, so no winner is named.")
    caveats = [*dict.fromkeys(filter(None, (result["data"].get("caveat") for result in results[0]))), *obstacles]
    if len(set(map(code_of, results[0]))) > 1:
        caveats.append("A and B were made by different code.")

    if len(pairs) == 1 and all((folder / EPISODES).exists() for folder in folders):
        gains = 100 * episode_differences(*folders)
        print(
            f"{gains.mean():+.2f} ± {interval_95(gains):.2f} points of accuracy, on the same {len(gains):,} episodes."
        )
        print(f"The 95% interval is over episodes. {_NO_SEEDS}", *caveats, sep="\n")
        return
    gaps = differences(results)
    require(gaps, "A and B have no metric in common.")
    if len(pairs) > 1:
        notes = [f"The interval is Student's, over the paired seeds {', '.join(map(str, seeds))}."]
    else:
        notes = [f"The interval is Student's, over disjoint parts of the test. {_NO_SEEDS}"]
        if any(gap.interval is None for gap in gaps):
            notes.append("Some metrics have no interval in a single run. Compare several seeds to get one.")
    alone = sorted(first.keys() ^ second.keys())
    if alone and len(first) + len(second) > 2:
        notes.append(f"Left out, as only one side has them: seeds {', '.join(map(str, alone))}.")
    print(as_text(as_table(gaps, notes + caveats, with_winner=not obstacles)))
