"""From Hydra's overrides to the plain, resolved config that a run follows and stores."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hydra import compose, initialize_config_dir
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from boxexp.config.inheritance import ConfigFiles, inherit
from boxexp.config.instantiation import takes, target
from boxexp.config.settings import Config, flattened, is_path_key, require_whole, set_key
from boxexp.config.usage import Typed, reached_settings
from boxexp.errors import UserError, require

_PACKAGE = Path(__file__).parents[1]
CONFIGS = next(folder for folder in (_PACKAGE / "configs", _PACKAGE.parent / "configs") if folder.is_dir())
_BOX_GROUPS = ("parameterization", "intersection", "volume")
_RECIPES = ["default", "published"]  # a recipe has no keys: it only selects variant/EXPERIMENT_RECIPE.yaml
_KEYWORDS = ("", "exact", "published")  # which a key for a path may have in place of one


class Composed(NamedTuple):
    config: Config  # every value resolved, with the choice of each group under `choices`
    typed: Typed


def if_gpu(on_gpu: Any, on_cpu: Any, *, _root_: Any) -> Any:
    import torch

    return on_gpu if _root_.trainer.accelerator != "cpu" and torch.cuda.is_available() else on_cpu


def nearest(number: Any, values: dict[Any, Any]) -> Any:
    """`${nearest:${data.shots},{1: A, 5: B}}` is the value whose key is nearest the number."""
    return values[min(values, key=lambda key: abs(float(key) - number) if isinstance(number, int | float) else 0)]


for _resolver in (if_gpu, nearest):
    OmegaConf.register_new_resolver(_resolver.__name__, _resolver, replace=True)
for _recipe in _RECIPES:
    ConfigStore.instance().store(_recipe, {}, group="recipe", package="_global_")


def options(group: str) -> list[str]:
    return _RECIPES if group == "recipe" else sorted(path.stem for path in (CONFIGS / group).glob("*.yaml"))


def require_experiment(chosen: object) -> None:
    require(chosen, f"Choose an experiment, as in experiment=NAME: {', '.join(options('experiment'))}.")


@cache
def built_in_targets() -> set[str]:
    texts = (path.read_text("utf-8") for path in CONFIGS.rglob("*.yaml"))
    return {name for text in texts for name in re.findall(r"_target_: (\S+)", text)}


def resolve(composed: DictConfig, hydra: Any) -> Composed:
    """`hydra` is Hydra's own config."""
    try:
        with chdir(hydra.runtime.cwd) if hydra.job.chdir else nullcontext():  # paths start where the command was typed
            return _resolve(composed, hydra)
    except OmegaConfBaseException as error:
        raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from error


def _resolve(composed: DictConfig, hydra: Any) -> Composed:
    choices = {group: name for group, name in hydra.runtime.choices.items() if not group.startswith("hydra/")}
    require_experiment(choices["experiment"])
    folders = [Path(source.path) for source in hydra.runtime.config_sources if source.schema == "file"]
    files = ConfigFiles(list(dict.fromkeys([CONFIGS, *folders])))
    _require_no_namesake(choices, files)
    typed = [override.key_or_group for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task))]

    raw: Any = OmegaConf.to_container(composed)
    raw.pop("hydra", None)
    require_whole(raw)
    given = inherit(raw, choices, typed, files)
    _require_recipe(choices, given, files)
    _drop_leftovers(raw, choices, given, files)
    _require_box_parts(raw)
    if adjust := getattr(target(raw, "task"), "adjust", None):
        adjust(raw, given)

    config: Any = OmegaConf.to_container(OmegaConf.create(raw), resolve=True, throw_on_missing=True)
    for key, node in config.items():
        require(key not in choices or isinstance(node, dict), f"{key} is a group. Choose one of {options(key)}.")
    _anchor_paths(config)
    if hydra.mode == RunMode.MULTIRUN and "group" in config["logger"]:
        config["logger"]["group"] = config["logger"]["group"] or Path(hydra.sweep.dir).name

    switched_on = [key for key in _off_by_default(files) if key in given]
    settings = reached_settings(typed + switched_on, raw | {"hydra": OmegaConf.to_container(hydra)}, config)
    return Composed(config | {"choices": choices}, settings)


def _require_no_namesake(choices: dict[str, str], files: ConfigFiles) -> None:
    """Hydra would take the built-in file, and ignore the user's in silence."""
    for name in (f"{group}/{choice}" for group, choice in choices.items()):
        if files.is_built_in(name):
            built_in, *others = files.paths(name)
            for path in others:
                is_copy = path.read_bytes() == built_in.read_bytes()
                require(is_copy, f"{path} has the name of a built-in file. Rename it.")


def _require_recipe(choices: dict[str, str], given: list[str], files: ConfigFiles) -> None:
    if choices["recipe"] != "published":
        return
    recipes = [files.overlay(name, "variant", choices) for name in files.lineage(choices["experiment"])]
    known = [name.removesuffix("_published") for name in options("variant")]
    require(any(recipes), f"recipe=published is for {', '.join(known)}, and experiments that inherit from them.")
    for group in given:
        is_fixed = any(f"{group}._target_" in recipe for recipe in recipes)
        require(not is_fixed, f"recipe=published fixes the {group}. Leave out one of the two.")


def _drop_leftovers(raw: Config, choices: dict[str, str], given: list[str], files: ConfigFiles) -> None:
    """Removes what an experiment set for a component that the user has since replaced.

    A value carries over to a new component that has the same key, unless that one takes it from elsewhere.
    """
    swapped = (set(given) & set(choices) & set(raw)) - {"callbacks", "metrics"}
    if "geometry" in swapped and "initializer" in raw:
        swapped.add("initializer")
    for group in swapped:
        node = raw[group]
        if "_target_" not in node:
            own = {key.partition(".")[0] for key in files.settings(f"{group}/{choices[group]}")}
            raw[group] = {name: value for name, value in node.items() if name in own or f"{group}.{name}" in given}
            continue
        for name, value in files.read(f"{group}/{choices[group]}").items():
            if (name == "_target_" or "${" in str(value)) and f"{group}.{name}" not in given:
                node[name] = value
        for name in list(node):
            if not (takes(target(raw, group), name) or name == "lazy" or f"{group}.{name}" in given):
                del node[name]

    for group in (key.removesuffix("._target_") for key in given if key.endswith("._target_")):
        if group in choices and "_target_" in raw.get(group, ()):  # the file's keys may be for its own class alone
            kind, usual = target(raw, group), files.read(f"{group}/{choices[group]}")
            for name in [name for name in usual if name in raw[group] and f"{group}.{name}" not in given]:
                if not (takes(kind, name) or name in ("lazy", "_target_", "_partial_")):
                    del raw[group][name]

    if "objective" in swapped and not getattr(target(raw, "objective"), "needs_warmup", False):
        drop_warmup(raw, given)


def drop_warmup(raw: Config, given: list[str]) -> None:
    """An experiment's warm-up is for its own objective and start. One that the user asked for stays."""
    if raw["schedule"].get("warmup_share") and "schedule.warmup_share" not in given:
        raw["schedule"] |= {key: 0.0 for key in ("warmup_share", "settle_share") if f"schedule.{key}" not in given}


def _require_box_parts(raw: Config) -> None:
    users = str([raw["geometry"], raw["objective"]])
    for group in _BOX_GROUPS:
        is_missing = f"${{{group}}}" in users and "_target_" not in (raw.get(group) or ())
        require(not is_missing, f"{group} is null or missing. Choose one of {options(group)}.")


def _anchor_paths(config: Config) -> None:
    """Makes paths absolute, so that a run resumes from any folder. Hub names and keywords stay as they are."""
    for key, value in flattened(config).items():
        if is_path_key(key) and value not in (None, *_KEYWORDS) and os.path.exists(str(value)):  # noqa: PTH110
            set_key(config, key, str(Path(str(value)).absolute()))


def _off_by_default(files: ConfigFiles) -> list[str]:
    """If a user's experiment sets one of these, its task must read it, as if it had been typed."""
    root = files.read("config")
    groups = [entry for entry in root["defaults"] if isinstance(entry, dict)]
    return [key for node in (root, *groups) for key, value in node.items() if value in (None, "none")]


@contextmanager
def hydra_for(config_dir: Path | None = None) -> Iterator[Any]:
    """Hydra, with the built-in configs and then those in a user's folder. A caller's own Hydra is put back after."""
    require(config_dir is None or config_dir.is_dir(), f"There is no folder {config_dir}.")
    callers, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        with initialize_config_dir(str(CONFIGS), version_base="1.3"):
            hydra: Any = GlobalHydra.instance().hydra
            if config_dir:
                search_path = hydra.config_loader.get_search_path()
                search_path.prepend("user", f"file://{config_dir.absolute()}", SearchPathQuery(provider="schema"))
                hydra.config_loader.repository.initialize_sources(search_path)
            yield hydra
    finally:
        GlobalHydra.instance().hydra = callers


def compose_overrides(overrides: Sequence[str], config_dir: Path | None = None) -> DictConfig:
    with hydra_for(config_dir):
        return compose("config", list(overrides), return_hydra_config=True)


def config_for(overrides: Sequence[str], config_dir: Path | None = None) -> Config:
    """The config that `boxexp train` would run with these overrides."""
    composed = compose_overrides(overrides, config_dir)
    return resolve(composed, composed.hydra).config
