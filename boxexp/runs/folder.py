"""The run folder, and the rule that no run writes over another."""

import csv
import json
import logging
import platform
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from boxexp import __version__
from boxexp.config.settings import Config, require_whole, without
from boxexp.errors import MachineError, UserError, first_paragraph, require
from boxexp.io.writing import atomic, remove_scratch, write_json, write_text
from boxexp.runs.files import ARRAYS, CHECKPOINT, CONFIG, DESCRIPTION, EPISODES, HISTORY, PREVIOUS, RESULT, RUN_FILES
from boxexp.runs.migration import migrate_config
from boxexp.runs.source import source_commit
from boxexp.runs.storage import NUMBER, checksum, opened, require_shape

FORMAT, CONFIG_FORMAT = 1, 4  # the first is that of the JSON files

_LIBRARIES = ("torch", "pytorch-lightning", "hydra-core", "numba", "numpy")

_CONFIG = {"data": dict, "choices?": {"experiment": str}, "published?": dict | None}
_RESULT = {
    **dict.fromkeys(["experiment", "engine", "protocol", "chosen_on?"], str),
    "metrics": {"*": NUMBER},
    "scales?": {"*": {"unit": str, "higher_is_better": bool}},
    **dict.fromkeys(["summary?", "warnings?"], list),
    "paired?": {"fingerprint": str, "groups": {"*": list}},
    "seconds": {"train": NUMBER},
    "data": {"fingerprint": str},
    "config": _CONFIG | {"dim": int, "seed": int},
    "versions": {"boxexp": str},
    "source?": {"digest": str, "commit": str | None},
}

History = list[dict[str, float]]
Result = dict[str, Any]
Source = dict[str, Any]  # the digests of what a run is made from, which `Identity` describes


class Damaged(UserError):
    """One of a run's files is missing, or cannot be what boxexp wrote."""


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Keeps other processes from writing there. A folder that is still empty at the end is removed."""
    lock = FileLock(folder / ".lock", timeout=0.5)  # a killed run's workers take a moment to follow it
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise UserError(f"Another process is writing to {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise MachineError(f"Cannot write a run to {folder}: {error.strerror or error}.") from error
    try:
        remove_scratch(folder)
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def require_new(folder: Path) -> None:
    fix = "Choose another folder, or delete that one."
    require(not (folder / RESULT).exists(), f"{folder} holds a finished run. {fix}")
    for name in RUN_FILES:
        require(not (folder / name).exists(), f"{folder} already holds {name}. {fix} `boxexp resume` carries a run on.")


def is_set_aside(folder: Path) -> bool:
    return bool(re.fullmatch(r"\.old\d+", folder.suffix))


def _require_known(path: Path, version: int, newest: int) -> None:
    require(version <= newest, f"The format of {path} is {version}, which needs a newer boxexp.")


def as_yaml(config: Any) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def write_config(folder: Path, config: Config, source: Source) -> None:
    source_commit()  # as it is now, and not when the run ends
    write_text(folder / CONFIG, f"# format: {CONFIG_FORMAT}\n# source: {json.dumps(source)}\n{as_yaml(config)}")


def read_source(folder: Path) -> Source:
    """Empty if the folder does not say. Before format 4 it had at most the digest of boxexp's code."""
    with suppress(OSError, ValueError):
        if mark := re.search(rb"^# source: (.+)", (folder / CONFIG).read_bytes(), re.MULTILINE):
            text = mark[1].decode().strip()
            return json.loads(text) if text.startswith("{") else {"digest": text}
    return {}


def read_config(folder: Path) -> Config:
    """That of a run of `boxexp train` is given in today's format."""
    try:
        content = (folder / CONFIG).read_bytes()
        mark = re.match(rb"# format: (\d+)", content)
        config, version = yaml.safe_load(content), int(mark[1]) if mark else 1
        _require_known(folder / CONFIG, version, CONFIG_FORMAT)
        require_shape(config, _CONFIG)
        return migrate_config(config, version) if "choices" in config else config
    except (OSError, yaml.YAMLError, TypeError, LookupError, AttributeError) as error:
        raise Damaged(f"{folder / CONFIG} is damaged: {first_paragraph(error)}") from error


def stored_config(folder: Path) -> Config:
    """The config of a run that can be trained or judged again."""
    config = read_config(folder)
    if "choices" not in config:
        raise Damaged(f"{folder} was not made by `boxexp train`, so it cannot be resumed. Run its command again.")
    try:
        require_whole(config)
    except UserError as error:
        raise Damaged(f"{folder / CONFIG} is damaged: {error}") from error
    return config


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        return False


def latest_checkpoint(folder: Path) -> Path | None:
    """The newest that is whole. None if the run stopped before its first."""
    last, previous = folder / CHECKPOINT, folder / PREVIOUS
    if _is_whole(last):
        return last
    if _is_whole(previous):
        if last.exists():
            logging.getLogger(__name__).warning(f"{last} is cut short or damaged. Going on from the one before it.")
        return previous.replace(last)
    for path in (last, previous):
        if path.exists():
            raise Damaged(
                f"{path} is cut short or damaged. The best model so far is untouched. "
                "Restore the file, or delete it to train again from the start."
            )
    return None


def inputs_of(run: Path) -> list[Path]:
    """The files and folders that a run was read from, and its own files."""
    inputs = [run / name for name in RUN_FILES]
    with suppress(UserError):  # a model may have been saved alone
        config = read_config(run)
        for key, value in (config["data"] | config.get("encoder", {})).items():
            if key.endswith(("path", "_dir", "vectors", "taxonomy")) and isinstance(value, str) and value:
                inputs += _places_of(Path(value).expanduser(), run)
    return inputs


def _places_of(stored: Path, run: Path) -> list[Path]:
    """Where an input may be now. It may have moved with the run, and `embed` of release 0.2 kept a relative path."""
    if stored.is_absolute() and stored.exists():
        return [stored]
    tails = [Path(*stored.parts[first:]) for first in range(stored.is_absolute(), len(stored.parts))]
    places = (folder / tail for folder in (Path.cwd(), run, *run.resolve().parents) for tail in tails)
    return [place for place in places if place.is_file()]


def write_history(folder: Path, history: History) -> None:
    columns = list(dict.fromkeys(column for row in history for column in row))
    with atomic(folder / HISTORY) as scratch, scratch.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(history)


def read_history(folder: Path) -> History:
    path = folder / HISTORY
    require(path.is_file(), f"{folder} has no {HISTORY}: only a trained run has curves.")
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            history = [{key: float(value) for key, value in row.items() if value} for row in csv.DictReader(file)]
        require(history and all("epoch" in row for row in history), "it lists no epochs")
    except (OSError, ValueError, TypeError, csv.Error) as error:
        raise Damaged(f"{path} is damaged: {error}.") from error
    return history


def write_episodes(folder: Path, accuracies: list[float]) -> None:
    """The accuracy of each test episode, from which paired differences are taken."""
    write_json(folder / EPISODES, {"format": FORMAT, "accuracies": [round(a, 6) for a in accuracies]}, indent=None)


def read_stored(path: Path, shape: dict[str, Any]) -> dict[str, Any]:
    """One of a run's JSON files, with at least the keys in `shape`."""
    try:
        content = json.loads(path.read_bytes())
        if (version := int(content["format"])) <= FORMAT:
            require_shape(content, shape)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Damaged(f"{path} is damaged: {error}.") from error
    _require_known(path, version, FORMAT)
    return content


def read_result(folder: Path) -> Result:
    require((folder / RESULT).is_file(), f"There is no finished run in {folder}: it has no {RESULT}.")
    return {"warnings": []} | read_stored(folder / RESULT, _RESULT)  # earlier releases may have left them out


def predates_0_3(result: Result) -> bool:
    return result.get("versions", {}).get("boxexp", "").startswith(("0.1.", "0.2."))


def read_finished(folder: Path) -> Result:
    """The result of a run whose model is still the one that it measured."""
    result = read_result(folder)
    if measured := result.get("model_sha256"):
        try:
            with opened(folder) as description:
                require(checksum(folder) == measured, f"{ARRAYS} is damaged, or comes from another run.")
                require(measured in description["sha256"], f"{DESCRIPTION} comes from another run.")
        except UserError as error:
            raise Damaged(str(error)) from error
    return result


def write_result(folder: Path, warnings: list[str], **content: Any) -> Result:
    """Written last: its presence marks a finished run."""
    versions = {"boxexp": __version__, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    source = without(read_source(folder), "data") | {"commit": source_commit()}
    result = {"format": FORMAT, **content, "warnings": list(dict.fromkeys(warnings))}
    result |= {"model_sha256": checksum(folder), "versions": versions, "source": source}
    write_json(folder / RESULT, result)
    return result
