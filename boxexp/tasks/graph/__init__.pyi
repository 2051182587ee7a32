from .datamodule import GraphDataModule as GraphDataModule
from .module import GraphModule as GraphModule
from .starts import GraphModel as GraphModel
from .task import GraphTask as GraphTask
