"""What a run depends on beside its config and its data: a user's own code, and the files that it starts from."""

import hashlib
import inspect
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from boxexp.errors import UserError
from boxexp.experiments.settings import Settings, flattened
from boxexp.runs.descriptions import INSTALLED, import_named
from boxexp.runs.storage import NUMBERS


def source_files(targets: Iterable[str]) -> list[Path]:
    """Of the modules that define those that are the user's own. What such a module imports is not followed."""
    found = set()
    for name in (name for name in targets if not name.startswith(INSTALLED)):
        with suppress(UserError, TypeError):  # building it will say what is wrong
            found.add(Path(inspect.getfile(import_named(name))))
    return sorted(found)


def own_inputs(settings: Settings) -> str | None:
    """A digest of them, if there are any. A run is reused only while it stays the same."""
    flat, digest = flattened(settings), hashlib.sha256()
    files = source_files(value for key, value in flat.items() if key.endswith("_target_"))
    files += [Path(str(flat.get("start_from")), NUMBERS), Path(str(flat.get("encoder.vectors")))]
    for path in (files := [path for path in files if path.is_file()]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16] if files else None
