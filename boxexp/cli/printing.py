"""A command's table: on stdout with tabs between the columns and no quoting, or in a file for a spreadsheet."""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from boxexp.errors import require
from boxexp.io.writing import atomic
from boxexp.runs.files import require_replaceable
from boxexp.runs.folder import inputs_of
from boxexp.tables.rendering import as_csv

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", type=Path, help="write the table to this .csv, for a spreadsheet")


def check_out(out: Path | None, run: str, *inputs: str | None) -> None:
    """`inputs` are the files that the command reads, beside those of the run."""
    if out is not None:
        require(out.suffix.lower() == ".csv", f"--out writes CSV, so {out} must end in .csv.")
        given = [Path("/dev/stdin" if file == "-" else file) for file in inputs if file]
        require_replaceable(out, [*given, *inputs_of(Path(run))])


def _shown(cell: str | float) -> str | float:
    """A control character in a name would break the table or drive the terminal, so it is shown escaped."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], cell) if isinstance(cell, str) else cell


def print_row(*cells: str | float) -> None:
    print(*map(_shown, cells), sep="\t")


def print_table(rows: Iterable[Sequence[str | float]], out: Path | None) -> None:
    if out is None:
        for row in rows:
            print_row(*row)
        return
    with atomic(out) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        file.writelines(as_csv([[*map(_shown, row)]]) for row in rows)
