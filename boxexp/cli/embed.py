"""`boxexp embed`."""

import argparse
import time
from pathlib import Path

from boxexp.cli.arguments import add_reader_flags, reader_options

EXAMPLES = ["taxonomy.csv --out my-run", "taxonomy.csv --out flat-run --dim 2"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a hierarchy, in any format that `boxexp inspect` reads")
    parser.add_argument("--out", metavar="RUN", type=Path, required=True, help="the run folder to make")
    parser.add_argument(
        "--dim", metavar="N", type=int, help="use N dimensions (default: add them until no pair is wrong, up to 128)"
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="breaks ties in the search (default: 0)")
    add_reader_flags(parser)


def main(args: argparse.Namespace) -> None:
    started = time.monotonic()

    from boxexp.cli.printing import print_result
    from boxexp.embeddings.exact_run import write_exact_run

    result = write_exact_run(args.file, reader_options(args), args.dim, args.seed, args.out, started)
    print_result(result, args.out)
