"""The task of classifying items into a hierarchy, from its config."""

from typing import Any

from boxexp.config.instantiation import check_value, factory, instantiate, takes, target
from boxexp.config.settings import Config
from boxexp.encoders import FrozenEncoder
from boxexp.errors import require
from boxexp.tasks.classification.datamodule import ItemsDataModule, TextDataModule
from boxexp.tasks.classification.heads import Head
from boxexp.tasks.classification.metrics import METRICS
from boxexp.tasks.classification.model import ClassificationModel
from boxexp.tasks.classification.module import ClassificationModule
from boxexp.training.base_task import Task
from boxexp.training.machine import reuse_freed_memory


class ClassificationTask(Task):
    """The task of classifying items into a hierarchy, chosen by `task=classification`."""

    datamodule_type, distributable = ItemsDataModule, False

    def check(self, config: Config) -> None:
        require(issubclass(target(config, "head"), Head), "A head subclasses boxexp.tasks.classification.Head.")
        encoder = target(config, "encoder")
        if issubclass(target(config, "data"), TextDataModule):
            require(issubclass(encoder, FrozenEncoder), "Classifying text needs encoder=frozen, with any encoder.name.")
        else:
            require(takes(encoder, "features"), "Classifying features needs encoder=mlp, or one of your own like it.")

    def module(self, config: Config, datamodule: ItemsDataModule, **options: Any) -> ClassificationModule:
        split, head = datamodule.split, factory(config, "head")
        reuse_freed_memory()
        if split.features is not None:
            return ClassificationModule(split, factory(config, "encoder"), head, config["dim"], **options)
        baselines = check_value("baselines", config["baselines"], bool)
        encoder = instantiate(config, "encoder", 1, [])  # only its pooled vectors are read, and not its own head
        return ClassificationModule(split, encoder, head, baselines=baselines, **options)

    def unused_keys(self, config: Config, datamodule: ItemsDataModule, module: ClassificationModule) -> list[str]:
        return [] if datamodule.draws_a_split else ["data.split_seed"]

    def evaluate(self, model: ClassificationModel, datamodule: ItemsDataModule, every: bool) -> dict[str, Any]:
        test = datamodule.split.test
        require(len(test), "This run had no test items. Give data.test_path when you train.")
        predictions = model.predictions(test.inputs, test.labels)
        return {name: metric(predictions) for name, metric in METRICS.items()}

    def summary(self, module: ClassificationModule, config: Config) -> list[str]:
        lines = super().summary(module, config)
        logged = {name.partition("/")[2] for name in module.metric_info}
        if "cosine_accuracy" in logged and "svm_accuracy" not in logged:
            lines.append("The SVM baseline is left out, as there are too many examples and labels for it.")
        return [*lines, "Try `boxexp classify RUN --items FILE`."]
