"""The task of placing terms, from its config."""

import re
from typing import Any

from boxexp.config.instantiation import check_value, instantiate, target
from boxexp.config.settings import Config, flattened
from boxexp.encoders import SentenceEncoder
from boxexp.errors import require
from boxexp.runs.descriptions import describe
from boxexp.tasks.placement.datamodule import PlacementDataModule
from boxexp.tasks.placement.module import PlacementModule, require_suited
from boxexp.training.base_task import Task

_KEYS = {"scorer": str, "negatives": int}


class PlacementTask(Task):
    """The task of finding the parent of a new term, chosen by `task=placement`."""

    datamodule_type, distributable = PlacementDataModule, False

    def check(self, config: Config) -> None:
        both = config["data"].get("path") and config["data"].get("subtree")
        require(not both, "data.subtree is for WordNet, not data.path.")
        require("_target_" not in config["regularizer"], "A regulariser is not for placement. Use regularizer=none.")
        require(config["placement"].keys() == _KEYS.keys(), f"The keys of placement are {', '.join(_KEYS)}.")
        idle = config["placement"]["scorer"] == "ranker" and config["choices"]["geometry"] != "box"
        require(not idle, "placement.scorer=ranker has no geometry. Use placement.scorer=both or geometry.")

    def module(self, config: Config, datamodule: PlacementDataModule, **options: Any) -> PlacementModule:
        reads_text = issubclass(target(config, "encoder"), SentenceEncoder)
        require(reads_text, "Placement needs encoder=frozen, encoder=roberta or encoder=lstm.")
        settings = {key: check_value(f"placement.{key}", config["placement"][key], kind) for key, kind in _KEYS.items()}
        geometry = instantiate(config, "geometry")
        require_suited(objective := instantiate(config, "objective", geometry=geometry))  # before any download
        encoder = instantiate(config, "encoder", geometry.width, datamodule.texts)
        return PlacementModule(datamodule.split, encoder, geometry, objective, **settings, **options)

    def unused_keys(self, config: Config, datamodule: PlacementDataModule, module: PlacementModule) -> list[str]:
        """An objective gives only its score, so the keys of its loss do nothing."""
        parts = flattened(describe(module.scorer.score))
        scoring = {name for key in parts if not re.search(r"\b(geometry|ball)\.", key) for name in key.split(".")}
        unused = [f"objective.{key}" for key in config["objective"] if key not in scoring]
        if config["placement"]["scorer"] == "ranker":
            unused += ["objective", "geometry.parameterization"]
        if config["placement"]["scorer"] != "geometry":
            unused.append("placement.negatives")
        return [*unused, "data.split_seed"] if datamodule.split_dir else unused

    def summary(self, module: PlacementModule, config: Config) -> list[str]:
        split = module.split
        knows = "the training nodes alone" if split.saved is split.train else f"all {len(split.saved):,} nodes"
        return [*super().summary(module, config), f"The saved model knows {knows}. Try `boxexp place RUN TEXT`."]
