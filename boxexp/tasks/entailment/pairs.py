"""One file of labelled pairs: JSON lines, delimited text, Parquet or a workbook."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from boxexp.errors import UserError, require
from boxexp.io.delimited import read_delimited
from boxexp.io.table import Row, Table, as_text
from boxexp.io.table_files import binary_table, log_warnings
from boxexp.io.text import Text, decode, unpacked

_COLUMNS = ("premise", "sentence1"), ("hypothesis", "sentence2"), ("gold_label", "label")
_ENTAILS = dict.fromkeys(["entailment", "entails", "yes", "true"], True) | dict.fromkeys(
    ["neutral", "contradiction", "not_entailment", "not_entails", "no", "false"], False
)
_NUMBERS = ("0", "1", "2")  # Hugging Face's entailment, neutral and contradiction
_NO_LABEL = ("-", "-1")


@dataclass(frozen=True)
class SentencePairs:
    premises: list[str]
    hypotheses: list[str]
    entails: NDArray[np.bool_]
    dropped: int = 0  # rows on whose label the annotators did not agree

    def __len__(self) -> int:
        return len(self.premises)

    def take(self, rows: Iterable[int]) -> "SentencePairs":
        rows = list(rows)
        return SentencePairs([self.premises[i] for i in rows], [self.hypotheses[i] for i in rows], self.entails[rows])


def _columns(where: str, names: list[str]) -> list[int] | None:
    """Where premise, hypothesis and label are, if these names are a header."""
    names = [name.strip().lower() for name in names]
    places = [next((names.index(name) for name in choices if name in names), None) for choices in _COLUMNS]
    if None in places[:2]:
        return None
    require(
        places[2] is not None, f"{where} has no column 'label' or 'gold_label', so it cannot train or test a model."
    )
    return [place for place in places if place is not None]


def _json_rows(text: Text) -> Iterator[Row]:
    for number, line in text.lines():
        if not line.strip():
            continue
        where = f"{text.path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{where}: this is not one whole JSON object.") from error
        places = _columns(where, list(record)) if isinstance(record, dict) else None
        if places is None:
            raise UserError(f"{where}: expected the keys premise, hypothesis and label.")
        cells = [list(record.values())[place] for place in places]
        require(all(isinstance(cell, str) for cell in cells[:2]), f"{where}: premise and hypothesis must be text.")
        yield Row(number, [as_text(cell) for cell in cells])


def _has_header(table: Table) -> bool:
    return any(cell.lower() in _COLUMNS[0] for row in islice(table.rows(), 10) for cell in row.cells)


def _table_rows(table: Table) -> Iterator[Row]:
    log_warnings(table)
    rows = table.rows()
    for header in islice(rows, 10):  # a title may stand above it
        if places := _columns(str(table.path), header.cells):
            break
    else:
        raise UserError(f"{table.path} needs a header that names the columns premise, hypothesis and label.")
    table.refuse_faults(places, header.line + 1)
    for line, cells in rows:
        require(
            max(places) < len(cells) and not any(cells[len(header.cells) :]),
            f"{table.path}, line {line}: there are {len(cells)} cells under {len(header.cells)} columns. "
            "A sentence that holds the separator needs quotes around it.",
        )
        if cells != header.cells:  # as where files were joined
            yield Row(line, [cells[place] for place in places])


def _rows(path: Path, data: bytes, encoding: str | None) -> Iterator[Row]:
    if table := binary_table(path, data, _has_header):
        return _table_rows(table)
    text = decode(path, data, encoding)
    start = text.content[:1000].lstrip()
    if start.startswith("{"):
        return _json_rows(text)
    official = "\tsentence1_parse\t" in start.partition("\n")[0]  # these files never quote
    return _table_rows(read_delimited(text, "\t" if official else "\t;|,", quotes=not official))


def read_pairs(path: Path, data: bytes, entails: int | None = None, encoding: str | None = None) -> SentencePairs:
    """`entails` is the number that stands for entailment, where labels are numbers."""
    premises, hypotheses, labels, numbers, dropped = [], [], [], set(), 0
    for line, (premise, hypothesis, label) in _rows(path, unpacked(path, data), encoding):
        if label in _NO_LABEL:
            dropped += 1
            continue
        word = label.lower().replace("-", "_").replace(" ", "_").removesuffix(".0")
        if word not in _ENTAILS and word not in _NUMBERS:
            raise UserError(
                f"{path}, line {line}: {label!r} is not a label. Use one of {', '.join(_ENTAILS)}, 0, 1, 2 or -."
            )
        numbers |= {word} & set(_NUMBERS)
        premises.append(premise)
        hypotheses.append(hypothesis)
        labels.append(_ENTAILS.get(word, word == str(entails or 0)))
    require(labels, f"{path} has no labelled pair, so it cannot train or test a model.")
    require(
        not numbers or "2" in numbers or entails is not None,
        f"{path} has the labels 0 and 1. Say which means entailment: data.entails=0 or data.entails=1.",
    )
    return SentencePairs(premises, hypotheses, np.array(labels), dropped)
