"""Learning to tell new classes of images apart from a few examples (Yang et al. 2024, Table 2)."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names

if TYPE_CHECKING:
    from boxexp.tasks.fewshot.datamodule import FewShotDataModule
    from boxexp.tasks.fewshot.episodes import Episodes
    from boxexp.tasks.fewshot.module import FewShotModule
    from boxexp.tasks.fewshot.task import FewShotTask

__all__ = ["Episodes", "FewShotDataModule", "FewShotModule", "FewShotTask"]
__getattr__ = lazy_names(
    __name__,
    {"FewShotDataModule": ".datamodule", "FewShotModule": ".module", "FewShotTask": ".task", "Episodes": ".episodes"},
)
