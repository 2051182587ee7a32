"""`boxexp export`."""

import logging
from pathlib import Path

from boxexp.cli.main import command_parser
from boxexp.runs.export import export
from boxexp.runs.storage import load_model


def main(arguments: list[str]) -> None:
    parser = command_parser("export", "RUN --out boxes.npz", "RUN --out boxes.tsv")
    parser.add_argument("run", metavar="RUN", help="a run folder")
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help=".npz, .tsv or .parquet")
    asked = parser.parse_args(arguments)
    export(load_model(asked.run), asked.out)
    logging.getLogger(__name__).info(f"Wrote {asked.out}")
