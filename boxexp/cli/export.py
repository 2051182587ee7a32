"""`boxexp export`."""

import logging
from pathlib import Path

from boxexp.cli.commands import add_trust, command_parser
from boxexp.runs.files import require_replaceable
from boxexp.runs.folder import inputs_of
from boxexp.tasks.graph.exporters import export
from boxexp.tasks.graph.model import GraphModel


def main(arguments: list[str]) -> None:
    parser = command_parser("export", "RUN --out boxes.npz", "RUN --out boxes.tsv")
    parser.add_argument("run", metavar="RUN", help="a run folder")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="the file to write, ending in .npz, .tsv or .parquet"
    )
    add_trust(parser)
    asked = parser.parse_args(arguments)
    require_replaceable(asked.out, inputs_of(Path(asked.run)))
    export(GraphModel.load(asked.run, asked.trust), asked.out)
    logging.getLogger(__name__).info(f"Wrote {asked.out}")
