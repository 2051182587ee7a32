"""`boxexp evaluate`."""

import argparse
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.cli.commands import add_trust, command_parser
from boxexp.cli.pair_lines import read_pair_lines
from boxexp.cli.reader_flags import add_reader_flags, reader_options
from boxexp.errors import UserError, require
from boxexp.hierarchy.readers import ReaderOptions, read_hierarchy
from boxexp.metrics import AUC, Predictions
from boxexp.metrics.classification import f1_of_counts
from boxexp.metrics.metric import FRACTION, Scale
from boxexp.runs.files import DESCRIPTION, RESULT
from boxexp.runs.folder import read_finished, read_result
from boxexp.runs.storage import load, opened
from boxexp.tasks.graph.model import GraphModel

log = logging.getLogger(__name__)

_UNITS = {"mean_rank": "ranks", "ancestors_threshold": ""}  # of the figures that are not fractions


def _report_unknown(names: list[str], where: object) -> None:
    if names:
        shown = ", ".join(map(repr, names[:10])) + (f" and {len(names) - 10:,} more" if names[10:] else "")
        log.warning(f"The model does not know {len(names):,} of the names in {where}, so they are left out: {shown}.")


def _on_pairs(model: Any, file: str) -> dict[str, Any]:
    path, rows = read_pair_lines(file, labelled=True)
    for number, (*_, label) in rows:
        require(label.strip() in ("0", "1"), f"{path}, line {number}: a label is 1 or 0, not {label!r}.")
    names = dict.fromkeys(name for _, cells in rows for name in cells[:2]) if isinstance(model, GraphModel) else {}
    unknown = dict.fromkeys(name for name in names if name not in model)
    _report_unknown([*unknown], path)
    kept = [cells for _, cells in rows if cells[0] not in unknown and cells[1] not in unknown]
    holds = np.array([cells[2].strip() == "1" for cells in kept], bool)
    require(
        holds.any() and not holds.all(),
        f"{path} needs a pair labelled 1 and a pair labelled 0 that the model can score.",
    )
    children, parents = ([cells[side] for cells in kept] for side in (0, 1))
    scores = np.asarray(model.score(children, parents))
    auc = AUC()(Predictions(scores[holds], scores[~holds], model.threshold))
    said = model.holds(children, parents) if isinstance(model, GraphModel) else scores >= model.threshold
    f1 = float(f1_of_counts(said[holds].sum(), said[~holds].sum(), holds.sum()))
    counts = {"pairs": len(kept), "pairs_left_out": len(rows) - len(kept), "unknown_in_pairs": len(unknown)}
    return {"f1": f1, "auc": auc} | counts


def _reported(run: Path) -> dict[str, tuple[float, str]]:
    """The test figures of a finished run, with their units. If nothing was held out, those of training count too."""
    if not (run / RESULT).exists():
        return {}
    result = read_finished(run)
    parts = ("train/", "test/") if result.get("chosen_on", "").startswith("train/") else ("test/",)
    names = [name for name in result["metrics"] if name.startswith(parts) and name != "train/loss"]
    return {name.partition("/")[2]: (result["metrics"][name], Scale.of(result, name).unit) for name in names}


def _on_hierarchy(model: Any, asked: argparse.Namespace) -> dict[str, Any]:
    if not isinstance(model, GraphModel):
        raise UserError(f"{asked.run} has no fixed set of names to rank. Give labelled pairs with --pairs.")
    graph = read_hierarchy(asked.truth, reader_options(asked)) if asked.truth else None
    from boxexp.tasks.graph.evaluation import against_hierarchy, against_own_data  # only ranks need torch

    if graph is None:
        measured = against_own_data(model, asked.run, asked.all, asked.trust)
    else:
        measured, unknown = against_hierarchy(model, graph, asked.all)
        measured["unknown_in_truth"] = len(unknown)
        _report_unknown(unknown, asked.truth)
    if measured.get("children", 0) < measured.get("nodes", 0):
        sample = f"a fixed sample of {measured['children']:,} children of {measured['nodes']:,}"
        log.info(f"These figures are from {sample}. --all scores every one.")
    return measured


def _shown(value: float | None, unit: str) -> str:
    if value is None or isinstance(value, int):
        return "none" if value is None else f"{value:,}"
    return f"{value:.2%}" if unit == FRACTION else f"{value:.6g}"


def _is_of_a_graph(run: Path) -> bool:
    """Whether it has both a model of names and a hierarchy to read again."""
    if not (run / DESCRIPTION).exists():  # a graph search saves none
        return False
    with opened(run) as description:
        has_names = "names" in description
    return has_names and "nodes" in read_result(run)["data"]


def _measured(asked: argparse.Namespace, reported: dict[str, float]) -> dict[str, Any]:
    """What cannot be measured again from the saved model, such as a metric of a user's own, is given as reported."""
    if reported and not (asked.truth or asked.pairs or asked.all or _is_of_a_graph(asked.run)):
        log.info("These are the figures that the run recorded.")
        return reported
    model = load(asked.run, trust=asked.trust)
    require(hasattr(model, "score"), f"{asked.run}: {model.usage}")
    on_pairs = _on_pairs(model, asked.pairs) if asked.pairs else {}
    if asked.pairs and not (asked.truth or asked.all):
        return on_pairs
    return reported | _on_hierarchy(model, asked) | on_pairs


def main(arguments: list[str]) -> None:
    parser = command_parser("evaluate", "RUN", "RUN --all --json", "RUN --truth newer.csv", "RUN --pairs labelled.tsv")
    add = parser.add_argument
    add("run", metavar="RUN", type=Path, help="a run folder")
    add("--truth", metavar="FILE", help="a hierarchy to judge it against (default: the run's own data)")
    add("--pairs", metavar="FILE", help="a table of child, parent and label, with labels 1 and 0; gives f1 and auc")
    add("--all", action="store_true", help="score every node, and not a fixed sample")
    add("--json", action="store_true", help="print one JSON object, with fractions from 0 to 1")
    add_trust(parser)
    add_reader_flags(parser)
    asked = parser.parse_args(arguments)
    require(
        asked.truth or reader_options(asked) == ReaderOptions(),
        "The flags that say how to read a file are for --truth.",
    )

    reported = {} if asked.truth else _reported(asked.run)
    measured = _measured(asked, {name: value for name, (value, _) in reported.items()})
    units = {name: unit for name, (_, unit) in reported.items()} | _UNITS
    width = max(22, *(len(name) + 2 for name in measured))
    lines = (f"{name:<{width}}{_shown(value, units.get(name, FRACTION))}" for name, value in measured.items())
    print(json.dumps(measured, indent=2) if asked.json else "\n".join(lines))
