"""Copies the tables of a finished reproduction into the manual, so that none of their figures is typed by hand.

python -m scripts.write_results_page outputs/reproduce/laptop

Each table goes between `<!-- NAME -->` and `<!-- end -->`, without its links, since the runs are not in the manual. Its
further metrics, budget and commit stay in its CSV file, and the page describes the data once for all its tables.
"""

import re
import shutil
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
_SAID_ELSEWHERE = (
    r"^- Data: .*\n",
    r"^- Runs: They had the laptop budget\..*\n",
    r"\n\| +\| Further metrics \|.*\n(\|.*\n)*",
    r"^\*\*Not a reproduction\.\*\* (?!.*(failed|fell short)).*\n\n",  # it only counts the claims below
    r" A difference from the published figure is given only where the two are comparable\.",
)


def shortened(table: str) -> str:
    """Without what the manual says elsewhere, or the notes that the verdict has already given."""
    for pattern in _SAID_ELSEWHERE:
        table = re.sub(pattern, "", table, flags=re.MULTILINE)
    verdict = table.partition("\n")[0]
    return "".join(line for line in table.splitlines(True) if not (line[:2] == "- " and line[2:-1] in verdict))


def main(out: Path) -> None:
    def filled(match: re.Match) -> str:
        if not (out / f"{(name := match[1])}.md").exists():  # that table was not asked for
            return match[0]
        table = shortened((out / f"{name}.md").read_text("utf-8").partition("\n\n")[2])
        table = re.sub(r"(?<!\\)\[((?:\\.|[^\]\\])*)\]\(runs/[^)]*\)", r"\1", table)
        for suffix in (".csv", ".tex", ".png"):
            if (out / f"{name}{suffix}").exists():
                shutil.copyfile(out / f"{name}{suffix}", DOCS / "tables" / f"{name}{suffix}")
        table = table.replace(f"]({name}.png)", f"](tables/{name}.png)")
        files = f"As [CSV](tables/{name}.csv) and [LaTeX](tables/{name}.tex)."
        return f"<!-- {name} -->\n\n{table}\n{files}\n\n<!-- end -->"

    (DOCS / "tables").mkdir(exist_ok=True)
    for page in DOCS.glob("*.md"):
        text = re.sub(r"<!-- ([\w-]+) -->.*?<!-- end -->", filled, page.read_text("utf-8"), flags=re.DOTALL)
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
