"""`boxexp place`."""

import argparse
from itertools import chain
from typing import TYPE_CHECKING

from tqdm import tqdm

from boxexp.cli.arguments import add_trust
from boxexp.cli.input_tables import parse_term, read_terms
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.errors import require
from boxexp.runs.storage import opened

if TYPE_CHECKING:
    from boxexp.tasks.placement.model import PlacementModel

EXAMPLES = ['RUN "rye bagel"', "RUN --terms new.tsv --top 1 --out placed.csv"]
_COLUMNS = "term", "parent", "rank", "score", "path"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("text", metavar="TEXT", nargs="?", help="a name, with an optional tab and definition")
    add(
        "--terms",
        metavar="FILE",
        help="a table of names and definitions, as text, .xlsx or Parquet; - is standard input",
    )
    add("--top", metavar="N", type=int, default=5, help="how many parents to list for each term (default: 5)")
    add_out(parser)
    add_trust(parser)


def load_placement(run: str, trust: bool) -> "PlacementModel":
    """A run of another task is refused before anything slow is imported."""
    with opened(run) as description:
        fix = "Train one with: boxexp train experiment=wordnet_placement data.path=FILE"
        require(description["model"].endswith(".PlacementModel"), f"This model does not place terms. {fix}")
    from boxexp.tasks.placement.model import PlacementModel

    return PlacementModel.load(run, trust)


def main(args: argparse.Namespace) -> None:
    require((args.text is None) != (args.terms is None), "Give either a TEXT to place, or --terms FILE.")
    require(args.top >= 1, "--top must be at least 1.")
    check_out(args.out, args.run, args.terms)
    terms = [parse_term(args.text, "TEXT")] if args.terms is None else read_terms(args.terms)

    placed = load_placement(args.run, args.trust).place_all(terms, args.top)
    shown = tqdm(placed, "Placing", len(terms), leave=False, unit=" terms", disable=len(terms) < 2000 or None)
    rows = (
        (name, parent, rank, round(probability, 4), " > ".join(path))
        for (name, _), placements in zip(terms, shown, strict=True)
        for rank, (parent, probability, path) in enumerate(placements, 1)
    )
    print_table(chain([_COLUMNS], rows), args.out)
