"""`boxexp resume`."""

import argparse
import time
from pathlib import Path

from boxexp.cli.arguments import add_trust

EXAMPLES = ["RUN", "RUN --data moved/taxonomy.csv"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of a run that was stopped")
    parser.add_argument("--data", metavar="PATH", help="where the run's data is now, if it has moved")
    parser.add_argument("--accelerator", metavar="NAME", help="the device to carry on with, such as cpu, gpu or auto")
    parser.add_argument("--precision", metavar="NAME", help="the precision to carry on in, such as 32-true or auto")
    add_trust(parser)


def main(args: argparse.Namespace) -> None:
    started = time.monotonic()

    from boxexp.cli.printing import print_result
    from boxexp.training.api import resume

    hardware = {key: value for key in ("accelerator", "precision") if (value := getattr(args, key))}
    print_result(resume(args.run, started, args.data, args.trust, **hardware), args.run)
