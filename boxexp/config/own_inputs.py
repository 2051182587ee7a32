"""What a run depends on beside its config and its data: a user's own code, and the files that it starts from."""

import hashlib
import inspect
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from boxexp.config.instantiation import Config, components, flattened
from boxexp.errors import UserError
from boxexp.runs.descriptions import INSTALLED, import_named
from boxexp.runs.files import ARRAYS


def source_files(targets: Iterable[str]) -> list[Path]:
    """Of the modules that define those that are the user's own. What such a module imports is not followed."""
    found = set()
    for name in (name for name in targets if not name.startswith(INSTALLED)):
        with suppress(UserError, TypeError, OSError):  # it is missing, or has no file, as in a notebook
            found.add(Path(inspect.getfile(import_named(name))))
    return sorted(found)


def own_inputs(config: Config) -> str | None:
    """A digest of them, if there are any. A run is reused only while it stays the same."""
    flat, digest = flattened(config), hashlib.sha256()
    files = source_files(str(node["_target_"]) for node in components(config))
    files += [Path(str(flat.get("start_from")), ARRAYS), Path(str(flat.get("encoder.vectors")))]
    for path in (files := [path for path in files if path.is_file()]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16] if files else None
