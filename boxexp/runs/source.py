"""Which code made a run."""

import hashlib
import subprocess
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_CHANGE_NO_RESULT = ("checks", "cli", "plots", "sweeps", "tables")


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
        return _git("rev-parse", "HEAD") + "-dirty" * bool(_git("status", "--porcelain", "boxexp", "configs"))
    except (OSError, subprocess.CalledProcessError):
        return None
