"""The task of few-shot classification, from its config."""

from pathlib import Path
from typing import Any

from boxexp.config.instantiation import instantiate, target
from boxexp.config.settings import Config
from boxexp.encoders import Conv4Encoder, ImageEncoder
from boxexp.errors import require
from boxexp.geometries import Boxes, Poincare, Points
from boxexp.geometries.scores import score_of
from boxexp.objectives import Prototype
from boxexp.runs.folder import write_episodes
from boxexp.tasks.fewshot.datamodule import FewShotDataModule
from boxexp.tasks.fewshot.module import FewShotModule, require_undirected
from boxexp.tasks.fewshot.regions import RegionPrototypes
from boxexp.training.base_task import Task
from boxexp.training.machine import reuse_freed_memory


class FewShotTask(Task):
    """The task of classifying images from a few examples, chosen by `task=fewshot`."""

    datamodule_type = FewShotDataModule

    def datamodule(self, config: Config, **more: Any) -> FewShotDataModule:
        return super().datamodule(config, episodes=instantiate(config, "episodes"))

    def module(self, config: Config, datamodule: FewShotDataModule, **options: Any) -> FewShotModule:
        require(issubclass(target(config, "encoder"), ImageEncoder), "Images need encoder=conv4.")
        require("_target_" not in config["regularizer"], "Images have no regulariser. Use regularizer=none.")
        geometry = instantiate(config, "geometry")
        if not isinstance(geometry, Points):
            require(target(config, "objective") is Prototype, f"geometry={geometry.name} needs objective=prototype.")
            parts = [instantiate(config, key) for key in ("intersection", "volume") if isinstance(geometry, Boxes)]
            geometry = RegionPrototypes(geometry.dim, geometry, score_of(geometry, *parts))
        prototype, objective = (instantiate(config, key, geometry=geometry) for key in ("prototype", "objective"))
        prototype, cone = (objective, None) if isinstance(objective, Prototype) else (prototype, objective)
        require_undirected(cone)  # before any download
        encoder = instantiate(config, "encoder", geometry.width)
        reuse_freed_memory()
        return FewShotModule(datamodule.split, datamodule.episodes, encoder, geometry, prototype, cone, **options)

    def unused_keys(self, config: Config, datamodule: FewShotDataModule, module: FewShotModule) -> list[str]:
        encoder = module.model.encoder
        idle = {
            "episodes.cone_pairs": not module.cone,
            "episodes.riemannian": not isinstance(module.model.geometry, Poincare),
            "prototype": not module.cone,  # the objective is the prototype loss, and has its own copy of these keys
            "data.train_ways": module.split.training.ways < config["data"].get("train_ways", 0),
        }
        if isinstance(encoder, Conv4Encoder):
            idle |= {"encoder.scale": bool(encoder.radius), "encoder.power": bool(encoder.radius) or not encoder.scale}
        return [key for key, is_idle in idle.items() if is_idle]

    def save(self, module: FewShotModule, folder: Path) -> None:
        super().save(module, folder)
        if module.test_accuracies is not None:
            write_episodes(folder, module.test_accuracies.tolist())
