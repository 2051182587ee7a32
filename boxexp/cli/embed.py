"""`boxexp embed`."""

import time
from pathlib import Path

from boxexp.cli.commands import command_parser
from boxexp.cli.reader_flags import add_reader_flags, reader_options


def main(arguments: list[str]) -> None:
    started = time.monotonic()
    parser = command_parser("embed", "taxonomy.csv --out my-run", "taxonomy.csv --out flat-run --dim 2")
    parser.add_argument("file", metavar="FILE", help="a hierarchy, in any format that `boxexp inspect` reads")
    parser.add_argument("--out", metavar="RUN", type=Path, required=True, help="the run folder to make")
    parser.add_argument(
        "--dim", metavar="N", type=int, help="use N dimensions (default: add them until no pair is wrong, up to 128)"
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="breaks ties in the search (default: 0)")
    add_reader_flags(parser)
    asked = parser.parse_args(arguments)

    from boxexp.cli.summary import print_result
    from boxexp.tasks.graph.exact_run import write_exact_run

    result = write_exact_run(asked.file, reader_options(asked), asked.dim, asked.seed, asked.out, started)
    print_result(result, asked.out)
