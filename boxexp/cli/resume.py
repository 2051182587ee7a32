"""`boxexp resume`."""

import time
from pathlib import Path

from boxexp.cli.commands import add_trust, command_parser


def main(arguments: list[str]) -> None:
    started = time.monotonic()
    parser = command_parser("resume", "RUN", "RUN --data moved/taxonomy.csv")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of a run that was stopped")
    parser.add_argument("--data", metavar="PATH", help="where the run's data is now, if it has moved")
    add_trust(parser)
    asked = parser.parse_args(arguments)

    from boxexp.cli.summary import print_result
    from boxexp.training.lifecycle import resume

    print_result(resume(asked.run, started, asked.data, asked.trust), asked.run)
