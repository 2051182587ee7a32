"""Many runs in one process, each recorded as it ends, so that a stopped study carries on where it was."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import boxexp
from boxexp.config.composition import config_for
from boxexp.errors import Diverged
from boxexp.runs.source import source_digest


def run(overrides: list[str], test: bool) -> dict:
    """The metrics of `boxexp train` with these overrides, and its seconds. Keeps no run.

    Without `test` no test pair is scored. A run that fails has no metrics.
    """
    logging.getLogger("boxexp").setLevel(logging.ERROR)
    with TemporaryDirectory() as folder:
        try:
            result = boxexp.train(
                *overrides, "trainer.enable_progress_bar=false", *["testing=never"] * (not test), out=folder
            )
        except Diverged:
            return {}
    return result["metrics"] | {"epoch": result["best_epoch"], "seconds": result["seconds"]["train"]}


class Journal:
    """A file with a line of JSON for each finished run. One made by other code or configs is run again."""

    def __init__(self, path: Path, test: bool) -> None:
        self.path, self.test = path, test
        path.parent.mkdir(parents=True, exist_ok=True)
        self.done, self._keys = {}, {}
        for line in path.read_text().splitlines() if path.exists() else []:
            with suppress(json.JSONDecodeError):  # a line that a crash cut short
                entry = json.loads(line)
                self.done[entry.get("key")] = entry["result"]

    def run(self, overrides: list[str]) -> dict:
        if (words := tuple(overrides)) not in self._keys:
            made_of = json.dumps([source_digest(), config_for(overrides)], sort_keys=True)
            self._keys[words] = hashlib.sha256(made_of.encode()).hexdigest()[:16]
        if (key := self._keys[words]) not in self.done:
            self.done[key] = run(overrides, self.test)
            with self.path.open("a") as file:
                file.write("\n" + json.dumps({"key": key, "overrides": overrides, "result": self.done[key]}))
        return self.done[key]
