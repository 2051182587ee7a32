"""The built-in tasks, one to a folder, and the classes from which to write another."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names
from boxexp.runs.storage import SavedModel

if TYPE_CHECKING:
    from boxexp.training.base_datamodule import TaskDataModule
    from boxexp.training.base_module import TaskModule
    from boxexp.training.base_task import Task

__all__ = ["SavedModel", "Task", "TaskDataModule", "TaskModule"]
__getattr__ = lazy_names(
    __name__,
    {
        "Task": "..training.base_task",
        "TaskDataModule": "..training.base_datamodule",
        "TaskModule": "..training.base_module",
    },
)
