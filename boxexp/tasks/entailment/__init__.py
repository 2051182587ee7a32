"""Learning which sentences entail which (Chheda et al. 2021, section 3.3)."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names

if TYPE_CHECKING:
    from boxexp.tasks.entailment.datamodule import EntailmentDataModule
    from boxexp.tasks.entailment.model import Roles
    from boxexp.tasks.entailment.module import EntailmentModule
    from boxexp.tasks.entailment.task import EntailmentTask

__all__ = ["EntailmentDataModule", "EntailmentModule", "EntailmentTask", "Roles"]
__getattr__ = lazy_names(
    __name__,
    {
        "EntailmentDataModule": ".datamodule",
        "EntailmentModule": ".module",
        "EntailmentTask": ".task",
        "Roles": ".model",
    },
)
