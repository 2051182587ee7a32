"""A figure, to PNG, SVG or PDF."""

import logging
import warnings
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from boxexp.io.writing import atomic

# Text stays text that can be searched and edited, and publishers refuse the default Type 3 fonts.
_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "boxexp"}


def save(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower()[1:]
    with atomic(path) as scratch, rc_context(_SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")  # matplotlib warns once for each character that it lacks
        figure.savefig(scratch, format=kind, dpi=200)
    if kind != "svg" and any("missing from" in str(warning.message) for warning in caught):
        logging.getLogger(__name__).warning(
            "The font lacks some characters. Use .svg or .html, or set font.family in matplotlibrc."
        )
