"""Word vectors in GloVe's or word2vec's text format, read a line at a time."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from boxexp.errors import UserError, require


def read_vectors(path: Path, words: Collection[str]) -> dict[str, np.ndarray]:
    """The vectors of these lower-case words. Where a file has several spellings, the lower-case one wins."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, start=1):
            if not (line := line.rstrip()):
                continue
            if not width:
                fields = line.split()
                is_header = len(fields) == 2 and all(field.isdecimal() for field in fields)  # word2vec's counts
                width = int(fields[1]) if is_header else len(fields) - 1
                require(width, f"{path}, line {number}: expected a word and its numbers.")
                if is_header:
                    continue
            word, *numbers = line.rsplit(None, width)  # a word may hold a space
            if word in words or (word.lower() in words and word.lower() not in vectors):
                try:
                    vector = vectors[word.lower()] = np.array(numbers, np.float32).reshape(width)
                except ValueError as error:
                    raise UserError(f"{path}, line {number}: expected a word and {width} numbers, as text.") from error
                require(np.isfinite(vector).all(), f"{path}, line {number}: a number is not finite.")
    require(vectors, f"{path} has no word of the training data. Is it in GloVe's or word2vec's text format?")
    return vectors
