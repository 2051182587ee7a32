"""The task of learning a graph, from its config."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from boxexp.config.instantiation import Config, check_value, factory, instantiate, takes, target
from boxexp.encoders import NodeEncoder
from boxexp.errors import require
from boxexp.geometries import Geometry, Points
from boxexp.metrics import F1
from boxexp.metrics.metric import Scale
from boxexp.runs.files import DESCRIPTION
from boxexp.tasks.graph.caveats import inexact_warning
from boxexp.tasks.graph.datamodule import GraphDataModule
from boxexp.tasks.graph.evaluation import recovered_provenance
from boxexp.tasks.graph.model import GraphModel
from boxexp.tasks.graph.module import GraphModule
from boxexp.tasks.graph.provenance import STRUCTURE_AWARE
from boxexp.tasks.graph.ranking import METRICS
from boxexp.tasks.graph.solvers import exact_model
from boxexp.tasks.graph.threads import set_kernel_threads
from boxexp.training.assembly import build_regularizer
from boxexp.training.base_task import Task


class GraphTask(Task):
    """The task of learning a graph from its edges, chosen by `task=graph`."""

    datamodule_type = GraphDataModule

    def check(self, config: Config) -> None:
        """Graphs take every key."""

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
        if config["start_from"] and config.get("resuming"):
            module.forget_start()
        return module

    def _earlier(self, config: Config, datamodule: GraphDataModule, geometry: Geometry) -> GraphModel | None:
        if not config["start_from"] or config.get("resuming"):
            return None
        if config["start_from"] == "exact":
            return exact_model(datamodule.split, geometry.dim, config["seed"])
        earlier = GraphModel.load(config["start_from"], allowed=[type(geometry)])
        if earlier.provenance or earlier.is_exact:
            return earlier
        return replace(earlier, provenance=recovered_provenance(Path(config["start_from"]), datamodule.split))

    def solver(self, config: Config, datamodule: GraphDataModule) -> Callable[[Path], dict[str, Any]] | None:
        if "solver" not in config:
            return None
        given = {key: config[key] for key in ("dim", "seed") if takes(target(config, "solver"), key)}
        solve = partial(factory(config, "solver"), datamodule.split, **given)
        return partial(_solved, solve, config["testing"] != "never")

    def unused_keys(self, config: Config, datamodule: GraphDataModule, module: GraphModule | None) -> list[str]:
        unused = [f"data.{name}" for name in datamodule.unused_settings()]
        if module:
            network = module.network
            terms = network.terms(False) + (network.terms(True) if module.schedule.warmup_share else [])
            if network.link is network.objective or network.link not in terms:  # an objective has its own copy
                unused.append("link")
            if not module.draws_a_start:
                unused.append("initializer")
        return unused

    def summary(self, module: GraphModule, config: Config) -> list[str]:
        lines = [] if module.fused else super().summary(module, config)
        if module.split.directed and (truth := module.truth).sample_size < truth.nodes:
            sample = f"a fixed sample of {truth.sample_size:,} children"
            lines.append(f"Ranks and lists are measured on {sample}; `boxexp evaluate RUN --all` scores every one.")
        return lines


def _solved(solve: Callable[[Path], dict[str, float]], testing: bool, folder: Path) -> dict[str, Any]:
    threads = set_kernel_threads(torch.get_num_threads())
    try:
        shown = {key: value for key, value in solve(folder).items() if testing or "test/" not in key}
    finally:
        set_kernel_threads(threads)
    kind: dict[str, Any] = {"engine": "exact", "protocol": STRUCTURE_AWARE, "data": {"all_pairs_sampled": False}}
    if (folder / DESCRIPTION).exists():  # a graph search stores no model
        model = GraphModel.load(folder)
        kind |= {"parameters_per_node": model.geometry.width, "f1_threshold": model.threshold}
        kind["warnings"] = [*filter(None, [inexact_warning(model, folder)])]
    metrics = {key: METRICS.get(key.partition("/")[2], F1()) for key in shown}
    scales = {key: Scale(metric.unit, metric.higher_is_better, True)._asdict() for key, metric in metrics.items()}
    return kind | {"chosen_on": next(iter(shown)), "metrics": shown, "scales": scales}
