from .datamodule import FewShotDataModule as FewShotDataModule
from .episodes import Episodes as Episodes
from .module import FewShotModule as FewShotModule
from .task import FewShotTask as FewShotTask
