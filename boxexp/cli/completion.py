"""Shell completion. The script that Hydra installs calls `boxexp -sc query=SHELL`, with the line in COMP_LINE."""

import io
import os
import re
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

from boxexp.cli.commands import COMMANDS


def _flags(command: str) -> list[str]:
    with redirect_stdout(text := io.StringIO()), suppress(SystemExit):
        import_module(f"boxexp.cli.{command}").main(["--help"])
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text.getvalue(), re.MULTILINE)


def _paths(start: str) -> list[str]:
    folder = start[: start.rfind("/") + 1]
    with suppress(OSError):
        return [folder + path.name + "/" * path.is_dir() for path in Path(folder or ".").iterdir()]
    return []


def main(arguments: list[str]) -> None:
    _, *words = re.split(r"\s+", os.environ.get("COMP_LINE", "boxexp ").lstrip())
    if not arguments[-1].startswith("query=") or (words[:1] == ["train"] and words[1:]):
        os.environ["COMP_LINE"] = " ".join(["boxexp", *words[1:]])
        return import_module("boxexp.cli.train").main(arguments)
    command, start = (words[0], words[-1]) if words else ("", "")
    if len(words) <= 1:
        offered = list(COMMANDS)
    elif command in COMMANDS and start.startswith("-"):
        offered = _flags(command)
    else:
        offered = _paths(start)
        if command == "reproduce":
            offered += import_module("boxexp.config.composition").options("tables")
    separator = "\n" if arguments[-1] == "query=fish" else " "
    return print(separator.join(sorted(word for word in offered if word.startswith(start))))
