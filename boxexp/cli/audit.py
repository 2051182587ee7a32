"""`boxexp audit`."""

import argparse
import logging

from boxexp.cli.arguments import add_trust
from boxexp.cli.place import load_placement
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.errors import require

EXAMPLES = ["RUN", "RUN --threshold 0.2 --out findings.xlsx"]
_COLUMNS = "finding", "child", "parent", "score", "child_label", "parent_label", "alternative", "alternative_label"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("--threshold", metavar="P", type=float, default=0.5, help="the least probability to list (default: 0.5)")
    add("--top", metavar="N", type=int, help="list at most this many findings of each kind")
    add_out(parser)
    add_trust(parser)


def main(args: argparse.Namespace) -> None:
    require(args.top is None or args.top >= 1, "--top must be at least 1.")
    require(0 <= args.threshold <= 1, "--threshold is a probability, from 0 to 1.")
    check_out(args.out, args.run)

    model = load_placement(args.run, args.trust)
    findings = model.audit(args.top, args.threshold)
    rows = (
        (kind, child, parent, round(score, 4), model.label(child), model.label(parent), other, model.label(other))
        for kind, child, parent, score, other in findings
    )
    print_table([_COLUMNS, *rows], args.out)
    if not findings:
        logging.getLogger(__name__).info("Nothing is likely wrong. A lower --threshold lists what is less likely.")
