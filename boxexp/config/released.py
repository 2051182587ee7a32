"""What configs said in earlier releases. Stored configs are read through this, and users' yamls through its names."""

from boxexp.config.instantiation import Config, components

TARGETS = {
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
# Release 0.1 had no `task`. It learned a graph unless the config had one of these keys.
_GRAPH = {"_target_": "boxexp.tasks.graph.GraphTask"}
_TASKS = {"entailment": "boxexp.tasks.entailment.EntailmentTask", "episodes": "boxexp.tasks.fewshot.FewShotTask"}
_GRAPH_DATA = {"replace": "both", "direct_edges": False}


def upgraded(config: Config) -> Config:
    """With today's names, and a default for each key that has been added."""
    for node in components(config):
        node["_target_"] = TARGETS.get(str(node["_target_"]), node["_target_"])
    added = {"task": _GRAPH, "monitor": "auto", "callbacks": {}, "metrics": {}, "mining": {}}
    config = config | {key: value for key, value in added.items() if key not in config}
    if (
        isinstance(config.get("data"), dict)
        and config["data"].get("_target_") == TARGETS["boxexp.data.sources.load_split"]
    ):
        config["data"] = config["data"] | {k: v for k, v in _GRAPH_DATA.items() if k not in config["data"]}
    data = config.get("data")
    if isinstance(data, dict) and data.get("cycles") == "merge" and not data.get("path"):
        config["data"] = data | {"cycles": "error"}  # it was the default, and means nothing without a file
    implied = [task for key, task in _TASKS.items() if key in config]
    return config | {"task": {"_target_": implied[0]}} if implied and config["task"] == _GRAPH else config


_DRAW_A_SPLIT = tuple(f"{name}DataModule" for name in ("Graph", "Entailment", "FewShot", "Placement"))
_NO_WARMUP = ("objectives.Link", "objectives.Prototype", "geometries.Boxes", "geometries.Order", "geometries.Disks")


def from_format_2(config: Config) -> Config:
    """A stored config of release 0.2 or 0.1, with the split that it had, and the epochs that it could choose from."""
    data, schedule, seed = dict(config["data"]), dict(config["schedule"]), config["seed"]
    if data.get("split_seed") is None and ("split_seed" in data or data["_target_"].endswith(_DRAW_A_SPLIT)):
        data["split_seed"] = seed
    if data["_target_"].endswith("FewShotDataModule") and data["split_seed"] != seed:
        data["episode_seed"] = seed
    epochs = config["trainer"].get("max_epochs") or 0
    warmup = int(schedule.get("warmup_share", 0) * epochs)
    if warmup > 0 and any(config[key]["_target_"].endswith(_NO_WARMUP) for key in ("objective", "geometry")):
        barred = warmup + max(round(schedule.get("settle_share", 0) * epochs), 1)
        schedule |= {"warmup_share": 0.0, "settle_share": min(barred / epochs, 1.0)}
    # Those releases showed a published figure beside runs that it does not describe.
    return config | {"data": data, "schedule": schedule, "published": None}
