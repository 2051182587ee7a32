"""Shell completion. The script that Hydra installs calls `boxexp -sc query=SHELL`, with the line in COMP_LINE.

A script that is generated from the parsers could not complete the keys and values of a config, as Hydra's does.
"""

import argparse
import os
import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path


def main(arguments: list[str], parsers_with: Callable[[str], dict[str, argparse.ArgumentParser]]) -> None:
    """`parsers_with(command)` has the parser of every command, and the arguments of that one."""
    _, *words = re.split(r"\s+", os.environ.get("COMP_LINE", "boxexp ").lstrip())
    if not arguments[-1].startswith("query=") or (words[:1] == ["train"] and words[1:]):
        os.environ["COMP_LINE"] = " ".join(["boxexp", *words[1:]])
        import_module("boxexp.cli.train").main(arguments)
        return

    command, start = (words[0], words[-1]) if words else ("", "")
    parsers = parsers_with(command)
    if len(words) <= 1:
        offered = list(parsers)
    elif command in parsers and start.startswith("-"):
        offered = list(parsers[command]._option_string_actions)
    else:
        offered = _paths(start)
        if command in ("reproduce", "tune"):
            offered += import_module("boxexp.config.composition").options("tables")
    separator = "\n" if arguments[-1] == "query=fish" else " "
    print(separator.join(sorted(word for word in offered if word.startswith(start))))


def _paths(start: str) -> list[str]:
    folder = start[: start.rfind("/") + 1]
    with suppress(OSError):
        return [f"{folder}{path.name}/" if path.is_dir() else folder + path.name for path in Path(folder).iterdir()]
    return []
