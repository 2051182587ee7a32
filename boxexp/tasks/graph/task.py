"""The task of learning a graph, from its config."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from omegaconf import OmegaConf

from boxexp.config.composition import Composed, drop_warmup
from boxexp.config.instantiation import check_value, factory, instantiate, takes, target
from boxexp.config.settings import Config
from boxexp.embeddings.model import GraphModel
from boxexp.embeddings.provenance import STRUCTURE_AWARE, inexact_warning
from boxexp.embeddings.ranking import METRICS
from boxexp.encoders import NodeEncoder, SentenceEncoder, ShallowEncoder
from boxexp.errors import require
from boxexp.geometries import Geometry, Lorentz, Points
from boxexp.metrics import F1
from boxexp.metrics.metric import MetricInfo
from boxexp.runs.files import CHECKPOINT, DESCRIPTION
from boxexp.runs.identity import IfPresent
from boxexp.runs.storage import opened
from boxexp.tasks.graph.datamodule import GraphDataModule
from boxexp.tasks.graph.directions import infer_directions, require_sources
from boxexp.tasks.graph.engines.choice import ENGINES
from boxexp.tasks.graph.engines.fused import set_kernel_threads
from boxexp.tasks.graph.evaluation import evaluate, recovered_provenance
from boxexp.tasks.graph.module import GraphModule
from boxexp.tasks.graph.node_texts import TextNodes
from boxexp.tasks.graph.refinement import LorentzRMSprop
from boxexp.tasks.graph.solvers import exact_model
from boxexp.tasks.graph.swaps import suit_swapped_parts
from boxexp.training.assembly import build_regularizer
from boxexp.training.base_task import Task
from boxexp.training.run import run


class GraphTask(Task):
    """The task of learning a graph from its edges, chosen by `task=graph`."""

    datamodule_type, distributable = GraphDataModule, False
    engines, testing = ENGINES, (*Task.testing, "always")

    @classmethod
    def adjust(cls, config: Config, given: list[str]) -> None:
        """An experiment's subtree gives way to a file, and its warm-up and `dim` to an earlier run."""
        require("start_from" in config, "start_from is missing, and a graph needs it. Leave it at null.")
        require(isinstance(config.get("mining"), dict), "mining is null or missing. To do without, write mining=none.")
        data = config["data"]
        if data.get("path") and data.get("subtree"):
            require("data.subtree" not in given, "data.subtree is for WordNet, not data.path.")
            data["subtree"] = None
        if config["start_from"]:
            drop_warmup(config, given)
            if config["start_from"] != "exact" and "dim" not in given:
                with opened(str(OmegaConf.create(config).start_from)) as earlier:
                    config["dim"] = earlier.get("geometry", {}).get("dim", config["dim"])
        suit_swapped_parts(config, given)

    def check(self, config: Config) -> None:
        if target(config, "optimizer") is LorentzRMSprop:
            fits = target(config, "geometry") is Lorentz and target(config, "encoder") is ShallowEncoder
            require(fits, "optimizer=lorentz needs geometry=lorentz and encoder=shallow.")
            require(config["start_from"], "optimizer=lorentz needs points to refine. Give start_from=RUN.")

    def module(self, config: Config, datamodule: GraphDataModule, **options: Any) -> GraphModule:
        require("solver" not in config, "This experiment trains nothing, so it has no module.")
        encoder = self._encoder(config, datamodule)
        geometry = instantiate(config, "geometry")
        objective = instantiate(config, "objective", geometry=geometry)
        link = instantiate(config, "link", geometry=geometry) if isinstance(geometry, Points) else None
        regularizer = build_regularizer(config, geometry)
        if directions := config.get("directions"):
            require_sources(directions.get("sources"))
            fix = "Use directions=none, or data.hide_directions=true."
            require(not datamodule.split.directed, f"This data has directions of its own. {fix}")
        datamodule.setup("fit")
        per_pair = check_value("rate_per_pair", config.get("rate_per_pair", False), bool)
        module = GraphModule(
            datamodule.split,
            geometry,
            objective,
            encoder=encoder,
            initializer=instantiate(config, "initializer") if "_target_" in (config.get("initializer") or ()) else None,
            start_from=self._earlier(config, datamodule, geometry),
            link=link,
            regularizer=regularizer,
            lazy_regularizer=check_value("regularizer.lazy", config["regularizer"].get("lazy", False), bool),
            mining=instantiate(config, "mining") if "_target_" in config["mining"] else None,
            infers_directions=bool(directions),
            rate_factor=datamodule.sampler.most_pairs if per_pair else 1,
            engine=config["engine"],
            log_test=config["testing"] == "always",
            **options,
        )
        if config["start_from"] and config.get("resuming"):
            module.forget_start()
        return module

    def pretrain(self, config: Config, datamodule: GraphDataModule, module: GraphModule, folder: Path) -> None:
        if config.get("directions"):
            norms = partial(_link_model_norms, config, folder)
            directions = infer_directions(datamodule.split, config["directions"]["sources"], norms, config["seed"])
            datamodule.train_on(directions.edges)
            module.use_directions(directions)

    def _encoder(self, config: Config, datamodule: GraphDataModule) -> Callable[..., NodeEncoder]:
        kind, make = target(config, "encoder"), factory(config, "encoder")
        if issubclass(kind, SentenceEncoder):
            return partial(TextNodes, split=datamodule.split, make_encoder=make)
        require(issubclass(kind, NodeEncoder), "A graph needs an encoder of nodes or of text, such as shallow or lstm.")
        is_blind = datamodule.split.unseen and not takes(kind, "texts")
        require(not is_blind, "data.hold_out=nodes needs an encoder that reads text, such as frozen or lstm.")
        return make

    def datamodule(self, config: Config, **more: Any) -> GraphDataModule:
        datamodule = super().datamodule(config, **more)
        if "solver" not in config:
            datamodule.texts_count = issubclass(target(config, "encoder"), SentenceEncoder)
        return datamodule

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
            if "norms" not in config.get("directions", {}).get("sources", ()):
                unused.append("directions.link_model")
            if not module.draws_a_start:
                unused.append("initializer")
        return unused

    def evaluate(self, model: GraphModel, datamodule: GraphDataModule, every: bool) -> dict[str, Any]:
        return evaluate(model, datamodule.split, every)

    def summary(self, module: GraphModule, config: Config) -> list[str]:
        lines = [] if module.compiled else super().summary(module, config)
        truth = module.rankings.truth if module.split.directed else None
        if truth and truth.sample_size < truth.nodes:
            sample = f"a fixed sample of {truth.sample_size:,} children"
            lines.append(f"Ranks and lists are measured on {sample}; `boxexp evaluate RUN --all` scores every one.")
        if directions := module.directions:
            scores = ", ".join(f"{source} {score:.1%}" for source, score in directions.scores.items())
            reason = (
                f" Paths along each source's edges had these F1 on the validation pairs: {scores}." if scores else ""
            )
            lines.append(f"The training edges were directed by {directions.source}.{reason}")
        return lines


def _link_model_norms(config: Config, folder: Path) -> np.ndarray:
    """It is a run of its own within this one's folder, so it too resumes."""
    plain: dict[str, Any] = {
        "encoder": {"_target_": "boxexp.encoders.ShallowEncoder"},
        "start_from": None,
        "figure": None,
    }
    plain |= {key: {} for key in ("directions", "regularizer", "mining", "metrics", "callbacks", "logger")}
    plain |= {"engine": "auto", "monitor": "auto", "testing": "never"}
    settings = config | plain
    for key, value in config["directions"]["link_model"].items():
        is_partial = isinstance(value, dict) and "_target_" not in value
        settings[key] = settings[key] | value if is_partial else value
    if_present: IfPresent = "resume" if (folder / CHECKPOINT).exists() else "reuse"
    run(partial(Composed, settings, {}), folder / "link_model", if_present, time.monotonic())
    return GraphModel.load(folder / "link_model", trust=True).depths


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
    scales = {key: MetricInfo(metric.unit, metric.higher_is_better, True)._asdict() for key, metric in metrics.items()}
    return kind | {"chosen_on": next(iter(shown)), "metrics": shown, "scales": scales}
