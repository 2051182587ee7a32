"""The task of learning a graph, from its config."""

from pathlib import Path
from typing import Any

from boxexp.config.instantiation import Config, check_value, factory, instantiate, target
from boxexp.encoders import NodeEncoder
from boxexp.errors import require
from boxexp.geometries import Geometry, Points
from boxexp.metrics import F1
from boxexp.metrics.metric import Scale
from boxexp.runs.storage import DESCRIPTION
from boxexp.tasks.graph.datamodule import GraphDataModule
from boxexp.tasks.graph.model import GraphModel
from boxexp.tasks.graph.module import GraphModule
from boxexp.tasks.graph.ranking import METRICS
from boxexp.tasks.graph.solvers import exact_model
from boxexp.training.assembly import build_regularizer
from boxexp.training.base_task import Task


class GraphTask(Task):
    """The task of learning a graph from its edges, chosen by `task=graph`."""

    datamodule_type = GraphDataModule

    def check(self, config: Config) -> None:
        if "solver" in config:
            unused = config["metrics"] or config["callbacks"] or config["monitor"] != "auto"
            require(not unused, "This experiment trains nothing, so it takes no metrics, callbacks or monitor.")

    def module(self, config: Config, datamodule: GraphDataModule, **options: Any) -> GraphModule:
        require("solver" not in config, "This experiment trains nothing, so it has no module.")
        require(issubclass(target(config, "encoder"), NodeEncoder), "A graph needs encoder=shallow or encoder=gnn.")
        geometry = instantiate(config, "geometry")
        objective = instantiate(config, "objective", geometry=geometry)
        link = instantiate(config, "link", geometry=geometry) if isinstance(geometry, Points) else None
        regularizer = build_regularizer(config, geometry)
        datamodule.setup("fit")
        module = GraphModule(
            datamodule.split,
            geometry,
            objective,
            encoder=factory(config, "encoder"),
            initializer=instantiate(config, "initializer") if "_target_" in (config.get("initializer") or ()) else None,
            start_from=self._earlier(config, datamodule, geometry),
            link=link,
            regularizer=regularizer,
            lazy_regularizer=check_value("regularizer.lazy", config["regularizer"].get("lazy", False), bool),
            mining=instantiate(config, "mining") if "_target_" in config["mining"] else None,
            engine=config["engine"],
            log_test=config["testing"] == "always",
            **options,
        )
        module.structure_aware |= bool(config["start_from"])  # on resuming too
        return module

    def _earlier(self, config: Config, datamodule: GraphDataModule, geometry: Geometry) -> GraphModel | None:
        if not config["start_from"] or config.get("resuming"):
            return None
        if config["start_from"] == "exact":
            return exact_model(datamodule.split, geometry.dim, config["seed"])
        return GraphModel.load(config["start_from"], allowed=[type(geometry)])

    def solve(self, config: Config, datamodule: GraphDataModule, folder: Path) -> dict[str, Any] | None:
        if "solver" not in config:
            return None
        measured = instantiate(config, "solver", datamodule.split, folder, config["dim"], config["seed"])
        shown = {key: value for key, value in measured.items() if config["testing"] != "never" or "test/" not in key}
        kind: dict[str, Any] = {"engine": "exact", "protocol": "structure-aware", "data": {"all_pairs_sampled": False}}
        if (folder / DESCRIPTION).exists():  # a graph search stores no model
            kind["parameters_per_node"] = GraphModel.load(folder).geometry.width
        metrics = {key: METRICS.get(key.partition("/")[2], F1()) for key in shown}
        scales = {key: Scale(metric.unit, metric.higher_is_better, True)._asdict() for key, metric in metrics.items()}
        return kind | {"chosen_on": next(iter(shown)), "metrics": shown, "scales": scales}

    def summary(self, module: GraphModule, config: Config) -> list[str]:
        lines = [] if module.fused else super().summary(module, config)
        if module.split.directed and (truth := module.truth).sample_size < truth.nodes:
            sample = f"a fixed sample of {truth.sample_size:,} children"
            lines.append(f"Ranks and lists are measured on {sample}; `boxexp evaluate RUN --all` scores every one.")
        return lines + module.to_model().defects
