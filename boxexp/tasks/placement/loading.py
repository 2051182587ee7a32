"""Opening a run for `place` and `audit`."""

from typing import TYPE_CHECKING

from boxexp.errors import require
from boxexp.runs.storage import opened

if TYPE_CHECKING:
    from boxexp.tasks.placement.model import PlacementModel


def load_placement(run: str, trust: bool) -> "PlacementModel":
    """A run of another task is refused before anything slow is imported."""
    with opened(run) as description:
        fix = "Train one with: boxexp train experiment=wordnet_placement data.path=FILE"
        require(description["model"].endswith(".PlacementModel"), f"This model does not place terms. {fix}")
    from boxexp.tasks.placement.model import PlacementModel

    return PlacementModel.load(run, trust)
