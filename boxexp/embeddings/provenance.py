"""Where a model came from: what trained it, and what a reader must know before trusting its lists."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxexp.hierarchy.edges import Edges
from boxexp.runs.files import RESULT
from boxexp.runs.folder import read_result

if TYPE_CHECKING:
    from boxexp.embeddings.model import GraphModel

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


def inexact_warning(model: "GraphModel", run: Path) -> str:
    """Empty unless `embed` left some pairs wrong."""
    wrong = model.wrong_pairs
    if wrong is None and model.is_exact and (run / RESULT).exists():  # release 0.1 recorded it only there
        wrong = read_result(run).get("wrong_pairs")
    return f"These boxes are not exact: {wrong:,} pairs are wrong, so some answers are too." if wrong else ""


def prediction_notice(model: "GraphModel", threshold: float | None = None, direct: bool = False) -> str:
    """For a learned model. `direct` says that the answer rests on parents and children."""
    if threshold is not None:
        measured = "Their precision at your own threshold has not been measured."
    elif not model.calibration:
        measured = "This run has no threshold for lists, so most of them may be wrong. `boxexp evaluate` measures that."
    else:
        precision, recall, _ = model.calibration
        measured = f"Its lists of ancestors have a precision of {precision:.0%}, and a recall of {recall:.0%}."
        if model.symmetric and not model.directed:
            measured += " That leaves out mistakes of direction, which is read from the norms."
        if model.inferred:
            measured += " That is against the directions that it inferred, which may be wrong too."
        if direct:
            measured += " Parents and children follow from those lists, and can be less precise."
    return f"These are a learned model's predictions. {measured}"
