"""The classes from which to write a task. They live below the tasks, where a run can use them."""

from boxexp.runs.networks import NetworkModel
from boxexp.runs.storage import SavedModel
from boxexp.training.base_datamodule import TaskDataModule
from boxexp.training.base_module import BaseModule
from boxexp.training.base_task import Task
from boxexp.training.pair_module import TaskModule

__all__ = ["BaseModule", "NetworkModel", "SavedModel", "Task", "TaskDataModule", "TaskModule"]
