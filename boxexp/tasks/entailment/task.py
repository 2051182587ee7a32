"""The task of entailment, from its config."""

from typing import Any

from boxexp.config.instantiation import instantiate, target
from boxexp.config.settings import Config
from boxexp.encoders import SentenceEncoder
from boxexp.errors import require
from boxexp.tasks.entailment.datamodule import EntailmentDataModule
from boxexp.tasks.entailment.module import EntailmentModule, require_directed
from boxexp.training.assembly import build_regularizer
from boxexp.training.base_task import Task


class EntailmentTask(Task):
    """The task of learning which sentences entail which, chosen by `task=entailment`."""

    datamodule_type = EntailmentDataModule

    def module(self, config: Config, datamodule: EntailmentDataModule, **options: Any) -> EntailmentModule:
        require(
            issubclass(target(config, "encoder"), SentenceEncoder), "Sentences need encoder=lstm or encoder=roberta."
        )
        geometry, roles = instantiate(config, "geometry"), instantiate(config, "entailment")
        require_directed(objective := instantiate(config, "objective", geometry=geometry))  # before any download
        regularizer = build_regularizer(config, geometry)
        encoder = instantiate(config, "encoder", roles.width(geometry), datamodule.sentences)
        datamodule.tokenize(encoder)
        return EntailmentModule(
            datamodule.split, encoder, geometry, objective, roles=roles, regularizer=regularizer, **options
        )

    def unused_keys(self, config: Config, datamodule: EntailmentDataModule, module: EntailmentModule) -> list[str]:
        held_out = datamodule.split.valid is not datamodule.split.train
        return ["regularizer.lazy"] if held_out else ["regularizer.lazy", "data.validation_pairs"]

    def summary(self, module: EntailmentModule, config: Config) -> list[str]:
        frozen, layers = config["encoder"].get("frozen_layers"), config["encoder"].get("layers") or "all the"
        tuned = [] if frozen is None else [f"Trained through {layers} layers, {frozen} of them frozen."]
        return super().summary(module, config) + tuned
