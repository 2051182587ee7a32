"""Paired differences between two runs, or between two sets of runs that differ only in their seed."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from boxexp.config.settings import flattened, is_incidental, without
from boxexp.errors import require
from boxexp.metrics.metric import MetricInfo
from boxexp.runs.files import CONFIG, EPISODES, JOB, RESULT
from boxexp.runs.folder import Result, is_set_aside, read_result, read_stored
from boxexp.tables.grid import Entry, Grid

Runs = dict[int, tuple[Path, Result]]  # by seed


class Difference(NamedTuple):
    metric: str
    scale: MetricInfo
    first: float
    second: float
    interval: float | None  # half the width of the 95% interval of first - second


def _settings(result: Result) -> dict[str, Any]:
    """All that the runs of one side must share. The split may follow the seed."""
    settings = flattened(without(result["config"], "seed", "choices"))
    return {key: value for key, value in settings.items() if not is_incidental(key) and key != "data.split_seed"}


def code_of(result: Result) -> tuple[str, str | None]:
    return result["versions"]["boxexp"], result.get("source", {}).get("digest")


def _inputs_of(result: Result) -> list[Any]:
    """The user's code, and the files other than data that the run read."""
    return [result.get("source", {}).get(key) for key in ("modules", "files")]


def runs_in(folder: Path) -> Runs:
    """That run, or the finished runs in that folder."""
    inner = sorted(path.parent for path in folder.glob(f"*/{RESULT}") if not is_set_aside(path.parent))
    finished = [(path, read_result(path)) for path in ([folder] if (folder / RESULT).exists() or not inner else inner)]
    (path, first), *others = finished
    for other_path, other in others:
        settings, other_settings = _settings(first), _settings(other)
        for key in settings | other_settings:
            same = settings.get(key) == other_settings.get(key)
            require(same, f"The runs in {folder} must differ only in their seed, but they differ in {key}.")
        fix = "Run their sweep again, which trains anew those that are out of date."
        is_alike = (code_of(first), _inputs_of(first)) == (code_of(other), _inputs_of(other))
        require(is_alike, f"{path} and {other_path} were made by different code. {fix}")
    runs = {result["config"]["seed"]: (path, result) for path, result in finished}
    require(len(runs) == len(finished), f"{folder} has two runs of one seed.")
    return runs


def unfinished_in(folder: Path) -> list[Path]:
    """The runs in that folder that failed, or were stopped."""
    begun = {path.parent for name in (CONFIG, JOB) for path in folder.glob(f"*/{name}")}
    return sorted(path for path in begun if not (path / RESULT).exists() and not is_set_aside(path))


def t_interval(differences: list[float]) -> float | None:
    """Half the width of Student's 95% interval of their mean."""
    return float(stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)) if len(differences) > 1 else None


def differences(pairs: list[tuple[Result, Result]]) -> list[Difference]:
    """Over the seeds if there are several pairs of runs, and otherwise over the parts of the test."""
    results, gaps = [result for pair in pairs for result in pair], []
    for metric in (name for name in results[0]["metrics"] if all(name in result["metrics"] for result in results)):
        scale = MetricInfo.of(results[0], metric)
        if metric == "train/loss" or ("scales" in results[0] and not scale.headline):
            continue
        values = np.array([[result["metrics"][metric] for result in pair] for pair in pairs])
        groups = [result.get("paired", {}).get("groups", {}).get(metric, []) for result in pairs[0]]
        parts = values.tolist() if len(pairs) > 1 else zip(*groups, strict=False)
        interval = t_interval([a - b for a, b in parts if a is not None and b is not None])
        gaps.append(Difference(metric, scale, values[:, 0].mean(), values[:, 1].mean(), interval))
    tests = [one for one in gaps if one.metric.startswith("test/") or len(pairs) > 1 or one.interval is not None]
    return tests or gaps


def as_table(gaps: list[Difference], notes: list[str], with_winner: bool) -> Grid:
    rows = []
    for metric, scale, first, second, interval in gaps:
        gap = first - second
        better = "A" if scale.sign * gap > 0 else "B"
        if interval is None or abs(gap) <= interval:
            better = "" if interval is None else "not decided"
        cells = [f"{scale.shown(value):.2f}" for value in (first, second)] + [f"{scale.shown(gap):+z.2f}"]
        width = "" if interval is None else f"± {scale.shown(interval):.2f}"
        rows.append([*map(Entry, [metric, scale.shown_unit, *cells, width, *([better] if with_winner else [])])])
    return Grid(["metric", "unit", "A", "B", "A - B", "95%", *(["better"] if with_winner else [])], rows, notes=notes)


def episode_differences(run: Path, baseline: Path) -> np.ndarray:
    """The accuracy of `run` less that of `baseline`, on each test episode. They must have had the same test."""
    first, second = (read_stored(folder / EPISODES, {"accuracies": list})["accuracies"] for folder in (run, baseline))
    return np.subtract(first, second)
