"""`boxexp place`."""

from itertools import chain

from tqdm import tqdm

from boxexp.cli.commands import add_trust, command_parser
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.cli.term_lines import parse_term, read_terms
from boxexp.errors import require
from boxexp.tasks.placement.loading import load_placement

_COLUMNS = "term", "parent", "rank", "score", "path"


def main(arguments: list[str]) -> None:
    parser = command_parser("place", 'RUN "rye bagel"', "RUN --terms new.tsv --top 1 --out placed.csv")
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
    asked = parser.parse_intermixed_args(arguments)
    require((asked.text is None) != (asked.terms is None), "Give either a TEXT to place, or --terms FILE.")
    require(asked.top >= 1, "--top must be at least 1.")
    check_out(asked.out, asked.run, asked.terms)
    terms = [parse_term(asked.text, "TEXT")] if asked.terms is None else read_terms(asked.terms)

    placed = load_placement(asked.run, asked.trust).place_all(terms, asked.top)
    shown = tqdm(placed, "Placing", len(terms), leave=False, unit=" terms", disable=len(terms) < 2000 or None)
    rows = (
        (name, parent, rank, round(probability, 4), " > ".join(path))
        for (name, _), placements in zip(terms, shown, strict=True)
        for rank, (parent, probability, path) in enumerate(placements, 1)
    )
    print_table(chain([_COLUMNS], rows), asked.out)
