"""The task of learning a graph, from its settings."""

import logging

import numpy as np
import torch

from boxexp.box import BoxTensor
from boxexp.data.sampling import PairSampler
from boxexp.data.splits import Split
from boxexp.encoders import NodeEncoder
from boxexp.errors import require
from boxexp.experiments.data import SAMPLING, load_data
from boxexp.experiments.settings import Settings, build, build_regularizer, check_value, target
from boxexp.experiments.solve import exact_model
from boxexp.geometries import Boxes, Geometry, Points
from boxexp.runs.storage import load_model
from boxexp.tasks import fused
from boxexp.tasks.graph import GraphTask
from boxexp.tasks.model import GraphModel, Penalty
from boxexp.tasks.schedule import Schedule
from boxexp.tasks.starts import continue_from

log = logging.getLogger(__name__)

MAX_PARAMETERS = 500_000_000
# The fused engine runs whole epochs by itself, so it would silently ignore any other.
_FUSED_TRAINER = {"_target_", "max_epochs", "accelerator", "devices", "enable_progress_bar", "max_time"}


def _initial_vectors(settings: Settings, geometry: Geometry, split: Split, source: str | None) -> torch.Tensor:
    nodes, rng = len(split.graph), np.random.default_rng([settings["seed"], 2])
    too_many = f"{nodes:,} nodes at dim={geometry.dim} is over {MAX_PARAMETERS:,} parameters, which is the limit."
    require(nodes * geometry.width <= MAX_PARAMETERS, too_many)
    start = build("initializer", settings["initializer"])(nodes, geometry.dim, rng)
    require(isinstance(start, BoxTensor) == isinstance(geometry, Boxes), "The initializer is for another geometry.")
    if source:
        earlier = exact_model(split, geometry.dim, settings["seed"]) if source == "exact" else load_model(source)
        start = continue_from(earlier, start, geometry, split, rng)
    return torch.from_numpy(geometry.invert(start)).float()


def _use_fused(settings: Settings, model: GraphModel, optimizer: torch.optim.Optimizer) -> bool:
    engine, trainer = settings["engine"], settings["trainer"]
    obstacle = fused.obstacle(model, optimizer)
    if trainer["accelerator"] != "cpu":
        obstacle = "it needs trainer.accelerator=cpu"
    if others := sorted(set(trainer) - _FUSED_TRAINER):
        obstacle = f"it cannot honour trainer.{others[0]}"
    require(engine != "fused" or not obstacle, f"engine=fused cannot run this: {obstacle}. Use engine=auto.")
    if engine == "auto" and obstacle:
        log.info(f"Training with autograd. The fused engine does not apply: {obstacle}.")
    return engine != "autograd" and not obstacle


def graph_task(settings: Settings, schedule: Schedule, resuming: bool) -> GraphTask:
    require(
        issubclass(target("encoder", settings["encoder"]), NodeEncoder), "A graph needs encoder=shallow or encoder=gnn."
    )
    seed = settings["seed"]
    geometry = build("geometry", settings["geometry"])
    objective = build("objective", settings["objective"], geometry=geometry)
    link = build("link", settings["link"], geometry=geometry) if isinstance(geometry, Points) else None
    lazy = check_value("regularizer.lazy", settings["regularizer"].get("lazy", False), bool)
    penalty = Penalty(regularizer, lazy) if (regularizer := build_regularizer(settings, geometry)) else None

    split = load_data(settings)
    if not split.test:
        log.info("The graph is too small to split, so training uses all of it and no figure is held out.")
    sampling = {key: check_value(f"data.{key}", settings["data"][key], kind) for key, kind in SAMPLING.items()}
    sampler = PairSampler(split.train, len(split.graph), seed=seed, **sampling)
    initial = _initial_vectors(settings, geometry, split, None if resuming else settings["start_from"])
    encoder = build("encoder", settings["encoder"], initial, split.train)
    model = GraphModel(len(split.graph), split.directed, encoder, geometry, objective, link, penalty)
    optimizer = build("optimizer", settings["optimizer"], model.parameters())

    engine = fused.FusedEngine(model, optimizer, sampler.most_pairs) if _use_fused(settings, model, optimizer) else None
    if engine:  # torch only evaluates, and on one thread its rounding cannot depend on their number
        torch.set_num_threads(1)
    structure_aware = encoder.structure_aware or bool(settings["start_from"])
    return GraphTask(
        split, sampler, model, optimizer, schedule, engine, structure_aware, settings["testing"] == "always"
    )
