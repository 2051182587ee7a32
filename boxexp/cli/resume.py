"""`boxexp resume`."""

import time
from pathlib import Path

from boxexp.cli.commands import add_trust, command_parser


def main(arguments: list[str]) -> None:
    started = time.monotonic()
    parser = command_parser("resume", "RUN", "RUN --data moved/taxonomy.csv")
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of a run that was stopped")
    parser.add_argument("--data", metavar="PATH", help="where the run's data is now, if it has moved")
    parser.add_argument("--accelerator", metavar="NAME", help="the device to carry on with, such as cpu, gpu or auto")
    parser.add_argument("--precision", metavar="NAME", help="the precision to carry on in, such as 32-true or auto")
    add_trust(parser)
    asked = parser.parse_args(arguments)

    from boxexp.cli.summary import print_result
    from boxexp.training.lifecycle import resume

    hardware = {key: value for key in ("accelerator", "precision") if (value := getattr(asked, key))}
    print_result(resume(asked.run, started, asked.data, asked.trust, **hardware), asked.run)
