"""The tables that commands read: of pairs for `query` and `evaluate`, of terms for `place`, and reviews."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from boxexp.errors import UserError, require
from boxexp.hierarchy.writers.review import DEFINITION_TITLES, Accepted
from boxexp.io.messages import no_messages
from boxexp.io.table import clean_text
from boxexp.io.table_files import Columns, Listing, plain_title

_CHILD = ("child", "childid", "hyponym", "narrower", "premise", "sentence1")
_PARENT = ("parent", "parentid", "hypernym", "broader", "hypothesis", "sentence2")
_PAIRS = Columns([_CHILD, _PARENT], 2, "two names or sentences")
_LABELLED = Columns([_CHILD, _PARENT, ("label", "goldlabel")], 3, "two names or sentences and a label")
_LABELS = {"true": "1", "false": "0", "1.0": "1", "0.0": "0"}  # as a spreadsheet or pandas saves them


def read_pair_lines(file: str, labelled: bool = False) -> tuple[Path, list[tuple[int, list[str]]]]:
    """The path, and the line and cells of each row after any header. - is standard input."""
    path, rows = (_LABELLED if labelled else _PAIRS).read(file)
    return path, [
        (line, [*cells[:2], *(_LABELS.get(cell.lower(), cell) for cell in cells[2:])]) for line, cells in rows
    ]


MAX_LINES = 1_000_000

_NAME = ("name", "term", "label", "title", "names", "terms", "newterm", "newterms", "preferredlabel", "preflabel")
_TERMS = Columns([_NAME, DEFINITION_TITLES], 1, "a name and perhaps a definition", entries="names")


def parse_term(text: str, where: str) -> tuple[str, str]:
    name, definition, *more = (*map(clean_text, text.split("\t")), "")
    require(not any(more), f"{where}: expected a name and perhaps a definition, with one tab between them.")
    require(name, f"{where}: the name is empty.")
    return name, definition


def read_terms(file: str, column: str | None = None, label: object = None) -> Listing:
    """A row starts with a name and a definition. - is standard input. No line is a comment.

    `label` is the run's `data.label`, which may head the names here too.
    """
    names = (*_NAME, plain_title(label)) if isinstance(label, str) and label[:1].isalpha() else _NAME
    path, _, rows = listing = replace(_TERMS, titles=[names, DEFINITION_TITLES], column=column).read_all(file)
    require(rows, f"{path} has a header and no terms.")
    require(len(rows) <= MAX_LINES, f"{path} has over {MAX_LINES:,} lines of terms, the limit. Split it.")
    for line, cells in rows:
        require(cells[0], f"{path}, line {line}: the name is empty.")
    return listing


def copied_titles(titles: Sequence[str], output: Sequence[str]) -> list[str]:
    """For the user's columns beside those of an `output`, with input_ before any title that is taken."""
    taken, copies = set(map(plain_title, output)), []
    for number, title in enumerate(titles, 1):
        title = title or f"column_{number}"
        while (plain_title(title) or title) in taken:
            title = f"input_{title}"
        taken.add(plain_title(title) or title)
        copies.append(title)
    return copies


DECISIONS = ("accept", "reject")

_REVIEW = Columns(
    [
        *(("term",), ("parent",), ("decision",), DEFINITION_TITLES, ("path",)),
        *(("status",), ("duplicateof",), ("checksum",), ("rank",), ("score",)),
    ],
    3,
    "a term, a parent and a decision",
    may_be_sorted=True,
)


def has_decisions(path: Path) -> bool:
    """Whether this is a review that somebody has worked on."""
    with suppress(UserError), no_messages():
        _, titles, rows = _REVIEW.read_all(str(path))
        return any(titles) and any(cells[2] for _, cells in rows)
    return False


def read_review(file: str) -> list[Accepted]:
    """The rows that are accepted. A row with no decision is one that nobody has judged."""
    path, titles, rows = _REVIEW.read_all(file)
    require(any(titles), f"{path} needs a header with term, parent and decision, as `boxexp place --out` writes it.")
    is_text, accepted = path.suffix.lower() != ".xlsx", []
    for line, cells in rows:
        if is_text:  # the apostrophe kept a spreadsheet from running the cell
            cells = [re.sub(r"^'(?=\s*[=+@-])", "", cell) for cell in cells]
        term, parent, decision, definition, candidate, status, twin, checksum = cells[:8]
        where = f"{path}, line {line}"
        fix = f"Write {' or '.join(DECISIONS)}, or leave it empty."
        require(decision.lower() in ("", *DECISIONS), f"{where}: {decision[:80]!r} is no decision. {fix}")
        if decision.lower() == "accept":
            require(term, f"{where}: the term is empty.")
            others = [(titles[3], definition), *[*zip(titles, cells, strict=True)][len(_REVIEW.titles) :]]
            copied = {title.removeprefix("input_"): cell for title, cell in others if title}
            twin = twin if status.lower() == "duplicate" else ""
            digests = checksum.split("_") if checksum.count("_") == 2 else []
            term = " ".join(term.split())
            accepted.append(Accepted(where, term, definition, parent, candidate, copied, twin, digests))
    return accepted
