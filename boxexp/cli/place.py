"""`boxexp place`."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from boxexp.cli.arguments import add_trust
from boxexp.cli.input_tables import DECISIONS, copied_titles, has_decisions, parse_term, read_terms
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.errors import UserError, require
from boxexp.hierarchy.writers.review import checksum, warn_of_untitled_definitions
from boxexp.runs.folder import read_config
from boxexp.runs.storage import opened

if TYPE_CHECKING:
    from boxexp.tasks.placement.model import PlacementModel

EXAMPLES = ['RUN "rye bagel"', "RUN --terms new.csv --top 3 --out review.xlsx"]
_COLUMNS = "term", "parent", "rank", "score", "path", "status", "duplicate_of"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("text", metavar="TEXT", nargs="?", help="a name, with an optional tab and definition")
    add(
        "--terms",
        metavar="FILE",
        help="a table of names and definitions, as text, .xlsx or Parquet; - is standard input",
    )
    add("--column", metavar="NAME", help="the column of names (default: name, term or the like)")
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


def _terms(args: argparse.Namespace) -> tuple[list[str], list[list[str]]]:
    """The titles and the rows, which start with a name and a definition."""
    if args.terms is None:
        return ["", ""], [list(parse_term(args.text, "TEXT"))]
    label = None
    with suppress(UserError):  # a model may have been saved alone
        label = read_config(Path(args.run))["data"].get("label")
    path, titles, rows = read_terms(args.terms, args.column, label)
    if not titles[1] and titles[2:]:
        with opened(args.run) as description:
            reads_definitions = description.get("taxonomy", {}).get("definitions")
        if reads_definitions:
            others = {titles[at]: [row.cells[at] for row in rows] for at in range(2, len(titles))}
            warn_of_untitled_definitions(str(path), others)
    return titles, [cells for _, cells in rows]


def main(args: argparse.Namespace) -> None:
    require((args.text is None) != (args.terms is None), "Give either a TEXT to place, or --terms FILE.")
    require(args.terms or not args.column, "--column is for --terms.")
    require(args.top >= 1, "--top must be at least 1.")
    check_out(args.out, args.run, args.terms)
    if args.out and args.out.is_file():
        require(not has_decisions(args.out), f"{args.out} holds decisions, which would be lost. Choose another name.")
    titles, terms = _terms(args)

    header, copied = list(_COLUMNS), list[int]()
    if args.out:
        has_definitions = titles[1] or any(cells[1] for cells in terms)
        titles[1], copied = titles[1] or "definition", [*range(1 if has_definitions else 2, len(titles))]
        copies = copied_titles([titles[column] for column in copied], [*_COLUMNS, "decision", "checksum"])
        header += ["decision", *copies, "checksum"]
    reviews = load_placement(args.run, args.trust).review([(cells[0], cells[1]) for cells in terms], args.top)
    shown = tqdm(reviews, "Placing", len(terms), leave=False, unit=" terms", disable=len(terms) < 2000 or None)
    counts = Counter[str]()

    def table() -> Iterator[Sequence[str | float]]:
        yield header
        for cells, (status, duplicate_of, placements) in zip(terms, shown, strict=True):
            counts[status] += 1
            copies = [cells[column] for column in copied]
            for rank, (parent, probability, steps) in enumerate(placements, 1):
                path = " > ".join(steps)
                rest = ["", *copies, checksum(parent, path, cells[1])] if args.out else []
                yield cells[0], parent, rank, round(probability, 4), path, status, duplicate_of, *rest

    print_table(table(), args.out, {"decision": DECISIONS})
    if args.out:
        summary = ", ".join(f"{counts[status]:,} {status}" for status in ("new", "duplicate", "unrelated"))
        logging.getLogger(__name__).info(
            f"Terms: {summary}. Fill in the decisions in {args.out}, then use `boxexp apply`."
        )
