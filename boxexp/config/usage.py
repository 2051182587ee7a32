"""Refusing an override that nothing in the run reads."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from boxexp.config.settings import Config, flattened, is_incidental, is_under
from boxexp.errors import UserError

Typed = dict[str, list[str]]  # each key that the user typed, with the settings that take their value from it

_REFERENCE = re.compile(r"\$\{(?:oc\.select:)? *(\.*)([\w.]+) *[,}]")
_NOT_SETTINGS = ("choices", "published")


class WatchedConfig(dict[str, Any]):
    """A config that notes which of its top-level keys have been read."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.read: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.read.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self.read.add(key)
        return super().get(key, default)

    def __iter__(self) -> Iterator[str]:
        """With this overridden, Python copies a dict key by key, so whoever takes a copy has read it all."""
        return super().__iter__()

    def items(self) -> Any:
        return dict(self).items()


def reached_settings(keys: Iterable[str], raw: Config, config: Config) -> Typed:
    """`raw` is `config` with its interpolations unresolved. A key that only switches something off is left out."""
    references = [
        (setting, target, bool(dots))
        for setting, text in flattened(raw).items()
        for dots, target in _REFERENCE.findall(str(text))
    ]
    values, typed = flattened(config), {}
    for key in keys:
        reached = [setting for setting, value in values.items() if is_under(setting, key) and value is not None]
        for source in reached:  # which grows
            for setting, target, is_relative in references:
                if is_relative and f".{target}." in f".{source}.":
                    copy = setting
                elif not is_relative and is_under(source, target):
                    copy = setting + source.removeprefix(target)
                else:
                    continue
                if copy not in reached:
                    reached.append(copy)
        if reached and not is_incidental(key):
            typed[key] = reached
    return typed


def require_used(typed: Typed, config: Config, read: Collection[str], unused: Collection[str]) -> None:
    """`read` has top-level keys. `unused` has the settings under them, or groups of those, on which nothing depends."""

    def applies(setting: str) -> bool:
        return setting.partition(".")[0] in {*read, "hydra"} and not is_under(setting, *unused)

    for key, settings in sorted(typed.items(), key=lambda item: -item[0].count(".")):  # a setting before its group
        if any(map(applies, settings)):
            continue
        used = [name for name in flattened(config) if applies(name) and not name.startswith(_NOT_SETTINGS)]
        siblings = [name for name in used if is_under(name, key.partition(".")[0]) and "._" not in name]
        others = siblings or dict.fromkeys(re.sub(r"\..*", ".*", name) for name in used)
        raise UserError(
            f"Nothing in this run uses {key}, so leave it out. "
            f"The keys that apply{' beside it' if siblings else ''} are {', '.join(others)}."
        )
