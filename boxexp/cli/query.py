"""`boxexp query`. It prints a table, with tabs between the columns and no quoting."""

import argparse
import logging
import re
from pathlib import Path

import numpy as np

from boxexp.cli.arguments import add_trust
from boxexp.cli.input_tables import read_pair_lines
from boxexp.cli.printing import print_row
from boxexp.embeddings.model import GraphModel, Match
from boxexp.embeddings.provenance import inexact_warning, prediction_notice
from boxexp.errors import UserError, require
from boxexp.runs.storage import load

EXAMPLES = ["RUN --pairs pairs.tsv", "RUN --parents dog.n.01", "RUN --common basil apple", "RUN --both herb fruit"]
log = logging.getLogger(__name__)

# Each flag is a method of the model, which takes that many names and a threshold.
_LISTS = {
    "parents": (1, "the nodes directly above it"),
    "children": (1, "the nodes directly below it"),
    "siblings": (1, "the other children of its parents"),
    "common": (2, "their lowest common ancestors"),
    "ancestors": (1, "every node that it lies in"),
    "descendants": (1, "every node that lies in it"),
    "both": (2, "every node that lies in both"),
}


def _require_known(model: GraphModel, path: Path, pairs: list[tuple[int, list[str]]]) -> None:
    for number, names in pairs:
        try:
            model.index.find_all(names)
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from error


def _warn_if_inexact(model: GraphModel, run: str) -> None:
    if warning := inexact_warning(model, Path(run)):
        log.warning(warning)


def _answer_pairs(run: str, file: str, threshold: float | None, trust: bool) -> None:
    path, pairs = read_pair_lines(file)
    model = load(run, trust=trust)
    require(hasattr(model, "score"), f"{run}: {model.usage}")
    children, parents = ([cells[side] for _, cells in pairs] for side in (0, 1))
    if isinstance(model, GraphModel):
        _warn_if_inexact(model, run)
        _require_known(model, path, pairs)
        scores, holds = model.score(children, parents), model.holds(children, parents, threshold)
        if not (model.is_exact or model.calibration):
            log.info(prediction_notice(model, threshold))
    else:
        if pairs and pairs[0][0] == 1:  # any text can be scored, so an unknown header is no error
            log.info(f"{path}, line 1 is read as data. If it is a header, title its columns premise and hypothesis.")
        scores = np.asarray(model.score(children, parents))
        holds = scores >= (model.threshold if threshold is None else threshold)
    print_row(*model.pair_columns, "score", "holds")
    for (_, cells), score, is_held in zip(pairs, scores.tolist(), holds.tolist(), strict=True):
        print_row(*cells, repr(score), str(int(is_held)))


def _print_matches(model: GraphModel, matches: list[Match]) -> None:
    print_row("name", "score", *(["label"] if model.labels else []))
    for name, score in matches:
        print_row(name, f"{score:z.6g}", *([model.labels.get(name, "")] if model.labels else []))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder")
    ask = parser.add_mutually_exclusive_group(required=True).add_argument
    ask(
        "--pairs",
        metavar="FILE",
        help="score a table of child and parent, or of premise and hypothesis; - is standard input",
    )
    for question, (names, meaning) in _LISTS.items():
        ask(f"--{question}", metavar="NAME", nargs=names, help=meaning)
    ask("--nearest", metavar="NAME", help="the closest nodes of a learned model")
    parser.add_argument("--top", metavar="N", type=int, help="list only the best N (default: all, or the 10 nearest)")
    parser.add_argument(
        "--threshold", metavar="T", type=float, help="the lowest score at which a pair holds or a node is listed"
    )
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # or -1e-3 would be taken for a flag
    add_trust(parser)


def main(args: argparse.Namespace) -> None:
    require(
        args.top is None or (args.top >= 1 and not args.pairs),
        "--top must be at least 1, and does not apply to --pairs.",
    )
    usable = args.threshold is None or (args.nearest is None and not np.isnan(args.threshold))
    require(usable, "--threshold must be a number, and does not apply to --nearest.")

    if args.pairs is not None:
        return _answer_pairs(args.run, args.pairs, args.threshold, args.trust)
    model = GraphModel.load(args.run, args.trust)
    _warn_if_inexact(model, args.run)
    if args.nearest is not None:
        return _print_matches(model, model.nearest(args.nearest, args.top or 10))
    question = next(question for question in _LISTS if getattr(args, question))
    matches = getattr(model, question)(*getattr(args, question), args.threshold)
    if not model.is_exact:
        log.info(prediction_notice(model, args.threshold, direct=question not in ("ancestors", "descendants", "both")))
    return _print_matches(model, matches[: args.top])
