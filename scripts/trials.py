"""Many runs in one process, each recorded as it ends, so that a stopped study carries on where it was."""

import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # as the command does, before torch is loaded

from boxexp.experiments.composition import settings_for
from boxexp.experiments.train import train
from boxexp.tasks.graph import Diverged


def run(overrides: list[str]) -> dict:
    """The metrics and seconds of `boxexp train` with these overrides. A run that diverges has no metrics."""
    logging.getLogger("boxexp").setLevel(logging.ERROR)
    settings = settings_for([*overrides, "trainer.enable_progress_bar=false"])
    with TemporaryDirectory() as scratch:
        try:
            result = train(settings, Path(scratch) / "run", time.monotonic())
        except Diverged:
            return {"metrics": {}}
    return {key: result[key] for key in ("metrics", "seconds", "best_epoch")}


class Journal:
    """A file with a line of JSON for each finished run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self.done = {}
        for line in path.read_text().splitlines() if path.exists() else []:
            with suppress(json.JSONDecodeError):  # a line that a crash cut short
                entry = json.loads(line)
                self.done[tuple(entry["overrides"])] = entry

    def run(self, overrides: list[str]) -> dict:
        if tuple(overrides) not in self.done:
            entry = self.done[tuple(overrides)] = {"overrides": overrides, "result": run(overrides)}
            with self.path.open("a") as file:
                file.write("\n" + json.dumps(entry, sort_keys=True))
        return self.done[tuple(overrides)]["result"]
