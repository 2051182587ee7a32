"""The difference between two few-shot runs, episode by episode."""

from pathlib import Path

import numpy as np

from boxexp.runs.files import EPISODES
from boxexp.runs.folder import read_stored


def episode_differences(run: Path, baseline: Path) -> np.ndarray:
    """The accuracy of `run` less that of `baseline`, on each test episode. They must have had the same test."""
    ours, theirs = (read_stored(folder / EPISODES, {"accuracies": list})["accuracies"] for folder in (run, baseline))
    return np.subtract(ours, theirs)
