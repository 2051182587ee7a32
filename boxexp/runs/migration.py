"""Reading what earlier releases stored: configs, models and checkpoints. No other module knows their formats."""

import math
from typing import Any

import numpy as np

from boxexp.box.tensors import PARAMETERIZATIONS
from boxexp.config.settings import Config, components, without
from boxexp.runs.descriptions import name_of

# Configs

_TARGETS = {
    "boxexp.data.entailment.load_sentences": "boxexp.tasks.entailment.EntailmentDataModule",
    "boxexp.data.images.load_images": "boxexp.tasks.fewshot.FewShotDataModule",
    "boxexp.data.sources.load_split": "boxexp.tasks.graph.GraphDataModule",
    "boxexp.data.sources.toy_split": "boxexp.tasks.graph.toy.ToyDataModule",
    "boxexp.experiments.solve.nest_boxes": "boxexp.tasks.graph.solvers.nest_boxes",
    "boxexp.experiments.solve.search_graph": "boxexp.tasks.graph.solvers.search_graph",
    "boxexp.report.norms.extreme_norms": "boxexp.tasks.fewshot.figure.extreme_norms",
    "boxexp.report.toy.figure_3": "boxexp.tasks.graph.figure.figure_3",
    "boxexp.runs.sentences.Roles": "boxexp.tasks.entailment.Roles",
    "boxexp.tasks.optimizers.LazyAdam": "boxexp.training.LazyAdam",
    "boxexp.tasks.schedule.Schedule": "boxexp.training.Schedule",
    "boxexp.tasks.starts.ToyBoxes": "boxexp.tasks.graph.toy.ToyBoxes",
    "boxexp.tasks.starts.UniformPoints": "boxexp.geometries.points.UniformPoints",
}
FORMER_TARGETS = {"boxexp.box.BoxTensor"}  # which built-in yamls named, so a stored config needs no trust for them
_TASKS = {"entailment": "entailment.EntailmentTask", "episodes": "fewshot.FewShotTask"}  # by the key that implied each
_DRAW_A_SPLIT = tuple(f"{name}DataModule" for name in ("Graph", "Entailment", "FewShot", "Placement"))
_NEWER_KEYS: dict[str, Config] = {
    "boxexp.encoders.FrozenEncoder": {"pooling": "mean"},
    "boxexp.encoders.TransformerEncoder": {"pooling": "mean"},
    "boxexp.box.SoftVolume": {"learn_temperature": False},
    "boxexp.box.BesselApproxVolume": {"learn_temperature": False},
    "boxexp.box.GumbelIntersection": {"learn_temperature": False},
    "boxexp.geometries.Poincare": {"learn_curvature": False},
    "boxexp.tasks.graph.GraphDataModule": {"hold_out": "edges", "glosses": False},
}
_NO_WARMUP = ("objectives.Link", "objectives.Prototype", "geometries.Boxes", "geometries.Order", "geometries.Disks")


def migrate_config(config: Config, version: int) -> Config:
    if version <= 2:
        config = _config_from_format_2(_with_todays_keys(config))
    if version <= 3:
        config = _config_from_format_3(config)
    return without(config, "own_inputs")


def _config_from_format_3(config: Config) -> Config:
    """Each newer key gets the value at which it changes nothing."""
    config = {"rate_per_pair": False} | config
    objective = config.get("objective", {})
    if objective.get("_target_") in ("boxexp.objectives.Margin", "boxexp.objectives.Softmax"):
        config["objective"] = {key: config.get(key) for key in ("intersection", "volume")} | objective
    for node in components(config):
        node.update(_NEWER_KEYS.get(node["_target_"], {}) | node)
    return config


def _with_todays_keys(config: Config) -> Config:
    """With today's names, and a default for each key that has been added."""
    for node in components(config):
        node["_target_"] = _TARGETS.get(str(node["_target_"]), node["_target_"])
    task = next((name for key, name in _TASKS.items() if key in config), "graph.GraphTask")
    added = {"task": {"_target_": f"boxexp.tasks.{task}"}, "monitor": "auto", "callbacks": {}, "metrics": {}}
    config = config | without(added | {"mining": {}}, *config)
    if config["data"]["_target_"] == "boxexp.tasks.graph.GraphDataModule":
        config["data"] |= without({"replace": "both", "direct_edges": False}, *config["data"])
    return config


def _config_from_format_2(config: Config) -> Config:
    """With the split that the run had, its way with cycles, and the epochs that it could choose from."""
    data, schedule, seed = config["data"], config["schedule"], config["seed"]
    if data.get("split_seed") is None and ("split_seed" in data or data["_target_"].endswith(_DRAW_A_SPLIT)):
        data["split_seed"] = seed
    if data["_target_"].endswith("FewShotDataModule") and data["split_seed"] != seed:
        data["episode_seed"] = seed
    if data["_target_"].endswith(("GraphDataModule", "PlacementDataModule")):
        data["cycles"] = data.get("cycles", "merge") if data.get("path") else "error"

    epochs = config["trainer"].get("max_epochs") or 0
    warmup = int(schedule.get("warmup_share", 0) * epochs)
    if warmup > 0 and any(config[key]["_target_"].endswith(_NO_WARMUP) for key in ("objective", "geometry")):
        barred = warmup + max(round(schedule.get("settle_share", 0) * epochs), 1)
        schedule |= {"warmup_share": 0.0, "settle_share": min(barred / epochs, 1.0)}
    return config | {"published": None}  # those releases showed a figure beside runs that it does not describe


# Models

_MODELS = {
    "names": "boxexp.embeddings.GraphModel",
    "sentences": "boxexp.tasks.entailment.model.SentenceModel",
    "images": "boxexp.tasks.fewshot.model.ImageModel",
}
_KINDS = {
    "box": "geometries.Boxes",
    "poincare": "geometries.Poincare",
    "euclidean": "geometries.Euclidean",
    "log_containment": "geometries.LogContainment",
    "cone_slack": "geometries.ConeSlack",
    "fermi_dirac": "geometries.FermiDirac",
    "hard_intersection": "box.HardIntersection",
    "gumbel_intersection": "box.GumbelIntersection",
    "intersection": "box.Intersection",
    "hard_volume": "box.HardVolume",
    "soft_volume": "box.SoftVolume",
    "bessel_volume": "box.BesselApproxVolume",
    "volume": "box.Volume",
    "ball": "hyperbolic.PoincareBall",
    "cones": "hyperbolic.EntailmentCones",
    "lstm": "encoders.LSTMEncoder.rebuild",
    "transformer": "encoders.TransformerEncoder.rebuild",
    "conv4": "encoders.Conv4Encoder",
    "classifier": "objectives.classifier.PairNetwork",
}


def migrate_model(description: dict[str, Any]) -> dict[str, Any]:
    if description["format"] == 1:  # which named each component by a short kind
        parts = {key: _component(description[key]) for key in ("geometry", "score", "encoder") if key in description}
        return description | parts | {"model": _MODELS[description["model"]]}
    if description["model"] == "boxexp.tasks.graph.GraphModel":
        return description | {"model": _MODELS["names"]}
    return description


def _component(old: Any) -> Any:
    if isinstance(old, list):
        return [_component(item) for item in old]
    if not isinstance(old, dict) or "kind" not in old:
        return old
    kind, arguments = old["kind"], without(old, "kind")
    if kind == "foreign":
        node = {"_target_": old["name"], "_partial_": not old.get("called", True)}
        arguments = {"_unknown_arguments_": True} if old.get("arguments") is None else old["arguments"]
    elif kind in PARAMETERIZATIONS:
        node = {"_target_": name_of(PARAMETERIZATIONS[kind]), "_partial_": True}
    else:
        node = {"_target_": f"boxexp.{_KINDS[kind]}", "_partial_": False}
    return node | {key: _component(value) for key, value in arguments.items()}


def with_one_threshold(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A graph's model of format 2 had a threshold for pairs, then a better one with its precision and recall.

    No rule for its parents was chosen. Below this precision, the narrowest candidate alone is usually the better one.
    """
    if len(arrays["threshold"]) == 1:
        return arrays
    _, threshold, precision, recall = arrays["threshold"]
    calibration = [precision, recall, 0.0] if precision < 0.9 else [precision, recall]
    return arrays | {"threshold": np.array([threshold]), "calibration": np.array(calibration)}


# Checkpoints


def checkpoint_from_format_1(checkpoint: dict[str, Any], module: Any) -> dict[str, Any]:
    """Gives format 2. In format 1 the module kept the history, the best weights and the fused engine's state."""
    old = checkpoint["state_dict"]
    is_graph = "best_vectors" in old
    extra, best_weights = (old.pop("_extra_state"), {}) if is_graph else old.pop("_extra_state")
    history, best, threshold, means = extra
    batches = math.ceil(module.trainer.datamodule.batches / module.trainer.world_size)
    done = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]["total"]["ready"]
    if "fused.table" in old:
        done = _from_fused_engine(checkpoint, module, batches)

    # Each step had added its value over the number of batches to a mean.
    sums = {name: [mean * batches, done % batches] for name, mean in means.items() if done % batches}
    scales = {name: ("fraction", True, not name.startswith("train/"), "") for name in without(best, "train/loss")}
    state = {"threshold": threshold, "batches_done": done, "_validated_at": -1, "_sums": sums, "scales": scales}
    if is_graph:  # its best is the encoder's output, whose threshold is then chosen again in float64
        best_weights = {"_extra_state": state | {"fixed_vectors": old.pop("best_vectors")}}
        levels = old.pop("model.levels", None)
        old = {key.replace("model.", "network.", 1): value for key, value in old.items()}
        if "network.objective._extra_state" in module.state_dict():
            old["network.objective._extra_state"] = levels
    else:
        best_weights = {f"model.{key}": value for key, value in best_weights.items()}
        best_weights["_extra_state"] = state | {"_validated_at": done}

    callbacks = checkpoint["callbacks"]
    callbacks["RunCheckpoint"] = callbacks.pop("Keeper")
    callbacks["BestEpoch"] = {"history": history, "best": best, "weights": best_weights}
    return checkpoint | {"state_dict": module.state_dict() | old | {"_extra_state": state}}


def _from_fused_engine(checkpoint: dict[str, Any], module: Any, batches: int) -> int:
    """Moves the engine's padded arrays to the encoder and the optimiser. Gives the number of steps taken."""
    import torch

    old = checkpoint["state_dict"]
    table, moments, marks = (old.pop(f"fused.{name}") for name in ("table", "moments", "marks"))
    width, steps = old["model.encoder.table"].shape[1], int(marks[:, 0].max())
    old |= {"model.encoder.table": table[:, :width], "model.last_paid": marks[:, 0]}

    [optimizer], [scheduler] = module.configure_optimizers()
    [group] = optimizer.param_groups
    progress = steps / (batches * module.trainer.max_epochs)
    group["lr"] = group["initial_lr"] * module.schedule.lr_factor(progress, steps // batches)
    means, squares = (half[:, :width] for half in moments.chunk(2, 1))
    if isinstance(optimizer, torch.optim.Adam):
        state = {"exp_avg": means, "exp_avg_sq": squares, "step": torch.tensor(float(steps))}
    else:
        state = {"mean": means, "square": squares, "step": steps}
    checkpoint["optimizer_states"] = [optimizer.state_dict() | {"state": {0: state}}]
    checkpoint["lr_schedulers"] = [scheduler["scheduler"].state_dict()]
    return steps


def checkpoint_from_format_2(checkpoint: dict[str, Any], module: Any) -> None:
    """In place. Counters and the threshold were among the weights, in a run's checkpoint and in a user's own."""
    weights, start = checkpoint["state_dict"], checkpoint.get("start", {})
    checkpoint["run_state"] = _run_state(weights, module, start.get("offset"))
    if old := checkpoint.get("callbacks", {}).pop("BestEpoch", None):
        best_weights, best_state = old["weights"], {}
        if best_weights:
            best_weights = weights | best_weights
            best_state = _run_state(best_weights, module, start.get("offset"))
        epochs = {"history": old["history"], "best": old["best"], "weights": best_weights, "run_state": best_state}
        checkpoint["callbacks"]["RunCheckpoint"] = {"seconds": checkpoint["callbacks"]["RunCheckpoint"]} | epochs


def _run_state(weights: dict[str, Any], module: Any, offset: Any) -> dict[str, Any]:
    """Takes it out of `weights`, and leaves them in the module."""
    old = weights.pop("_extra_state")
    if "lines" in weights and "platt_params" in module.state_dict():
        weights["platt_params"] = weights.pop("lines")
    module.load_state_dict(weights)
    if old.get("fixed_vectors") is not None:  # the best epoch of format 1, which lacks its weights
        module.network.start_at(old["fixed_vectors"])
        offset, module.network.offset = module.network.offset, None

    was_validated = old["_validated_at"] == old["batches_done"]
    state = without(old, "_validated_at", "_sums", "fixed_vectors") | {"offset": offset, "loss_sums": old["_sums"]}
    return state | {"calibrated_for": module.weights_checksum() if was_validated else None}
