"""The contract of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from boxexp.config.instantiation import Config, instantiate, target
from boxexp.errors import require
from boxexp.training.base_datamodule import TaskDataModule
from boxexp.training.base_module import TaskModule

_PRECISIONS = {"32-true": "float32", "16-mixed": "mixed float16", "bf16-mixed": "mixed bfloat16"}


class Task(ABC):
    """The base class of tasks. It makes a datamodule and a module from a config, and says what a run saves and
    shows.
    """

    datamodule_type: type = TaskDataModule

    def check(self, config: Config) -> None:
        """Refuses the keys that are for another task, before any data is read."""
        require(config["engine"] in ("auto", "autograd"), f"engine={config['engine']} is for graphs. Use engine=auto.")
        require(not config["mining"], "Mining is for graphs. Use mining=none.")
        require(not config["start_from"], "start_from matches nodes by name, so it is for graphs.")
        require(config["testing"] != "always", "testing=always is for graphs.")

    def datamodule(self, config: Config, **more: Any) -> Any:
        kind, needed = target(config, "data"), self.datamodule_type
        fits = not isinstance(kind, type) or issubclass(kind, needed)
        require(fits, f"{type(self).__name__} needs data that is a {needed.__name__}, and {kind.__name__} is not.")
        fix = "Give a number, or 'data.split_seed=${seed}' for another split at each seed."
        require(config["data"].get("split_seed", 0) is not None, f"data.split_seed cannot be null. {fix}")
        return instantiate(config, "data", seed=config["seed"], **more)

    @abstractmethod
    def module(self, config: Config, datamodule: Any, **options: Any) -> TaskModule:
        """`options` are for the constructor of `TaskModule`: the optimizer, schedule, metrics, monitor and seed."""

    def solver(self, config: Config, datamodule: Any) -> Callable[[Path], dict[str, Any]] | None:
        """For a baseline that trains nothing: a function from its folder to its `metrics`, `engine` and so on."""
        return None

    def unused_keys(self, config: Config, datamodule: Any, module: Any) -> list[str]:
        """The keys that were passed to something, although nothing that was built depends on them."""
        return []

    def save(self, module: Any, folder: Path) -> None:
        """Called with the module as it was at its best epoch."""
        module.to_model().save(folder)

    def summary(self, module: Any, config: Config) -> list[str]:
        """Sentences to print above the metrics of a finished run."""
        hardware = module.run_metadata()["hardware"]
        precision = _PRECISIONS.get(hardware["precision"], hardware["precision"])
        device = "the CPU" if hardware["device"] == "cpu" else f"a GPU ({hardware['device']})"
        several = f", in each of {hardware['processes']} processes" if hardware["processes"] > 1 else ""
        return [f"Ran on {device} in {precision}{several}."]
