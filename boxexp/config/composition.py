"""From Hydra's overrides to the plain, resolved config that a run follows and stores."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from boxexp.config.instantiation import Config, takes, target
from boxexp.config.overrides import PATH_KEYS
from boxexp.config.own_inputs import own_inputs
from boxexp.config.released import FORMER_TARGETS, TARGETS, upgraded
from boxexp.config.resolvers import register_resolvers
from boxexp.config.stored import require_whole
from boxexp.config.usage import Typed, reached_settings
from boxexp.errors import UserError, require
from boxexp.runs.storage import opened

_PACKAGE = Path(__file__).parents[1]
CONFIGS = next(folder for folder in (_PACKAGE / "configs", _PACKAGE.parent / "configs") if folder.is_dir())

_BOX_GROUPS = ("parameterization", "intersection", "volume")
_RECIPES = ["default", "published"]  # a recipe has no keys: it only selects variant/EXPERIMENT_RECIPE.yaml

register_resolvers()
for _recipe in _RECIPES:
    ConfigStore.instance().store(_recipe, {}, group="recipe", package="_global_")


def options(group: str) -> list[str]:
    return _RECIPES if group == "recipe" else sorted(path.stem for path in (CONFIGS / group).glob("*.yaml"))


def require_experiment(chosen: object) -> None:
    require(chosen, f"Choose an experiment, as in experiment=NAME: {', '.join(options('experiment'))}.")


@cache
def built_in_targets() -> set[str]:
    texts = (path.read_text("utf-8") for path in CONFIGS.rglob("*.yaml"))
    return {name for text in texts for name in re.findall(r"_target_: (\S+)", text)} | FORMER_TARGETS


def _require_no_namesake(choices: dict[str, str], sources: Any) -> None:
    """Hydra would take the built-in file, and ignore the user's in silence."""
    for source in (source for source in sources if source.schema == "file" and Path(source.path) != CONFIGS):
        for file in (f"{group}/{name}.yaml" for group, name in choices.items()):
            clash = (CONFIGS / file).is_file() and Path(source.path, file).is_file()
            same = clash and Path(source.path, file).read_bytes() == (CONFIGS / file).read_bytes()
            require(not clash or same, f"{Path(source.path, file)} has the name of a built-in file. Rename it.")


def _require_recipe_and_parts(raw: Config, choices: dict[str, str], typed: list[str]) -> None:
    if choices["recipe"] == "published":
        known = [name.removesuffix("_published") for name in options("variant") if name.endswith("_published")]
        require(choices["experiment"] in known, f"recipe=published is for {', '.join(known)}.")
        fixed = choices["data"] == "wordnet" and "optimizer" in typed
        require(not fixed, "recipe=published fixes the optimizer. Leave out one of the two.")
    readers = str([raw[key] for key in ("geometry", "objective")])
    for group in (group for group in _BOX_GROUPS if f"${{{group}}}" in readers):
        require("_target_" in (raw.get(group) or ()), f"{group} is null or missing. Choose one of {options(group)}.")


def _own_settings(group: str, name: str, sources: Any) -> Config:
    """What the yaml of that choice says, before any experiment changes it."""
    files = (Path(source.path, group, f"{name}.yaml") for source in sources if source.schema == "file")
    return next((yaml.safe_load(file.read_bytes()) or {} for file in files if file.is_file()), {})


def _drop_leftovers(raw: Config, choices: dict[str, str], typed: list[str], sources: Any) -> None:
    """Removes what an experiment set for a component that the command line has since replaced.

    A value carries over to a new component that has the same key, unless that one takes it from elsewhere.
    """
    swapped = set(typed) & set(choices) - {"experiment"}
    swapped |= {"initializer"} if "geometry" in swapped else set()
    for group in swapped & set(raw) - {"callbacks", "metrics"}:
        if "_target_" not in (node := raw[group]):
            raw[group] = {name: value for name, value in node.items() if f"{group}.{name}" in typed}
            continue
        for name, value in _own_settings(group, choices[group], sources).items():
            if (name == "_target_" or "${" in str(value)) and f"{group}.{name}" not in typed:
                node[name] = TARGETS.get(value, value) if name == "_target_" else value
        for name in list(node):
            if not (takes(target(raw, group), name) or name == "lazy" or f"{group}.{name}" in typed):
                del node[name]


def _drop_needless_warmup(raw: Config, typed: list[str]) -> None:
    """An experiment's warm-up is for its own objective, and for a start at random."""
    if not raw["schedule"].get("warmup_share") or "schedule.warmup_share" in typed:
        return
    if raw["start_from"] or ("objective" in typed and not getattr(target(raw, "objective"), "needs_warmup", False)):
        raw["schedule"] |= {key: 0.0 for key in ("warmup_share", "settle_share") if f"schedule.{key}" not in typed}


def _anchor_paths(config: Config) -> None:
    """Makes paths absolute, so that a run resumes from any folder. Hub names and keywords stay as they are."""
    for *group, key in (path.split(".") for path in PATH_KEYS):
        node = config[group[0]] if group else config
        if node.get(key) not in (None, "", "exact", "published") and os.path.exists(str(node[key])):  # noqa: PTH110
            node[key] = str(Path(str(node[key])).absolute())


def resolve(composed: DictConfig, hydra: Any) -> tuple[Config, Typed]:
    """Every value resolved, with the choice of each group under `choices`; and what the user typed.

    `hydra` is Hydra's own config.
    """
    with chdir(hydra.runtime.cwd) if hydra.job.chdir else nullcontext():  # paths are from where the command was typed
        return _resolve(composed, hydra)


def _resolve(composed: DictConfig, hydra: Any) -> tuple[Config, Typed]:
    choices = {group: name for group, name in hydra.runtime.choices.items() if not group.startswith("hydra/")}
    require_experiment(choices["experiment"])
    _require_no_namesake(choices, hydra.runtime.config_sources)
    typed = [override.key_or_group for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task))]
    try:
        container: Any = OmegaConf.to_container(composed)
        container.pop("hydra", None)
        require_whole(raw := upgraded(container))
        chosen = [*typed, *raw.pop("swapped", ())]  # a search's winner lists the keys that its trial was given
        _drop_leftovers(raw, choices, chosen, hydra.runtime.config_sources)
        _drop_needless_warmup(raw, chosen)
        _require_recipe_and_parts(raw, choices, typed)
        if raw["start_from"] not in (None, "exact") and "dim" not in typed:
            with opened(str(composed.start_from)) as earlier:
                raw["dim"] = earlier.get("geometry", {}).get("dim", raw["dim"])
        config: Any = OmegaConf.to_container(OmegaConf.create(raw), resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    for key, node in config.items():
        require(key not in choices or isinstance(node, dict), f"{key} is a group. Choose one of {options(key)}.")
    _anchor_paths(config)
    if config["data"].get("path") and "subtree" in config["data"]:  # an experiment's subtree gives way to a file
        both = "data.subtree" in typed and config["data"]["subtree"]
        require(not both, "data.subtree is for WordNet, not data.path.")
        config["data"]["subtree"] = None
    if hydra.mode == RunMode.MULTIRUN and "group" in config["logger"]:
        config["logger"]["group"] = config["logger"]["group"] or Path(hydra.sweep.dir).name
    digest = own_inputs(config)
    settings = reached_settings(typed, raw | {"hydra": OmegaConf.to_container(hydra)}, config)
    return config | ({"own_inputs": digest} if digest else {}) | {"choices": choices}, settings


@contextmanager
def hydra_for(config_dir: Path | None = None) -> Iterator[Any]:
    """Hydra, with the built-in configs and then those in a user's folder. A caller's own Hydra is put back after."""
    require(config_dir is None or config_dir.is_dir(), f"There is no folder {config_dir}.")
    theirs, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        with initialize_config_dir(str(CONFIGS), version_base="1.3"):
            hydra: Any = GlobalHydra.instance().hydra
            if config_dir:
                search_path = hydra.config_loader.get_search_path()
                search_path.prepend("user", f"file://{config_dir.absolute()}", SearchPathQuery(provider="schema"))
                hydra.config_loader.repository.initialize_sources(search_path)
            yield hydra
    finally:
        GlobalHydra.instance().hydra = theirs


def compose_overrides(overrides: Sequence[str], config_dir: Path | None = None) -> DictConfig:
    with hydra_for(config_dir):
        return compose("config", list(overrides), return_hydra_config=True)


def config_for(overrides: Sequence[str], config_dir: Path | None = None) -> Config:
    """The config that `boxexp train` would run with these overrides."""
    composed = compose_overrides(overrides, config_dir)
    return resolve(composed, composed.hydra)[0]
