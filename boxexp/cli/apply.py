"""`boxexp apply`."""

import argparse
import logging
import os
from pathlib import Path

from boxexp.cli.arguments import add_reader_flags, reader_options
from boxexp.cli.input_tables import read_review
from boxexp.errors import require
from boxexp.hierarchy.readers.draft import shown
from boxexp.hierarchy.writers.additions import next_version
from boxexp.io.text import inner_suffix
from boxexp.io.writing import keeping_former, write_bytes
from boxexp.runs.files import require_replaceable

EXAMPLES = ["shops.csv review.xlsx --out shops-2.csv", "go.obo review.csv --out go-2.obo"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("taxonomy", metavar="TAXONOMY", help="a table, a list of paths, OBO, SKOS or OWL")
    add("review", metavar="REVIEW", help="the sheet that `boxexp place --out` wrote, with its decisions filled in")
    add("--out", metavar="FILE", type=Path, required=True, help="the next version, in the format of TAXONOMY")
    add_reader_flags(parser)


def main(args: argparse.Namespace) -> None:
    path, out = Path(os.path.expanduser(args.taxonomy)), args.out  # noqa: PTH111
    require_replaceable(out, [path, Path(args.review)])
    suffix = inner_suffix(path)
    require(
        not suffix or out.suffix.lower() == f".{suffix}",
        f"The next version has the format of {path}, so --out must end in .{suffix}. `boxexp convert` writes others.",
    )
    rows = read_review(args.review)
    data, additions = next_version(path, reader_options(args), rows)
    with keeping_former(out):
        write_bytes(out, data)

    terms, edges = sum(one.is_new for one in additions), sum(len(one.parents) for one in additions)
    summary = f"Accepted rows: {len(rows):,}. New nodes: {terms:,}."
    if edges > terms:
        summary += f" Further parents: {edges - terms:,}."
    if edges < len(rows):
        summary += f" Already there: {len(rows) - edges:,}."
    if twins := [f"{shown(one.label)} (of {shown(one.duplicate_of)})" for one in additions if one.duplicate_of]:
        summary += f" Added although marked as duplicates: {', '.join(twins)}."
    logging.getLogger(__name__).info(f"{summary} Wrote {out}.")
