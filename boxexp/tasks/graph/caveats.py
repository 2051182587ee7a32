"""What a reader must know before trusting a model's lists. `query` and the page say the same."""

from pathlib import Path

from boxexp.runs.files import RESULT
from boxexp.runs.folder import read_result
from boxexp.tasks.graph.model import GraphModel


def inexact_warning(model: GraphModel, run: Path) -> str:
    """Empty unless `embed` left some pairs wrong."""
    wrong = model.wrong_pairs
    if wrong is None and model.is_exact and (run / RESULT).exists():  # release 0.1 recorded it only there
        wrong = read_result(run).get("wrong_pairs")
    return f"These boxes are not exact: {wrong:,} pairs are wrong, so some answers are too." if wrong else ""


def prediction_notice(model: GraphModel, threshold: float | None = None, direct: bool = False) -> str:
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
        if direct:
            measured += " Parents and children follow from those lists, and can be less precise."
    return f"These are a learned model's predictions. {measured}"
