"""Placing a new term in a taxonomy from its text, and finding the edges that look wrong."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names

if TYPE_CHECKING:
    from boxexp.tasks.placement.datamodule import PlacementDataModule
    from boxexp.tasks.placement.module import PlacementModule
    from boxexp.tasks.placement.task import PlacementTask

__all__ = ["PlacementDataModule", "PlacementModule", "PlacementTask"]
__getattr__ = lazy_names(
    __name__, {"PlacementDataModule": ".datamodule", "PlacementModule": ".module", "PlacementTask": ".task"}
)
