"""`boxexp evaluate`."""

import argparse
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.cli.arguments import add_reader_flags, add_trust, reader_options
from boxexp.cli.input_tables import read_pair_lines
from boxexp.embeddings.model import GraphModel
from boxexp.errors import require
from boxexp.hierarchy.readers import ReaderOptions, read_hierarchy
from boxexp.metrics import AUC, Predictions
from boxexp.metrics.classification import f1_of_counts
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.runs.files import CONFIG, DESCRIPTION, RESULT
from boxexp.runs.folder import read_config, read_finished
from boxexp.runs.storage import load, opened

EXAMPLES = ["RUN", "RUN --all --json", "RUN --truth newer.csv", "RUN --pairs labelled.tsv"]
log = logging.getLogger(__name__)

_NO_NAMES = "has no hierarchy of names to rank. Give labelled pairs with --pairs, or a hierarchy with --truth."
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
    predicted = model.holds(children, parents) if isinstance(model, GraphModel) else scores >= model.threshold
    f1 = float(f1_of_counts(predicted[holds].sum(), predicted[~holds].sum(), holds.sum()))
    counts = {"pairs": len(kept), "pairs_left_out": len(rows) - len(kept), "unknown_in_pairs": len(unknown)}
    return {"f1": f1, "auc": auc} | counts


def _reported(run: Path) -> dict[str, tuple[float, str]]:
    """The test figures of a finished run, with their units. If nothing was held out, those of training count too."""
    if not (run / RESULT).exists():
        return {}
    result = read_finished(run)
    parts = ("train/", "test/") if result.get("chosen_on", "").startswith("train/") else ("test/",)
    names = [name for name in result["metrics"] if name.startswith(parts) and name != "train/loss"]
    return {name.partition("/")[2]: (result["metrics"][name], MetricInfo.of(result, name).unit) for name in names}


def _on_truth(model: Any, args: argparse.Namespace) -> dict[str, Any]:
    require(isinstance(model, GraphModel), f"{args.run} {_NO_NAMES}")
    graph = read_hierarchy(args.truth, reader_options(args))

    from boxexp.embeddings.evaluation import against_hierarchy  # only ranks need torch

    measured, unknown = against_hierarchy(model, graph, args.all)
    _report_unknown(unknown, args.truth)
    return measured | {"unknown_in_truth": len(unknown)}


def _on_own_data(args: argparse.Namespace, has_record: bool) -> dict[str, Any]:
    """Empty if the record is all that there is to give."""
    run, may_recall = args.run, has_record and not args.all
    if may_recall and not (run / DESCRIPTION).exists():  # a graph search saves no model
        return {}
    with opened(run):
        fix = "Name the hierarchy with --truth."
        require((run / CONFIG).is_file(), f"It has no {CONFIG} to say what it was trained on. {fix}")
    config = read_config(run)

    if "task" not in config:  # it is of `embed`
        from boxexp.embeddings.evaluation import GroundTruth, measure
        from boxexp.embeddings.exact_run import embedded_hierarchy

        truth = GroundTruth.whole(embedded_hierarchy(run))
        return measure(GraphModel.load(run), truth, args.all, calibrated_here=True)

    from boxexp.training.reopening import evaluate_run, needs_trust

    if may_recall and needs_trust(config) and not args.trust:
        log.info("With --trust, your own task can measure its model again.")
        return {}
    measured = evaluate_run(run, args.all, args.trust)
    require(measured or may_recall, f"{run} {_NO_NAMES}")
    return measured


def _shown(value: float | None, unit: str) -> str:
    if value is None or isinstance(value, int):
        return "none" if value is None else f"{value:,}"
    return f"{value:.2%}" if unit == FRACTION else f"{value:.6g}"


def _measured(args: argparse.Namespace, reported: dict[str, float]) -> dict[str, Any]:
    """What cannot be measured again from the saved model, such as a metric of a user's own, is given as reported."""
    on_pairs = {}
    if args.pairs or args.truth:
        model = load(args.run, trust=args.trust)
        require(hasattr(model, "score"), f"{args.run}: {model.usage}")
        on_pairs = _on_pairs(model, args.pairs) if args.pairs else {}
        if not (args.truth or args.all):
            return on_pairs

    measured = _on_truth(model, args) if args.truth else _on_own_data(args, bool(reported))
    if not measured:
        log.info("These are the figures that the run recorded.")
    if measured.get("children", 0) < measured.get("nodes", 0):
        sample = f"a fixed sample of {measured['children']:,} children of {measured['nodes']:,}"
        log.info(f"These figures are from {sample}. --all scores every one.")
    return reported | measured | on_pairs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", type=Path, help="a run folder")
    add("--truth", metavar="FILE", help="a hierarchy to judge it against (default: the run's own data)")
    add("--pairs", metavar="FILE", help="a table of child, parent and label, with labels 1 and 0; gives f1 and auc")
    add("--all", action="store_true", help="score every node, and not a fixed sample")
    add("--json", action="store_true", help="print one JSON object, with fractions from 0 to 1")
    add_trust(parser)
    add_reader_flags(parser)


def main(args: argparse.Namespace) -> None:
    require(
        args.truth or reader_options(args) == ReaderOptions(),
        "The flags that say how to read a file are for --truth.",
    )

    reported = {} if args.truth else _reported(args.run)
    measured = _measured(args, {name: value for name, (value, _) in reported.items()})
    units = {name: unit for name, (_, unit) in reported.items()} | _UNITS
    width = max(22, *(len(name) + 2 for name in measured))
    lines = (f"{name:<{width}}{_shown(value, units.get(name, FRACTION))}" for name, value in measured.items())
    print(json.dumps(measured, indent=2) if args.json else "\n".join(lines))
