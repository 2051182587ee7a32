"""What configs called things in release 0.1. Stored configs and users' own yamls are read through this map."""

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
# That release had no `task`. It learned a graph unless the config had one of these keys.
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
