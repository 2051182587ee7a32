"""What a model has been trained on, so that a later run can tell whether it may start from it."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxexp.hierarchy.edges import Edges

LEARNED, STRUCTURE_AWARE = "learned", "structure-aware"

Keys = NDArray[np.uint64]


class Provenance(NamedTuple):
    protocol: str
    fingerprint: str  # of its run's data
    pairs: Keys  # those that trained it, or any model that it started from


def pair_keys(names: list[str], pairs: Edges) -> Keys:
    """A hash of each pair's two names. It is the same for either order, and in any hierarchy that has those names."""
    digests = (hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(digests), "<u8")[pairs].sum(1, dtype=np.uint64)
