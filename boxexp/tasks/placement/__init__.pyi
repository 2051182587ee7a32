from .datamodule import PlacementDataModule as PlacementDataModule
from .module import PlacementModule as PlacementModule
from .task import PlacementTask as PlacementTask
