"""A user's experiment that inherits from another is that one, with the user's file in place of overrides.

Hydra alone would find overlays by the name of the chosen experiment, and so miss those of its parent.
"""

from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname, join

import yaml

from boxexp.config.settings import Config, flattened, is_under, set_key, without

_OVERLAYS = {"variant": "recipe", "tuned": "encoder"}  # and the group that chooses each; the first wins


class ConfigFiles:
    """The yamls in some folders, by Hydra's names for them. The first folder has the built-in ones."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders

    def paths(self, name: str) -> list[Path]:
        paths = (folder / f"{name}.yaml" for folder in self.folders)
        return [path for path in paths if path.is_file()]

    def is_built_in(self, name: str) -> bool:
        return (self.folders[0] / f"{name}.yaml").is_file()

    def read(self, name: str) -> Config:
        """Empty if there is no such file."""
        paths = self.paths(name)
        return (yaml.safe_load(paths[0].read_bytes()) or {}) if paths else {}

    def included(self, name: str) -> list[str]:
        """The files that its defaults list names."""
        entries = (entry for entry in self.read(name).get("defaults", []) if isinstance(entry, str))
        return [join(dirname(name), entry).lstrip("/") for entry in entries if entry != "_self_"]

    def settings(self, name: str) -> Config:
        """By dotted key, with those of the files that it includes, other than experiments."""
        settings: Config = {}
        for other in self.included(name):
            if dirname(other) != "experiment":
                settings |= self.settings(other)
        return settings | flattened(without(self.read(name), "defaults"))

    def swapped_groups(self, name: str) -> list[str]:
        entries = (entry for entry in self.read(name).get("defaults", []) if isinstance(entry, dict))
        return [key.removeprefix("override ").lstrip("/") for entry in entries for key in entry]

    def lineage(self, experiment: str) -> Iterator[str]:
        """That experiment, and those that it inherits from, as far as a built-in one."""
        yield experiment
        if not self.is_built_in(f"experiment/{experiment}"):
            for other in reversed(self.included(f"experiment/{experiment}")):
                if dirname(other) == "experiment":
                    yield from self.lineage(other.removeprefix("experiment/"))

    def overlay(self, experiment: str, group: str, choices: dict[str, str]) -> Config:
        return self.settings(f"{group}/{experiment}_{choices[_OVERLAYS[group]]}")


def inherit(raw: Config, choices: dict[str, str], typed: list[str], files: ConfigFiles) -> list[str]:
    """Applies the missed overlays to `raw`. Gives the keys and groups that the user has set, typed or in a file."""
    given = list(typed)
    decided = [key for key in typed if key not in choices]
    for experiment in files.lineage(choices["experiment"]):
        for group in _OVERLAYS:
            for key, value in files.overlay(experiment, group, choices).items():
                if not is_under(key, *decided):
                    set_key(raw, key, value)
                    decided.append(key)

        name = f"experiment/{experiment}"
        if not files.is_built_in(name):
            decided += files.settings(name)
            swapped_later = [group for group in given if group in choices]
            own_keys = flattened(without(files.read(name), "defaults"))
            given += [key for key in own_keys if not is_under(key, *swapped_later)]
            given += files.swapped_groups(name)
    return given
