"""The runs that some tables need."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from boxexp import __version__
from boxexp.config.composition import CONFIGS
from boxexp.config.overrides import PATH_KEYS
from boxexp.config.own_inputs import source_files
from boxexp.errors import UserError
from boxexp.io.archives import state_of
from boxexp.runs.folder import Result, read_finished
from boxexp.runs.source import source_digest
from boxexp.sweeps.jobs import UNFINISHED, read_job
from boxexp.sweeps.reproduce.inputs import Input
from boxexp.tables.declared import Table


class Run(NamedTuple):
    """While its `stamp` stays the same, a finished run is reused without composing its config or reading its data."""

    name: str  # its folder, within the output
    overrides: tuple[str, ...]
    seconds: float
    stamp: str
    error: str | None  # why it cannot start

    def outcome(self, out: Path) -> Result | str:
        """Its result, or why it has none."""
        if self.error or not (job := read_job(out / self.name, self.stamp)):
            return self.error or UNFINISHED
        try:
            return job.error or read_finished(out / self.name)
        except UserError as error:
            return str(error)


def plan(table: Table, budget: str, found: Input, more: Sequence[str], config_dir: Path | None) -> dict[str, Run]:
    """By name. `more` are overrides for every run, which change no result."""
    state = cache(lambda path: state_of(Path(path)))
    configs = [
        state(folder) for folder in (*sorted(set(CONFIGS.iterdir()) - {CONFIGS / "tables"}), config_dir) if folder
    ]
    texts = [*more, *(path.read_text("utf-8") for path in (config_dir.rglob("*.yaml") if config_dir else ()))]
    texts += [word for cell in table.cells(budget).values() for word in cell.overrides]
    configs += map(state, source_files(re.findall(r"_target_(?:=|: *)([\w.]+)", "\n".join(texts))))
    runs = {}
    for cell in table.cells(budget).values():
        for seed in cell.seeds:
            overrides = *cell.overrides, *found.overrides, *more, f"seed={seed}"
            pairs = (override.partition("=")[::2] for override in overrides)
            files = [state(value.strip("'\"")) for key, value in pairs if key in PATH_KEYS]
            stamp = hashlib.sha256(
                ascii([__version__, source_digest(), configs, files, overrides]).encode()
            ).hexdigest()[:16]
            name = cell.run_folder(seed)
            runs[name] = Run(name, overrides, cell.seconds, stamp, found.error)
    return runs
