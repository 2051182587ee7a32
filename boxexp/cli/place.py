"""`boxexp place`. It prints a table, with tabs between the columns and no quoting."""

import logging
from pathlib import Path

from tqdm import tqdm

from boxexp.cli.commands import add_trust, command_parser
from boxexp.cli.printing import print_row
from boxexp.errors import require
from boxexp.io.table import tidy
from boxexp.io.text import read_text
from boxexp.tasks.placement.loading import load_placement

MAX_TERMS = 1_000_000

_HEADERS = [(name, definition) for name in ("name", "term") for definition in ("definition", "description")]


def _split(line: str, where: str) -> tuple[str, str]:
    name, definition, *more = (*map(_unquoted, line.rstrip().split("\t")), "")
    require(not any(more), f"{where}: expected a name and perhaps a definition, with one tab between them.")
    require(name, f"{where}: the name is empty.")
    return name, definition


def _unquoted(cell: str) -> str:
    """A spreadsheet puts a cell in quotes, and doubles those inside it."""
    cell = tidy(cell)
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return tidy(cell[1:-1].replace('""', '"')) if quoted else cell


def _read_terms(file: str) -> list[tuple[str, str]]:
    text = read_text(path := Path("/dev/stdin" if file == "-" else file))
    for warning in text.warnings:
        logging.getLogger(__name__).warning(warning.partition(" For another")[0])
    require(text.content.count("\n") <= MAX_TERMS, f"{path} has over {MAX_TERMS:,} lines, the limit. Split it.")
    terms = [_split(line, f"{path}, line {number}") for number, line in text.lines() if line.strip()]
    terms = terms[tuple(map(str.lower, terms[0])) in _HEADERS :]
    require(terms, f"{path} has a header and no terms.")
    return terms


def main(arguments: list[str]) -> None:
    parser = command_parser("place", 'RUN "rye bagel"', "RUN --terms new.tsv --top 1")
    add = parser.add_argument
    add("run", metavar="RUN", help="a run of experiment=wordnet_placement")
    add("text", metavar="TEXT", nargs="?", help="a name, with an optional tab and definition")
    add("--terms", metavar="FILE", help="a file with one such text on each line; - is standard input")
    add("--top", metavar="N", type=int, default=5, help="how many parents to list for each term (default: 5)")
    add_trust(parser)
    asked = parser.parse_intermixed_args(arguments)
    require((asked.text is None) != (asked.terms is None), "Give either a TEXT to place, or --terms FILE.")
    require(asked.top >= 1, "--top is 1 or more.")
    terms = [_split(asked.text, "TEXT")] if asked.terms is None else _read_terms(asked.terms)

    placed = load_placement(asked.run, asked.trust).place_all(terms, asked.top)
    print_row("term", "parent", "rank", "score", "path")
    shown = tqdm(placed, "Placing", len(terms), leave=False, unit=" terms", disable=len(terms) < 2000 or None)
    for (name, _), placements in zip(terms, shown, strict=True):
        for rank, (parent, probability, path) in enumerate(placements, 1):
            print_row(name, parent, str(rank), f"{probability:.4g}", " > ".join(path))
