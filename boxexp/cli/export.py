"""`boxexp export`."""

import argparse
import logging
from pathlib import Path

from boxexp.cli.arguments import add_trust
from boxexp.embeddings.exporters import export
from boxexp.embeddings.model import GraphModel
from boxexp.runs.files import require_replaceable
from boxexp.runs.folder import inputs_of

EXAMPLES = ["RUN --out boxes.npz", "RUN --out boxes.tsv"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="the file to write, ending in .npz, .tsv or .parquet"
    )
    add_trust(parser)


def main(args: argparse.Namespace) -> None:
    require_replaceable(args.out, inputs_of(Path(args.run)))
    export(GraphModel.load(args.run, args.trust), args.out)
    logging.getLogger(__name__).info(f"Wrote {args.out}")
