from .datamodule import EntailmentDataModule as EntailmentDataModule
from .model import Roles as Roles
from .module import EntailmentModule as EntailmentModule
from .task import EntailmentTask as EntailmentTask
