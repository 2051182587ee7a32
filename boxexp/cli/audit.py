"""`boxexp audit`."""

from boxexp.cli.commands import add_trust, command_parser
from boxexp.cli.printing import add_out, check_out, print_table
from boxexp.errors import require
from boxexp.tasks.placement.loading import load_placement

_COLUMNS = "finding", "child", "parent", "score", "child_label", "parent_label", "alternative", "alternative_label"


def main(arguments: list[str]) -> None:
    parser = command_parser("audit", "RUN", "RUN --top 100 --out findings.csv")
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("--top", metavar="N", type=int, default=20, help="how many findings of each kind to list (default: 20)")
    add_out(parser)
    add_trust(parser)
    asked = parser.parse_args(arguments)
    require(asked.top >= 1, "--top must be at least 1.")
    check_out(asked.out, asked.run)

    model = load_placement(asked.run, asked.trust)
    rows = (
        (kind, child, parent, round(score, 4), model.label(child), model.label(parent), other, model.label(other))
        for kind, child, parent, score, other in model.audit(asked.top)
    )
    print_table([_COLUMNS, *rows], asked.out)
