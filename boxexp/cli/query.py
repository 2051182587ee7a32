"""`boxexp query`. It prints a table, with tabs between the columns and no quoting."""

import logging
import re
from pathlib import Path

import numpy as np

from boxexp.cli.commands import add_trust, command_parser
from boxexp.cli.pair_lines import read_pair_lines
from boxexp.errors import UserError, require
from boxexp.runs.folder import RESULT, read_result
from boxexp.runs.storage import load
from boxexp.tasks.graph.model import GraphModel, Match

log = logging.getLogger(__name__)


def _print(*cells: str) -> None:
    """A control character in a name would break the table or drive the terminal, so it is shown escaped."""
    print("\t".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], cell) for cell in cells))


def _score_names(model: GraphModel, path: Path, pairs: list[tuple[int, list[str]]]) -> np.ndarray:
    rows = []
    for number, names in pairs:
        try:
            rows.append([model.index.find(name) for name in names])
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from error
    return model.score_rows(*np.array(rows, np.int64).reshape(-1, 2).T)


def _warn_if_inexact(model: GraphModel, run: str) -> None:
    wrong = model.wrong_pairs
    if wrong is None and model.is_exact and Path(run, RESULT).exists():  # release 0.1 recorded it only there
        wrong = read_result(Path(run)).get("wrong_pairs")
    if wrong:
        log.warning(f"These boxes are not exact: {wrong:,} pairs are wrong, so some answers are too.")


def _answer_pairs(run: str, file: str, threshold: float | None, trust: bool) -> None:
    path, pairs = read_pair_lines(file)
    model = load(run, trust=trust)
    require(hasattr(model, "score"), f"{run}: {model.usage}")
    if isinstance(model, GraphModel):
        _warn_if_inexact(model, run)
        scores = _score_names(model, path, pairs)
    else:
        scores = np.asarray(model.score(*([cells[side] for _, cells in pairs] for side in (0, 1))))
    _print(*model.pair_columns, "score", "holds")
    for (_, cells), score in zip(pairs, scores.tolist(), strict=True):
        _print(*cells, repr(score), str(int(score >= (model.threshold if threshold is None else threshold))))


def _print_matches(model: GraphModel, matches: list[Match]) -> None:
    _print("name", "score", *(["label"] if model.labels else []))
    for name, score in matches:
        _print(name, f"{score:.6g}", *([model.labels.get(name, "")] if model.labels else []))


def _reliability(model: GraphModel, threshold: float | None) -> str:
    if threshold is not None:
        return "Their precision at your own threshold has not been measured."
    if not model.lists:
        return "This run has no threshold for lists, so most of them may be wrong. `boxexp evaluate` measures that."
    return f"Its lists have a precision of {model.lists.precision:.0%}, and a recall of {model.lists.recall:.0%}."


def main(arguments: list[str]) -> None:
    parser = command_parser("query", "RUN --pairs pairs.tsv", "RUN --ancestors dog.n.01", "RUN --both herb fruit")
    parser.add_argument("run", metavar="RUN", help="a run folder")
    ask = parser.add_mutually_exclusive_group(required=True).add_argument
    ask(
        "--pairs",
        metavar="FILE",
        help="score lines of child<TAB>parent, or premise<TAB>hypothesis; - is standard input",
    )
    ask("--ancestors", metavar="NAME", help="what it lies in")
    ask("--descendants", metavar="NAME", help="what lies in it")
    ask("--both", metavar="NAME", nargs=2, help="what lies in both")
    ask("--nearest", metavar="NAME", help="what lies closest")
    parser.add_argument("--top", metavar="N", type=int, help="list only the best N (default: all, or the 10 nearest)")
    parser.add_argument("--threshold", metavar="T", type=float, help="the least score that holds or is listed")
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # or -1e-3 would be taken for a flag
    add_trust(parser)
    asked = parser.parse_args(arguments)
    require(asked.top is None or (asked.top >= 1 and not asked.pairs), "--top is 1 or more, and not for --pairs.")
    usable = asked.threshold is None or (asked.nearest is None and not np.isnan(asked.threshold))
    require(usable, "--threshold is a number, and not for --nearest.")

    if asked.pairs is not None:
        return _answer_pairs(asked.run, asked.pairs, asked.threshold, asked.trust)
    model = GraphModel.load(asked.run, asked.trust)
    _warn_if_inexact(model, asked.run)
    if asked.ancestors is not None:
        matches = model.ancestors(asked.ancestors, asked.threshold)
    elif asked.descendants is not None:
        matches = model.descendants(asked.descendants, asked.threshold)
    elif asked.both:
        matches = model.both(asked.both[0], asked.both[1], asked.threshold)
    else:
        matches = model.nearest(asked.nearest, asked.top or 10)
    if asked.nearest is None and not model.is_exact:
        log.info(f"These are a learned model's predictions. {_reliability(model, asked.threshold)}")
    return _print_matches(model, matches[: asked.top])
