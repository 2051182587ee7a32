"""`boxexp query`. It prints a table, with tabs between the columns and no quoting."""

import logging
import re
from pathlib import Path

import numpy as np

from boxexp.cli.commands import add_trust, command_parser
from boxexp.errors import UserError, require
from boxexp.io.text import read_text
from boxexp.runs.storage import load
from boxexp.tasks.graph.model import GraphModel, Match

log = logging.getLogger(__name__)

_HEADERS = (["child", "parent"], ["premise", "hypothesis"])


def _print(*cells: str) -> None:
    """A control character in a name would break the table or drive the terminal, so it is shown escaped."""
    print("\t".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], cell) for cell in cells))


def _read_pairs(path: Path) -> list[tuple[int, list[str]]]:
    text = read_text(path)
    for warning in text.warnings:
        log.warning(warning.partition(" For another")[0])
    rows = [(number, line.strip(" ").rstrip("\t ").split("\t")) for number, line in text.lines() if line.strip()]
    for number, cells in rows:
        require(len(cells) == 2, f"{path}, line {number}: expected two names or sentences, with one tab between them.")
    return rows[1:] if [cell.strip().lower() for cell in rows[0][1]] in _HEADERS else rows


def _score_names(model: GraphModel, path: Path, pairs: list[tuple[int, list[str]]]) -> np.ndarray:
    rows = []
    for number, names in pairs:
        try:
            rows.append([model.index.find(name) for name in names])
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from error
    return model.score_rows(*np.array(rows, np.int64).reshape(-1, 2).T)


def _answer_pairs(run: str, path: Path, trust: bool) -> None:
    pairs = _read_pairs(path)
    model = load(run, trust=trust)
    require(hasattr(model, "score"), f"{run}: {model.usage}")
    if isinstance(model, GraphModel):
        scores = _score_names(model, path, pairs)
    else:
        scores = np.asarray(model.score(*([cells[side] for _, cells in pairs] for side in (0, 1))))
    _print(*model.pair_columns, "score", "holds")
    for (_, cells), score in zip(pairs, scores.tolist(), strict=True):
        _print(*cells, repr(score), str(int(score >= model.threshold)))


def _print_matches(model: GraphModel, matches: list[Match]) -> None:
    _print("name", "score", *(["label"] if model.labels else []))
    for name, score in matches:
        _print(name, f"{score:.6g}", *([model.labels.get(name, "")] if model.labels else []))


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
    add_trust(parser)
    asked = parser.parse_args(arguments)
    require(asked.top is None or (asked.top >= 1 and not asked.pairs), "--top is 1 or more, and not for --pairs.")

    if asked.pairs is not None:
        return _answer_pairs(asked.run, Path("/dev/stdin" if asked.pairs == "-" else asked.pairs), asked.trust)
    model = GraphModel.load(asked.run, asked.trust)
    if asked.ancestors is not None:
        matches = model.ancestors(asked.ancestors)
    elif asked.descendants is not None:
        matches = model.descendants(asked.descendants)
    elif asked.both:
        matches = model.both(*asked.both)
    else:
        matches = model.nearest(asked.nearest, asked.top or 10)
    return _print_matches(model, matches[: asked.top])
