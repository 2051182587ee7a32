"""Which code made a run: boxexp's own, and the user's."""

import ast
import hashlib
import importlib.machinery
import importlib.util
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from boxexp.config.settings import INSTALLED, Config, components, import_named
from boxexp.errors import UserError
from boxexp.runs.files import sha256_of

_PACKAGE = Path(__file__).parents[1]
_CHANGE_NO_RESULT = ("checks", "cli", "plots", "reproduce", "sweeps", "tables")
_LIBRARIES = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages(), str(_PACKAGE)]

_imported_late: set[str] = set()  # by a call while some run trained, which a later run would not see happen


@cache
def source_digest() -> str:
    """Of all of boxexp's code that trains or scores."""
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        if (name := path.relative_to(_PACKAGE)).parts[0] not in _CHANGE_NO_RESULT:
            digest.update(name.as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def _git(*words: str) -> str:
    command = "git", "--no-optional-locks", "-C", str(_PACKAGE.parent), *words
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@cache
def source_commit() -> str | None:
    """None unless boxexp runs from a checkout. It ends in -dirty if the code or the configs have been edited since."""
    if not (_PACKAGE.parent / ".git").exists():  # git would find the repository of whoever installed it
        return None
    try:
        commit = _git("rev-parse", "HEAD")
        return f"{commit}-dirty" if _git("status", "--porcelain", "boxexp", "configs") else commit
    except (OSError, subprocess.CalledProcessError):
        return None


def user_code(config: Config, newly_imported: Iterable[str] = ()) -> dict[str, str]:
    """The digest of each module of the user's that the config's components import, however indirectly."""
    waiting = _component_modules(config)
    if not waiting:
        return {}
    packages = {name.partition(".")[0] for name in waiting}
    _imported_late.update(name for name in newly_imported if _is_users(name, set()))
    waiting += _imported_late

    digests = {}
    while waiting:
        name = waiting.pop()
        if name not in digests and _is_users(name, packages):
            digests[name] = _digest_as_loaded(name)
            waiting += _imports_of(name)
    return dict(sorted(digests.items()))


def digest_on_disk(module: str) -> str:
    """Empty if it has no file."""
    path = _file_of(module)
    return (sha256_of(path) or "")[:16] if path else ""


def _digest_as_loaded(name: str) -> str:
    """A file may be edited in the middle of a sweep, whose later jobs still run the code that was imported."""
    if module := sys.modules.get(name):
        return vars(module.__spec__ or module).setdefault("boxexp_digest", digest_on_disk(name))
    return digest_on_disk(name)


def _component_modules(config: Config) -> list[str]:
    modules = []
    for name in (str(node["_target_"]) for node in components(config)):
        if not name.startswith(INSTALLED):
            with suppress(UserError, AttributeError):  # which building the component will report
                modules += [import_named(name).__module__, *_with_parents(name)]
    return modules


def _with_parents(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _file_of(name: str) -> Path | None:
    """It imports nothing."""
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
    else:
        spec = _find_spec(name)
        file = spec.origin if spec else None
    return Path(file) if isinstance(file, str) and Path(file).is_file() else None


def _find_spec(name: str) -> importlib.machinery.ModuleSpec | None:
    package, _, module = name.rpartition(".")
    with suppress(ImportError, ValueError):
        if not package or package in sys.modules:
            return importlib.util.find_spec(name)
        if (parent := _find_spec(package)) and parent.submodule_search_locations:
            return importlib.machinery.PathFinder.find_spec(module, list(parent.submodule_search_locations))
    return None


def _is_users(name: str, packages: set[str]) -> bool:
    """An installed module counts only if it has been imported, and is in the same package as a component."""
    if not (path := _file_of(name)):
        return False
    if any(path.is_relative_to(folder) for folder in _LIBRARIES):
        return name in sys.modules and name.partition(".")[0] in packages
    return True


def _imports_of(name: str) -> Iterator[str]:
    """Whatever its statements import, those in functions included, and the modules that its globals come from."""
    for value in list(vars(sys.modules[name]).values()) if name in sys.modules else ():
        if isinstance(value, ModuleType):
            yield value.__name__
        elif callable(value):
            yield str(getattr(value, "__module__", ""))

    path = _file_of(name)
    assert path
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    with suppress(SyntaxError, ValueError):  # it is compiled, or being edited
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield from _with_parents(alias.name)
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    yield from _with_parents(f"{module}.{alias.name}")
