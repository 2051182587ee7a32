from .contract import BaseModule as BaseModule
from .contract import NetworkModel as NetworkModel
from .contract import SavedModel as SavedModel
from .contract import Task as Task
from .contract import TaskDataModule as TaskDataModule
from .contract import TaskModule as TaskModule
