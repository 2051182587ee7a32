"""The data of a run, from its settings."""

from typing import Any

from boxexp.experiments.settings import Settings, build, without

# Under `data.`, but for the task that draws the batches and not for the loader.
SAMPLING = {"batch_size": int, "min_batches": int, "negatives": int, "filter_negatives": bool}


def load_data(settings: Settings) -> Any:
    return build("data", without(settings["data"], *SAMPLING), seed=settings["seed"])
