"""`boxexp compare`."""

from pathlib import Path

from boxexp.arrays import interval_95
from boxexp.cli.commands import command_parser
from boxexp.errors import require
from boxexp.runs.folder import EPISODES

_NO_SEEDS = "It leaves out the spread between seeds, which is usually larger."


def main(arguments: list[str]) -> None:
    parser = command_parser("compare", "uhcone-run hyperbolic-run", "sweep-of-boxes sweep-of-cones")
    parser.add_argument(
        "run", metavar="A", type=Path, help="a finished run, or a folder of runs that differ only in seed"
    )
    parser.add_argument("baseline", metavar="B", type=Path, help="another, of the same task and data")
    asked = parser.parse_args(arguments)

    from boxexp.tables.comparison import as_table, differences, runs_in, tested_alike
    from boxexp.tables.paired import episode_differences
    from boxexp.tables.rendering import as_text

    first, second = runs_in(asked.run), runs_in(asked.baseline)
    seeds = sorted(first.keys() & second.keys())
    if len(first) == len(second) == 1:
        pairs = [(*first.values(), *second.values())]
    else:
        require(seeds, "Runs are paired by seed, and A and B have no seed in common.")
        pairs = [(first[seed], second[seed]) for seed in seeds]
    results, folders = [(a, b) for (_, a), (_, b) in pairs], [folder for folder, _ in pairs[0]]
    caveats = [*dict.fromkeys(filter(None, (result["data"].get("caveat") for result in results[0])))]

    if len(pairs) == 1 and all((folder / EPISODES).exists() for folder in folders):
        gains = 100 * episode_differences(*folders)
        print(
            f"{gains.mean():+.2f} ± {interval_95(gains):.2f} points of accuracy, on the same {len(gains):,} episodes."
        )
        print(f"The 95% interval is over episodes. {_NO_SEEDS}", *caveats, sep="\n")
        return
    fix = "Give both the same data, and the same seed or data.split_seed."
    require(
        all(tested_alike(*pair) for pair in results),
        f"A and B were not tested on the same data, so they cannot be paired. {fix}",
    )
    require(found := differences(results), "A and B have no metric in common.")
    if len(pairs) > 1:
        notes = [f"The interval is Student's, over the paired seeds {', '.join(map(str, seeds))}."]
    else:
        notes = [f"The interval is Student's, over disjoint parts of the test. {_NO_SEEDS}"]
        notes += ["Some metrics have no interval in a single run. Compare several seeds to get one."] * any(
            one.interval is None for one in found
        )
    if alone := sorted(first.keys() ^ second.keys()) if len(first) + len(second) > 2 else []:
        notes.append(f"Left out, as only one side has them: seeds {', '.join(map(str, alone))}.")
    print(as_text(as_table(found, notes + caveats)))
