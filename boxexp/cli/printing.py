"""What commands print: a finished run, and a table, which has tabs between its columns and no quoting."""

import argparse
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from boxexp.errors import optional, require
from boxexp.io.sheets import workbook
from boxexp.io.writing import atomic, keeping_former, write_bytes
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.runs.files import require_replaceable
from boxexp.runs.folder import Result, inputs_of
from boxexp.tables.published import published_beside
from boxexp.tables.rendering import as_csv

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="write the table to this .csv or .xlsx, for a spreadsheet"
    )


def check_out(out: Path | None, run: str, *inputs: str | None) -> None:
    """`inputs` are the files that the command reads, beside those of the run."""
    if out is not None:
        require(out.suffix.lower() in (".csv", ".xlsx"), f"--out writes a table, so {out} must end in .csv or .xlsx.")
        if out.suffix.lower() == ".xlsx":
            optional("openpyxl", "formats")
        given = [Path("/dev/stdin" if file == "-" else file) for file in inputs if file]
        require_replaceable(out, [*given, *inputs_of(Path(run))])


def _shown(cell: str | float, kept: str = "") -> str | float:
    """A control character in a name would break the table or drive the terminal, so it is shown escaped."""
    if not isinstance(cell, str):
        return cell
    return _CONTROL.sub(lambda match: match[0] if match[0] in kept else repr(match[0])[1:-1], cell)


def print_row(*cells: str | float) -> None:
    print(*map(_shown, cells), sep="\t")


def print_table(
    rows: Iterable[Sequence[str | float]], out: Path | None, choices: Mapping[str, Sequence[str]] = {}
) -> None:
    """In a workbook, a column whose title is in `choices` offers those in a list."""
    if out is None:
        for row in rows:
            print_row(*row)
        return
    rows = ([_shown(cell, kept="\t\n") for cell in row] for row in rows)
    with keeping_former(out):
        if out.suffix.lower() == ".xlsx":
            write_bytes(out, workbook(rows, choices))
            return
        with atomic(out) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs a BOM
            file.writelines(as_csv([row]) for row in rows)


def _label(name: str, scale: MetricInfo) -> str:
    unit = "" if scale.unit == FRACTION else f"in {scale.unit or 'plain numbers'}"
    return f"{name} ({notes})" if (notes := ", ".join(filter(None, [unit, scale.note]))) else name


def _print_training(result: Result, folder: Path) -> None:
    config, figure = result["config"], published_beside(result)
    dim = result.get("dim", config["dim"])  # a task records it where the config cannot know it
    print(f"\n{result['experiment']} at dim {dim}, seed {config['seed']}, {result['protocol']} protocol")
    for line in result.get("summary", filter(None, [result["data"].get("caveat")])):
        print(line)
    for warning in result["warnings"]:
        print(f"Warning: {warning}")

    scales = {name: MetricInfo.of(result, name) for name in result["metrics"] if name != "train/loss"}
    labels = {name: _label(name, scale) for name, scale in scales.items()}
    width = max([32, *(len(label) + 1 for label in labels.values())])
    title = "percent" if all(scale.unit == FRACTION for scale in scales.values()) else "percent, unless marked"
    print(f"\n  {title:<{width}}measured{'  published' if figure else ''}")
    for name, scale in scales.items():
        value = format(scale.shown(result["metrics"][name]), "8.1f" if scale.unit == FRACTION else "8.4g")
        beside = f"{figure:11g}" if figure and name == config["published"]["metric"] else ""
        print(f"  {labels[name]:<{width}}{value}{beside}")

    print(f"\nPublished: {config['published']['source']}." if figure else "")
    if "best_epoch" in result:
        epochs = f"epoch {result['best_epoch']} of {result.get('epochs', config['trainer']['max_epochs'])}"
        trained = f"Trained in {result['seconds']['train']:.1f} s on the {result['engine']} engine"
        print(f"{trained}; kept {epochs}, chosen on {result.get('chosen_on')}.")
    print(f"Run folder: {folder}")


def _print_embedding(result: Result, folder: Path) -> None:
    nodes, wrong, metrics = result["data"]["nodes"], result["wrong_pairs"], result["metrics"]
    verdict = "Not exact" if wrong else "Exact"
    print(f"{verdict} at dim {result['config']['dim']}: {wrong:,} wrong of {nodes * (nodes - 1):,} ordered pairs.")
    print(f"Precision {metrics['test/all_pairs_precision']:.8g}, recall {metrics['test/all_pairs_recall']:.8g}.")
    print(f"{nodes:,} nodes in {result['seconds']['train']:.1f} s. The boxes are built, not learned.")
    print(f"Run folder: {folder}")


def print_result(result: Result, folder: Path) -> None:
    (_print_embedding if "wrong_pairs" in result else _print_training)(result, folder)
