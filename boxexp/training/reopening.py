"""Measuring a stored run's model again, on the run's own data."""

from pathlib import Path
from typing import Any

from boxexp.config.settings import Config
from boxexp.errors import require
from boxexp.runs.files import RESULT
from boxexp.runs.folder import read_result, stored_config
from boxexp.runs.storage import load
from boxexp.training.api import foreign_targets, require_own_components
from boxexp.training.assembly import build_task
from boxexp.training.base_task import Task


def needs_trust(config: Config) -> bool:
    return bool(foreign_targets({key: config[key] for key in ("task", "data")}))


def stored_task(run: Path, trust: bool) -> Task:
    config = stored_config(run)
    if not trust:
        require_own_components({key: config[key] for key in ("task", "data")}, run)
    return build_task(config)


def stored_datamodule(run: Path, task: Task) -> Any:
    """Its data is read again, and refused if it has changed."""
    config, fix = stored_config(run), "For a model of names, give the hierarchy with --truth."
    path = config["data"].get("path")
    require(not path or Path(path).exists(), f"The data of {run} is not at {path}. {fix}")
    datamodule = task.datamodule(config)
    if (run / RESULT).exists():
        is_unchanged = read_result(run)["data"]["fingerprint"] == datamodule.summary()["fingerprint"]
        require(is_unchanged, f"The data has changed since {run} was made. {fix}")
    return datamodule


def evaluate_run(run: Path, every: bool, trust: bool) -> dict[str, Any]:
    """Empty if its task measures nothing again."""
    task = stored_task(run, trust)
    if type(task).evaluate is Task.evaluate:
        return {}
    return task.evaluate(load(run, trust=trust), stored_datamodule(run, task), every)
