"""Training, validation and test pairs. No premise of a held-out pair is trained on."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from boxexp.errors import require
from boxexp.io.download import fetch
from boxexp.tasks.entailment.pair_files import find_parts
from boxexp.tasks.entailment.pairs import SentencePairs, read_pairs

log = logging.getLogger(__name__)

MNLI_URL = "https://cims.nyu.edu/~sbowman/multinli/multinli_1.0.zip"
MNLI_CHECKSUM = "md5:0f70aaf66293b3c088a864891db51353"
FEWEST_PREMISES = 20


@dataclass(frozen=True)
class SentenceSplit:
    """If there are too few premises to hold any out, `valid` is `train`."""

    train: SentencePairs
    valid: SentencePairs
    tests: dict[str, SentencePairs]  # "test", and "mismatched" if it is there
    available: int  # labelled pairs in the training file
    dropped: int

    @cached_property
    def summary(self) -> dict[str, Any]:
        parts = {"train": self.train} | ({} if self.valid is self.train else {"val": self.valid}) | self.tests
        counts = {name: len(pairs) for name, pairs in parts.items()}
        return counts | {
            "available": self.available,
            "dropped": self.dropped,
            "fingerprint": fingerprint(parts.values()),
        }


def fingerprint(parts: Iterable[SentencePairs]) -> str:
    digest = hashlib.sha256()
    for pairs in parts:
        digest.update("\0".join(pairs.premises + pairs.hypotheses).encode(errors="surrogatepass"))
        digest.update(pairs.entails.tobytes())
    return digest.hexdigest()[:16]


def fetch_mnli() -> Path:
    return fetch(MNLI_URL, MNLI_CHECKSUM)


def _joined(shards: list[SentencePairs]) -> SentencePairs:
    premises, hypotheses = (
        [text for shard in shards for text in getattr(shard, side)] for side in ("premises", "hypotheses")
    )
    return SentencePairs(premises, hypotheses, np.concatenate([shard.entails for shard in shards]))


def _take_premises(groups: list[list[int]], pairs: int) -> list[int]:
    """Removes whole groups until it has that many rows."""
    rows: list[int] = []
    while len(rows) < pairs:
        rows += groups.pop()
    return sorted(rows)


def load_sentences(
    seed: int,
    path: str | None = None,
    max_pairs: int | None = None,
    validation_pairs: int = 5000,
    entails: int | None = None,
    encoding: str | None = None,
    url: str = MNLI_URL,
    checksum: str = MNLI_CHECKSUM,
) -> SentenceSplit:
    """Validation takes up to a tenth of the training file, and so does the test if it has no file of its own."""
    require(max_pairs is None or max_pairs >= 1, f"data.max_pairs must be at least 1, not {max_pairs}.")
    require(validation_pairs >= 1, f"data.validation_pairs must be at least 1, not {validation_pairs}.")
    require(entails in (None, 0, 1, 2), f"data.entails is 0, 1 or 2, not {entails}.")
    shards = defaultdict(list)
    for part, file, data in find_parts(Path(path).expanduser() if path else fetch(url, checksum)):
        shards[part].append(read_pairs(file, data, entails, encoding))
    if dropped := sum(shard.dropped for part in shards.values() for shard in part):
        log.info(f"Dropped {dropped:,} rows that have no agreed label.")
    tests = {part: _joined(files) for part, files in shards.items()}
    given = tests.pop("train")

    tested = {premise for pairs in tests.values() for premise in pairs.premises}
    by_premise = defaultdict(list)
    for row, premise in enumerate(given.premises):
        if premise not in tested:
            by_premise[premise].append(row)
    groups = list(by_premise.values())
    require(groups, "Every training premise is also in the test file.")
    if leaked := len(given) - sum(map(len, groups)):
        log.warning(f"Left out {leaked:,} training pairs whose premise is also in a test file.")
    np.random.default_rng(seed).shuffle(groups)

    valid = None
    if len(groups) >= FEWEST_PREMISES:
        tenth = max(1, min(sum(map(len, groups[-len(groups) // 10 :])), validation_pairs))
        valid = given.take(_take_premises(groups, tenth))
        if "test" not in tests:
            tests["test"] = given.take(_take_premises(groups, sum(map(len, groups[-len(groups) // 9 :]))))
    else:
        log.info("There are too few premises to split, so the epoch and threshold are chosen on the training pairs.")
    train = given.take([row for group in groups for row in group][:max_pairs])
    return SentenceSplit(train, train if valid is None else valid, tests, len(given), dropped)
