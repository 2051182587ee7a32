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
from boxexp.metrics import AUC, F1, Predictions
from boxexp.runs.storage import load
from boxexp.tasks.graph.model import GraphModel

log = logging.getLogger(__name__)

_NOT_FRACTIONS = ("mean_rank", "ancestors_threshold")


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
    scores = np.asarray(model.score(*([cells[side] for cells in kept] for side in (0, 1))))
    require(not np.isnan(scores).any(), "The model scores some pairs as NaN.")
    predictions = Predictions(scores[holds], scores[~holds], model.threshold)
    counts = {"pairs": len(kept), "pairs_left_out": len(rows) - len(kept), "unknown_in_pairs": len(unknown)}
    return {"f1": F1()(predictions), "auc": AUC()(predictions)} | counts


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
    if measured["children"] < measured["nodes"]:
        sample = f"a fixed sample of {measured['children']:,} children of {measured['nodes']:,}"
        log.info(f"These figures are from {sample}. --all scores every one.")
    return measured


def _shown(name: str, value: float | None) -> str:
    if value is None or isinstance(value, int):
        return "none" if value is None else f"{value:,}"
    return f"{value:.6g}" if name in _NOT_FRACTIONS else f"{value:.2%}"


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

    model = load(asked.run, trust=asked.trust)
    require(hasattr(model, "score"), f"{asked.run}: {model.usage}")
    measured = _on_pairs(model, asked.pairs) if asked.pairs else {}
    if asked.truth or asked.all or not asked.pairs:
        measured = _on_hierarchy(model, asked) | measured
    print(
        json.dumps(measured, indent=2)
        if asked.json
        else "\n".join(f"{key:<22}{_shown(key, value)}" for key, value in measured.items())
    )
