"""`boxexp audit`. It prints a table, with tabs between the columns and no quoting."""

from boxexp.cli.commands import add_trust, command_parser
from boxexp.cli.printing import print_row
from boxexp.errors import require
from boxexp.tasks.placement.loading import load_placement


def main(arguments: list[str]) -> None:
    parser = command_parser("audit", "RUN", "RUN --top 100")
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("--top", metavar="N", type=int, default=20, help="how many findings of each kind to list (default: 20)")
    add_trust(parser)
    asked = parser.parse_args(arguments)
    require(asked.top >= 1, "--top is 1 or more.")

    model = load_placement(asked.run, asked.trust)
    findings = model.audit(asked.top)
    print_row("finding", "child", "parent", "score", "child_label", "parent_label", "alternative", "alternative_label")
    for finding, child, parent, score, alternative in findings:
        labels = model.label(child), model.label(parent)
        print_row(finding, child, parent, f"{score:.6g}", *labels, alternative, model.label(alternative))
