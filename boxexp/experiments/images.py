"""The task of few-shot classification, from its settings."""

from boxexp.encoders import ImageEncoder
from boxexp.errors import require
from boxexp.experiments.data import load_data
from boxexp.experiments.hardware import reuse_freed_memory
from boxexp.experiments.settings import Settings, build, target
from boxexp.objectives import Link, Prototype
from boxexp.runs.images import ImageModel
from boxexp.tasks.fewshot import FewShotTask
from boxexp.tasks.schedule import Schedule


def fewshot_task(settings: Settings, schedule: Schedule, processes: int) -> FewShotTask:
    require(issubclass(target("encoder", settings["encoder"]), ImageEncoder), "Images need encoder=conv4.")
    require("_target_" not in settings["regularizer"], "Images have no regulariser. Use regularizer=none.")
    geometry, episodes = build("geometry", settings["geometry"]), build("episodes", settings["episodes"])
    prototype = build("prototype", settings["prototype"], geometry=geometry)
    objective = build("objective", settings["objective"], geometry=geometry)
    cone = None if isinstance(objective, Prototype) else objective
    require(
        not cone or (cone.without_directions and not isinstance(cone, Link)),
        f"{type(objective).__name__} is not for images. Use objective=prototype, or uhcone, ghcone or hcone.",
    )
    require(getattr(cone, "level", "norm") == "norm", "Images have no degree. Use objective.level=norm.")
    encoder = build("encoder", settings["encoder"], geometry.width)

    split = load_data(settings)
    model = ImageModel(encoder, geometry, episodes.size, split.gallery.side)
    optimizer = build("optimizer", settings["optimizer"], [*model.parameters(), *objective.parameters()])
    reuse_freed_memory()
    own = prototype if cone else objective
    return FewShotTask(split, episodes, model, own, cone, optimizer, schedule, settings["seed"], processes)
