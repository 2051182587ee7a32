"""Many runs in one process, each recorded as it ends, so that a stopped study carries on where it was."""

import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # as the command does, before torch is loaded

from boxexp.experiments.assemble import assemble
from boxexp.experiments.composition import settings_for
from boxexp.experiments.train import make_trainer
from boxexp.tasks.base import Diverged


def run(overrides: list[str], test: bool) -> dict:
    """The metrics of `boxexp train` with these overrides, and its seconds. Saves nothing.

    Without `test` no test pair is scored. A run that diverges gives its best epoch until then.
    """
    logging.getLogger("boxexp").setLevel(logging.ERROR)
    settings = settings_for([*overrides, "trainer.enable_progress_bar=false"])
    task = assemble(settings)
    trainer, started = make_trainer(settings, task, Path(), None), time.monotonic()
    with suppress(Diverged):
        trainer.fit(task, datamodule=task.steps)
    seconds = time.monotonic() - started
    return task.best | (task.conclude() if test else {}) | {"seconds": seconds}


class Journal:
    """A file with a line of JSON for each finished run."""

    def __init__(self, path: Path, test: bool) -> None:
        self.path, self.test = path, test
        path.parent.mkdir(parents=True, exist_ok=True)
        self.done = {}
        for line in path.read_text().splitlines() if path.exists() else []:
            with suppress(json.JSONDecodeError):  # a line that a crash cut short
                entry = json.loads(line)
                self.done[tuple(entry["overrides"])] = entry

    def run(self, overrides: list[str]) -> dict:
        if tuple(overrides) not in self.done:
            entry = self.done[tuple(overrides)] = {"overrides": overrides, "result": run(overrides, self.test)}
            with self.path.open("a") as file:
                file.write("\n" + json.dumps(entry, sort_keys=True))
        return self.done[tuple(overrides)]["result"]
