"""The difference between two few-shot runs, episode by episode."""

from pathlib import Path
from typing import Any

import numpy as np

from boxexp.errors import require
from boxexp.runs.folder import EPISODES, read_result, read_stored


def _episodes(result: dict[str, Any]) -> dict[str, Any]:
    """All that decides which episodes are tested."""
    config = result["config"]
    shape = {f"data.{key}": config["data"][key] for key in ("ways", "shots", "queries")}
    drawn = {"seed": config["seed"], "episodes.test": config["episodes"]["test"]}
    return drawn | shape | {"images": result["data"]["fingerprint"]}


def episode_differences(run: Path, baseline: Path) -> np.ndarray:
    """The accuracy of `run` less that of `baseline`, on each test episode."""
    results = [read_result(folder) for folder in (run, baseline)]
    for folder, result in zip((run, baseline), results, strict=True):
        require("episodes" in result["config"], f"{folder} is not a few-shot run, so it has no episodes to pair.")
    ours, theirs = map(_episodes, results)
    unlike = [key for key in ours if ours[key] != theirs[key]]
    require(not unlike, f"The runs were tested on different episodes: they differ in {' and '.join(unlike)}.")
    return np.subtract(
        *(read_stored(folder / EPISODES, {"accuracies": list})["accuracies"] for folder in (run, baseline))
    )
