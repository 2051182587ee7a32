"""The error for a user's mistake, which the command line prints without a traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class UserError(ValueError):
    """One short message that names the cause, the file and line where there is one, and the fix."""


class Diverged(UserError):
    """Training failed: its loss exploded, or its model degenerated."""


class MachineError(UserError):
    """The disk or the memory gave out, which says nothing of a job's settings."""


_NO_MEMORY = ("allocate memory", "out of memory", "failed to map segment", "bad_alloc", "allocation failed")


@contextmanager
def enough_memory() -> Iterator[None]:
    """Each library has its own error for this."""
    try:
        yield
    except (MemoryError, RuntimeError, OSError, ImportError) as error:
        if not isinstance(error, MemoryError) and not any(words in str(error).lower() for words in _NO_MEMORY):
            raise
        cause = f" ({first_paragraph(error)[:200]})" if str(error) else ""
        fix = "Give the job more, or use a smaller dim, batch or data set."
        raise MachineError(f"There is not enough memory{cause}. {fix}") from error


def suggestion(word: str, choices: Iterable[str], count: int = 1) -> str:
    """' Did you mean ...?' with the nearest spellings, or nothing if none is near."""
    nearest = get_close_matches(word, list(choices), n=count)
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""


def first_paragraph(error: BaseException) -> str:
    """The first paragraph of a library's error, on one line."""
    return " ".join(str(error).strip().split("\n\n")[0].split())


def explain_os_error(error: OSError) -> str:
    what = f"use {error.filename}" if error.filename else "write the output" if error.errno == errno.ENOSPC else "go on"
    return f"Cannot {what}: {error.strerror or first_paragraph(error)}."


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
