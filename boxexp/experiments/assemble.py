"""From settings to a task that is ready to fit. Whatever makes no sense is refused here, before training."""

import logging

import numba
import numpy as np
import torch

from boxexp.box import BoxTensor
from boxexp.data.sampling import PairSampler
from boxexp.data.splits import Split
from boxexp.errors import require
from boxexp.experiments.settings import Settings, build, check_value
from boxexp.geometries import Boxes, Geometry, Points
from boxexp.runs.storage import load_model
from boxexp.tasks import fused
from boxexp.tasks.graph import GraphData, GraphTask
from boxexp.tasks.model import GraphModel, Penalty
from boxexp.tasks.starts import continue_from

log = logging.getLogger(__name__)

MAX_PARAMETERS = 500_000_000
SAMPLING = {"batch_size": int, "min_batches": int, "negatives": int, "filter_negatives": bool}
_TOP_LEVEL = {"seed": int, "dim": int, "engine": str, "threads": int | None, "start_from": str | None}
# The fused engine runs whole epochs by itself, so it would silently ignore any other.
_FUSED_TRAINER = {"_target_", "max_epochs", "accelerator", "devices", "enable_progress_bar", "max_time"}


def _without(node: Settings, *keys: str) -> Settings:
    return {key: value for key, value in node.items() if key not in keys}


def _initial_vectors(settings: Settings, geometry: Geometry, split: Split) -> torch.Tensor:
    nodes, rng = len(split.graph), np.random.default_rng([settings["seed"], 2])
    too_many = (
        f"{nodes:,} nodes at dim={geometry.dim} is over {MAX_PARAMETERS:,} parameters, which is the limit."
    )
    require(nodes * geometry.width <= MAX_PARAMETERS, too_many)
    start = build("initializer", settings["initializer"])(nodes, geometry.dim, rng)
    require(
        isinstance(start, BoxTensor) == isinstance(geometry, Boxes),
        "The initializer is for another geometry.",
    )
    if settings["start_from"]:
        start = continue_from(load_model(settings["start_from"]), start, geometry, split, rng)
    return torch.from_numpy(geometry.invert(start)).float()


def _penalty(node: Settings) -> Penalty | None:
    if "_target_" not in node:
        return None
    return Penalty(
        build("regularizer", _without(node, "lazy")),
        check_value("regularizer.lazy", node.get("lazy", False), bool),
    )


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


def assemble(settings: Settings) -> tuple[GraphTask, GraphData]:
    settings |= {key: check_value(key, settings[key], kind) for key, kind in _TOP_LEVEL.items()}
    seed, threads, most = settings["seed"], settings["threads"], numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    require(0 <= seed < 2**63, f"seed is from 0 to 2**63 - 1, not {seed}.")
    require(threads is None or threads >= 1, f"threads must be at least 1, not {threads}.")
    require(settings["engine"] in ("auto", "autograd", "fused"), "engine is auto, autograd or fused.")
    require(settings["trainer"]["devices"] == 1, "A graph trains on one device: trainer.devices=1.")
    threads = min(threads or most, most)
    numba.set_num_threads(threads)
    torch.manual_seed(seed)

    epochs = check_value("trainer.max_epochs", settings["trainer"]["max_epochs"], int)
    schedule = build("schedule", settings["schedule"], epochs=epochs)
    geometry = build("geometry", settings["geometry"])
    objective = build("objective", settings["objective"], geometry=geometry)
    link = build("link", settings["link"], geometry=geometry) if isinstance(geometry, Points) else None
    penalty = _penalty(settings["regularizer"])

    split = build("data", _without(settings["data"], *SAMPLING), seed=seed)
    if not split.test:
        log.info("The graph is too small to split, so training uses all of it and no figure is held out.")
    sampling = {
        key: check_value(f"data.{key}", settings["data"][key], kind) for key, kind in SAMPLING.items()
    }
    sampler = PairSampler(split.train, len(split.graph), seed=seed, **sampling)
    encoder = build("encoder", settings["encoder"], _initial_vectors(settings, geometry, split), split.train)
    model = GraphModel(len(split.graph), split.directed, encoder, geometry, objective, link, penalty)
    optimizer = build("optimizer", settings["optimizer"], model.parameters())

    engine = (
        fused.FusedEngine(model, optimizer, sampler.most_pairs)
        if _use_fused(settings, model, optimizer)
        else None
    )
    # Beside the fused engine torch only evaluates; on one thread its rounding cannot depend on their number.
    torch.set_num_threads(1 if engine else threads)
    data = GraphData(split, sampler, engine is not None)
    return GraphTask(data, model, optimizer, schedule, engine), data
