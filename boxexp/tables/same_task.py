"""The one rule for whether runs did the same task. `compare`, sweeps and tables name a winner only if they did."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any, NamedTuple

from boxexp.runs.folder import Result, predates_0_3
from boxexp.tables.wording import listed

# These only put a name to a difference that the fingerprints have shown.
_DATA_KEYS = (
    "path", "val_path", "test_path", "split_dir", "subtree", "split_seed", "closure_percent", "hide_directions",
    "direct_edges", "train_percent", "max_pairs", "validation_pairs", "classes",
)  # fmt: skip


class Mismatch(NamedTuple):
    in_test: bool  # if not, they had the same test, but their training was given different things
    names: tuple[str, ...]

    def __str__(self) -> str:
        what = "were tested on different data" if self.in_test else "were given different things in training"
        return f"{what} ({listed(self.names)})"


def _test_settings(result: Result) -> dict[str, Any]:
    """What decides the test, beside the data's fingerprint."""
    config = result["config"]
    data, trainer = config.get("data", {}), config.get("trainer", {})
    settings = {f"trainer.{key}": trainer.get(key) for key in ("limit_test_batches", "fast_dev_run")}
    if "episodes" in config:
        settings |= {f"data.{key}": data[key] for key in ("ways", "shots", "queries")}
        drawn_by = config["seed"] if predates_0_3(result) else data.get("episode_seed", data.get("split_seed"))
        settings |= {"episodes.test": config["episodes"]["test"], "the seed of the episodes": drawn_by}
    return settings


def _data_keys(first: Result, second: Result) -> list[str]:
    data, other = first["config"]["data"], second["config"]["data"]
    return [f"data.{key}" for key in _DATA_KEYS if data.get(key) != other.get(key)]


def mismatch(first: Result, second: Result) -> Mismatch | None:
    """None if they did the same task."""
    settings, other = _test_settings(first), _test_settings(second)
    tests = "paired" if "paired" in first and "paired" in second else "data"  # `data` covers the training data too
    in_test = [key for key in settings | other if settings.get(key) != other.get(key)]
    if first[tests].get("fingerprint") != second[tests].get("fingerprint"):
        in_test += _data_keys(first, second) or ["the data's content"]
    if in_test:
        return Mismatch(True, tuple(in_test))
    given = []
    if first.get("protocol") != second.get("protocol"):
        given.append(f"the protocol: {' or '.join(sorted([first['protocol'], second['protocol']]))}")
    if first["data"].get("fingerprint") != second["data"].get("fingerprint"):
        given += _data_keys(first, second) or ["the training data"]
    return Mismatch(False, tuple(given)) if given else None


def mismatch_among(settings: Iterable[list[Result]]) -> Mismatch | None:
    """Each list has the runs of one setting. They are paired by seed, since each seed may have a split of its own."""
    by_seed = [{run["config"]["seed"]: run for run in runs} for runs in settings if runs]
    mismatches: list[Mismatch] = []
    for runs, others in combinations(by_seed, 2):
        pairs = [(runs[seed], others[seed]) for seed in runs if seed in others]
        for pair in pairs or [(next(iter(runs.values())), next(iter(others.values())))]:
            mismatches += filter(None, [mismatch(*pair)])
    in_test = any(one.in_test for one in mismatches)
    names = dict.fromkeys(name for one in mismatches if one.in_test == in_test for name in one.names)
    return Mismatch(in_test, tuple(names)) if mismatches else None
