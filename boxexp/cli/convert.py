"""`boxexp convert`."""

import argparse
import logging
import os
from pathlib import Path

from boxexp.cli.arguments import add_reader_flags, reader_options
from boxexp.errors import require
from boxexp.hierarchy.readers import read_whole_file
from boxexp.hierarchy.writers.conversion import SUFFIXES, convert, left_out
from boxexp.io.writing import keeping_former, write_bytes
from boxexp.runs.files import require_replaceable

EXAMPLES = ["go.obo --out go.xlsx", "shops.csv --out shops.ttl", "naics.xlsx --code 2 --out naics.txt"]
log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a hierarchy file of any format that is read")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="a table (.csv, .xlsx), paths (.txt) or SKOS (.ttl)"
    )
    add_reader_flags(parser)


def main(args: argparse.Namespace) -> None:
    path, options = Path(os.path.expanduser(args.file)), reader_options(args)  # noqa: PTH111
    require(args.out.suffix.lower() in SUFFIXES, f"--out must end in one of {', '.join(SUFFIXES)}.")
    require_replaceable(args.out, [path])
    reading = read_whole_file(path, options)
    data = convert(reading.graph, args.out, options.language)
    with keeping_former(args.out):
        write_bytes(args.out, data)
    for warning in reading.warnings:
        log.warning(warning)
    if rest := left_out(reading):
        log.warning(f"Only the hierarchy, ids, labels, synonyms and definitions are written. {rest}.")
    log.info(f"Wrote {len(reading.graph):,} nodes and {len(reading.graph.edges):,} edges to {args.out}.")
