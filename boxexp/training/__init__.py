"""One run under a Lightning Trainer, and the base classes of a task."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names

if TYPE_CHECKING:
    from boxexp.training.callbacks import EarlyStopping
    from boxexp.training.optimizers import LazyAdam
    from boxexp.training.schedule import Schedule

__all__ = ["EarlyStopping", "LazyAdam", "Schedule"]
__getattr__ = lazy_names(__name__, {"EarlyStopping": ".callbacks", "LazyAdam": ".optimizers", "Schedule": ".schedule"})
