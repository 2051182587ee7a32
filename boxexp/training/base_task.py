"""The contract of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from boxexp.config.instantiation import instantiate, target
from boxexp.config.settings import Config
from boxexp.errors import require
from boxexp.training.base_datamodule import TaskDataModule
from boxexp.training.base_module import BaseModule

_PRECISIONS = {"32-true": "float32", "16-mixed": "mixed float16", "bf16-mixed": "mixed bfloat16"}


class Task(ABC):
    """The base class of tasks. It makes a datamodule and a module from a config, and saves and judges its model."""

    datamodule_type: type = TaskDataModule
    distributable = True  # can it train on several processes?
    engines: tuple[str, ...] = ("auto", "autograd")  # the values that it takes for the keys `engine` and `testing`
    testing: tuple[str, ...] = ("end", "never")

    @classmethod  # noqa: B027
    def adjust(cls, config: Config, given: list[str]) -> None:
        """May change the config before its interpolations are resolved. `given` has the keys that the user set."""

    def check(self, config: Config) -> None:  # noqa: B027
        """Refuses settings that it cannot honour, before any data is read."""

    def datamodule(self, config: Config, **more: Any) -> Any:
        kind, needed = target(config, "data"), self.datamodule_type
        fits = not isinstance(kind, type) or issubclass(kind, needed)
        require(fits, f"{type(self).__name__} needs data that is a {needed.__name__}, and {kind.__name__} is not.")
        fix = "Give a number, or 'data.split_seed=${seed}' for another split at each seed."
        require(config["data"].get("split_seed", 0) is not None, f"data.split_seed cannot be null. {fix}")
        return instantiate(config, "data", seed=config["seed"], **more)

    @abstractmethod
    def module(self, config: Config, datamodule: Any, **options: Any) -> BaseModule:
        """`options` are for the constructor of `BaseModule`: the optimizer, schedule, metrics, monitor and seed."""

    def pretrain(self, config: Config, datamodule: Any, module: Any, folder: Path) -> None:  # noqa: B027
        """Any stage before the module is fitted. It is called again on resuming, so keep its work in `folder`."""

    def solver(self, config: Config, datamodule: Any) -> Callable[[Path], dict[str, Any]] | None:
        """For a baseline that trains nothing: a function from its folder to its `metrics`, `engine` and so on."""
        return None

    def unused_keys(self, config: Config, datamodule: Any, module: Any) -> list[str]:
        """The keys that were passed to something, although nothing that was built depends on them."""
        return []

    def save(self, module: Any, folder: Path) -> None:
        """Called with the module as it was at its best epoch."""
        module.to_model().save(folder)

    def evaluate(self, model: Any, datamodule: Any, every: bool) -> dict[str, Any]:
        """The test metrics of a saved model, measured again for `boxexp evaluate`. `every` is its flag `--all`.

        Any that this leaves out are given as the run recorded them.
        """
        return {}

    def summary(self, module: Any, config: Config) -> list[str]:
        """Sentences to print above the metrics of a finished run."""
        hardware = module.run_metadata()["hardware"]
        precision = _PRECISIONS.get(hardware["precision"], hardware["precision"])
        device = "the CPU" if hardware["device"] == "cpu" else f"a GPU ({hardware['device']})"
        several = f", in each of {hardware['processes']} processes" if hardware["processes"] > 1 else ""
        return [f"Ran on {device} in {precision}{several}."]
