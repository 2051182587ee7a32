"""Learning a graph from its edges, such as WordNet's."""

from typing import TYPE_CHECKING

from boxexp.lazy import lazy_names

if TYPE_CHECKING:
    from boxexp.tasks.graph.datamodule import GraphDataModule
    from boxexp.tasks.graph.model import GraphModel
    from boxexp.tasks.graph.module import GraphModule
    from boxexp.tasks.graph.task import GraphTask

__all__ = ["GraphDataModule", "GraphModel", "GraphModule", "GraphTask"]
__getattr__ = lazy_names(
    __name__, {"GraphDataModule": ".datamodule", "GraphModule": ".module", "GraphTask": ".task", "GraphModel": ".model"}
)
