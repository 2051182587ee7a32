"""The task of placing terms, from its config."""

from typing import Any

from boxexp.config.instantiation import Config, check_value, instantiate, target
from boxexp.encoders import SentenceEncoder
from boxexp.errors import require
from boxexp.tasks.placement.datamodule import PlacementDataModule
from boxexp.tasks.placement.module import PlacementModule, require_suited
from boxexp.training.base_task import Task

_KEYS = {"scorer": str, "negatives": int}


class PlacementTask(Task):
    """The task of finding the parent of a new term, chosen by `task=placement`."""

    datamodule_type = PlacementDataModule

    def check(self, config: Config) -> None:
        super().check(config)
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

    def summary(self, module: PlacementModule, config: Config) -> list[str]:
        split = module.split
        knows = "the training nodes alone" if split.saved is split.train else f"all {len(split.saved):,} nodes"
        return [*super().summary(module, config), f"The saved model knows {knows}. Try `boxexp place RUN TEXT`."]
