"""The error for a user's mistake, which the command line prints without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class UserError(ValueError):
    """One short message that names the cause, the file and line where there is one, and the fix."""


def suggestion(word: str, choices: Iterable[str], count: int = 1) -> str:
    """' Did you mean ...?' with the nearest spellings, or nothing if none is near."""
    nearest = get_close_matches(word, list(choices), n=count)
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""


def gist(error: BaseException) -> str:
    """The first paragraph of a library's error, on one line."""
    return " ".join(str(error).strip().split("\n\n")[0].split())


def require(condition: object, message: str) -> None:
    if not condition:
        raise UserError(message)


def how_to_install(extra: str) -> str:
    return f'In boxexp\'s folder: pip install -e ".[{extra}]"'


def optional(module: str, extra: str) -> ModuleType:
    """Imports a module that comes with one of the package's extras."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(f"This needs {error.name}, from the {extra!r} extra. {how_to_install(extra)}") from error
