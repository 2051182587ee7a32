"""From what Hydra composed to plain settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from boxexp.errors import UserError, require
from boxexp.experiments.hardware import register_resolvers
from boxexp.experiments.settings import Settings, drop_leftovers
from boxexp.runs.storage import load_model

_PACKAGE = Path(__file__).parents[1]
CONFIGS = next(folder for folder in (_PACKAGE / "configs", _PACKAGE.parent / "configs") if folder.is_dir())

register_resolvers()

_BOX_GROUPS = ("parameterization", "intersection", "volume")
_NOT_FOR_CONSTRUCTORS = ("lazy", "batch_size", "min_batches", "negatives", "filter_negatives")


def options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONFIGS / group).glob("*.yaml"))


def resolve(config: DictConfig, hydra: Any) -> Settings:
    """Every value resolved, with the choice of each group under `choices`. `hydra` is Hydra's own config."""
    choices = {group: name for group, name in hydra.runtime.choices.items() if not group.startswith("hydra/")}
    require(choices["experiment"], f"Choose an experiment, as in experiment=NAME: {', '.join(options('experiment'))}.")
    typed = [override.key_or_group for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task))]
    if choices["geometry"] in ("poincare", "euclidean"):
        for key in typed:
            require(
                key.split(".")[0] not in _BOX_GROUPS, f"{key} is for boxes, and this is geometry={choices['geometry']}."
            )

    try:
        swapped = set(typed) & set(choices) - {"experiment"} | ({"initializer"} if "geometry" in typed else set())
        raw: Any = OmegaConf.to_container(config)
        for group in swapped & set(raw):
            if "_target_" in raw[group]:
                drop_leftovers(group, raw[group], typed, _NOT_FOR_CONSTRUCTORS)
            else:
                raw[group] = {}
        raw.pop("hydra", None)
        if raw["start_from"] and "dim" not in typed:
            raw["dim"] = load_model(str(config.start_from)).geometry.dim
        settings: Any = OmegaConf.to_container(OmegaConf.create(raw), resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    for key, node in settings.items():
        require(key not in choices or isinstance(node, dict), f"{key} is a group. Choose one of {options(key)}.")
    if (
        settings["data"].get("path") and "subtree" in settings["data"]
    ):  # an experiment's own choice of subtree gives way to a file
        require(
            "data.subtree" not in typed or not settings["data"]["subtree"],
            "data.subtree is for WordNet, not data.path.",
        )
        settings["data"]["subtree"] = None
    return settings | {"choices": choices}


def settings_for(overrides: Sequence[str]) -> Settings:
    """The settings that `boxexp train` would run with these overrides."""
    with initialize_config_dir(str(CONFIGS), version_base="1.3"):
        config = compose("config", list(overrides), return_hydra_config=True)
    return resolve(config, config.hydra)
