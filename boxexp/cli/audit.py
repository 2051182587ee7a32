"""`boxexp audit`."""

import argparse

from boxexp.cli.arguments import add_trust
from boxexp.cli.place import load_placement
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.errors import require

EXAMPLES = ["RUN", "RUN --top 100 --out findings.csv"]
_COLUMNS = "finding", "child", "parent", "score", "child_label", "parent_label", "alternative", "alternative_label"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("--top", metavar="N", type=int, default=20, help="how many findings of each kind to list (default: 20)")
    add_out(parser)
    add_trust(parser)


def main(args: argparse.Namespace) -> None:
    require(args.top >= 1, "--top must be at least 1.")
    check_out(args.out, args.run)

    model = load_placement(args.run, args.trust)
    rows = (
        (kind, child, parent, round(score, 4), model.label(child), model.label(parent), other, model.label(other))
        for kind, child, parent, score, other in model.audit(args.top)
    )
    print_table([_COLUMNS, *rows], args.out)
