"""`boxexp resume`."""

import time
from pathlib import Path

from boxexp.cli.main import add_trust, command_parser


def main(arguments: list[str]) -> None:
    started = time.monotonic()
    parser = command_parser("resume", "RUN", "RUN --data moved/taxonomy.csv")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of a run that was stopped")
    parser.add_argument("--data", metavar="PATH", help="where the run's data is now, if it has moved")
    add_trust(parser)
    asked = parser.parse_args(arguments)

    from boxexp.experiments.runs import resume
    from boxexp.report.summary import print_result

    print_result(resume(asked.run, started, asked.data, asked.trust), asked.run)
