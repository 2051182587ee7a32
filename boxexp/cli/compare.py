"""`boxexp compare`."""

from pathlib import Path

from boxexp.arrays import interval_95
from boxexp.cli.commands import command_parser
from boxexp.runs.folder import read_result
from boxexp.tables.paired import episode_differences


def main(arguments: list[str]) -> None:
    parser = command_parser("compare", "uhcone-run hyperbolic-run")
    parser.add_argument("run", metavar="RUN", type=Path, help="a finished few-shot run")
    parser.add_argument("baseline", metavar="BASELINE", type=Path, help="another, with the same seed and data")
    asked = parser.parse_args(arguments)
    gains = 100 * episode_differences(asked.run, asked.baseline)
    print(f"{gains.mean():+.2f} ± {interval_95(gains):.2f} points of accuracy, on the same {len(gains):,} episodes.")
    print("The 95% interval is over episodes. It leaves out the spread between seeds, which is usually larger.")
    if caveat := read_result(asked.run)["data"]["caveat"]:
        print(caveat)
