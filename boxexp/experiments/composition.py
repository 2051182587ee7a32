"""From what Hydra composed to plain settings."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from boxexp.errors import UserError, require
from boxexp.experiments.data import SAMPLING
from boxexp.experiments.hardware import if_gpu, mixed_precision
from boxexp.experiments.own_inputs import own_inputs
from boxexp.experiments.settings import Settings, drop_leftovers
from boxexp.runs.storage import load_model

_PACKAGE = Path(__file__).parents[1]
CONFIGS = next(folder for folder in (_PACKAGE / "configs", _PACKAGE.parent / "configs") if folder.is_dir())

_BOX_GROUPS = ("parameterization", "intersection", "volume")
PATH_KEYS = ("start_from", "data.path", "data.split_dir", "encoder.name", "encoder.vectors")


def _nearest(number: Any, values: dict[Any, Any]) -> Any:
    """`${nearest:${data.shots},{1: A, 5: B}}` is the value whose key is nearest the number."""
    return values[min(values, key=lambda key: abs(float(key) - number) if isinstance(number, int | float) else 0)]


for _name, _resolver in {"if_gpu": if_gpu, "mixed_precision": mixed_precision, "nearest": _nearest}.items():
    OmegaConf.register_new_resolver(_name, _resolver, replace=True)  # type: ignore[arg-type]


def options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONFIGS / group).glob("*.yaml"))


def require_experiment(chosen: object) -> None:
    require(chosen, f"Choose an experiment, as in experiment=NAME: {', '.join(options('experiment'))}.")


@cache
def built_in_targets() -> set[str]:
    return {
        name for path in CONFIGS.rglob("*.yaml") for name in re.findall(r"_target_: (\S+)", path.read_text("utf-8"))
    }


def _anchor_paths(settings: Settings) -> None:
    """Makes paths absolute, so that a run resumes from any folder. Hub names and keywords stay as they are."""
    for *group, key in (path.split(".") for path in PATH_KEYS):
        node = settings[group[0]] if group else settings
        if node.get(key) not in (None, "", "exact", "published") and os.path.exists(str(node[key])):  # noqa: PTH110
            node[key] = str(Path(str(node[key])).absolute())


def _require_no_namesake(choices: dict[str, str], sources: Any) -> None:
    """Hydra would take the built-in file, and ignore the user's in silence."""
    for source in (source for source in sources if source.schema == "file" and Path(source.path) != CONFIGS):
        for file in (f"{group}/{name}.yaml" for group, name in choices.items()):
            clash = (CONFIGS / file).is_file() and Path(source.path, file).is_file()
            same = clash and Path(source.path, file).read_bytes() == (CONFIGS / file).read_bytes()
            require(not clash or same, f"{Path(source.path, file)} has the name of a built-in file. Rename it.")


def resolve(config: DictConfig, hydra: Any) -> Settings:
    """Every value resolved, with the choice of each group under `choices`. `hydra` is Hydra's own config."""
    choices = {group: name for group, name in hydra.runtime.choices.items() if not group.startswith("hydra/")}
    require_experiment(choices["experiment"])
    _require_no_namesake(choices, hydra.runtime.config_sources)
    if choices["recipe"] == "published":
        known = [name.removesuffix("_published") for name in options("variant") if name.endswith("_published")]
        require(choices["experiment"] in known, f"recipe=published is for {', '.join(known)}.")
    typed = [override.key_or_group for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task))]
    fixed = choices["recipe"] == "published" and choices["data"] == "wordnet"
    require(not (fixed and "optimizer" in typed), "recipe=published fixes the optimizer. Leave out one of the two.")
    if choices["geometry"] in ("poincare", "euclidean"):
        for key in typed:
            require(
                key.split(".")[0] not in _BOX_GROUPS, f"{key} is for boxes, and this is geometry={choices['geometry']}."
            )

    try:
        raw: Any = OmegaConf.to_container(config)
        swapped = {*typed, *raw.pop("swapped", ())} & set(choices) - {"experiment"}  # a search's winner lists its own
        swapped |= {"initializer"} if "geometry" in swapped else set()
        for group in swapped & set(raw):
            if "_target_" in raw[group]:
                drop_leftovers(group, raw[group], typed, ("lazy", *SAMPLING))
            else:
                raw[group] = {}
        raw.pop("hydra", None)
        if raw["start_from"] not in (None, "exact") and "dim" not in typed:
            raw["dim"] = load_model(str(config.start_from)).geometry.dim
        settings: Any = OmegaConf.to_container(OmegaConf.create(raw), resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    for key, node in settings.items():
        require(key not in choices or isinstance(node, dict), f"{key} is a group. Choose one of {options(key)}.")
    _anchor_paths(settings)
    if settings["data"].get("path") and "subtree" in settings["data"]:  # an experiment's subtree gives way to a file
        require(
            "data.subtree" not in typed or not settings["data"]["subtree"],
            "data.subtree is for WordNet, not data.path.",
        )
        settings["data"]["subtree"] = None
    if hydra.mode == RunMode.MULTIRUN and "group" in settings["logger"]:
        settings["logger"]["group"] = settings["logger"]["group"] or Path(hydra.sweep.dir).name
    digest = own_inputs(settings)
    return settings | ({"own_inputs": digest} if digest else {}) | {"choices": choices}


def is_for_hydra(override: str) -> bool:
    return override.lstrip("+").startswith("hydra")


def quoted(text: str) -> str:
    """As the value of an override, whatever symbols it holds."""
    return QuotedString(text, Quote.single).with_quotes()


@contextmanager
def hydra_for(config_dir: Path | None = None) -> Iterator[Any]:
    """Hydra, with the built-in configs and then those in a user's folder."""
    with initialize_config_dir(str(CONFIGS), version_base="1.3"):
        hydra: Any = GlobalHydra.instance().hydra
        if config_dir:
            search_path = hydra.config_loader.get_search_path()
            search_path.prepend("user", f"file://{config_dir.absolute()}", SearchPathQuery(provider="schema"))
            hydra.config_loader.repository.initialize_sources(search_path)
        yield hydra


def settings_for(overrides: Sequence[str], config_dir: Path | None = None) -> Settings:
    """The settings that `boxexp train` would run with these overrides."""
    with hydra_for(config_dir):
        config = compose("config", list(overrides), return_hydra_config=True)
    return resolve(config, config.hydra)
