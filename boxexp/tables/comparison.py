"""Paired differences between two runs, or between two sets of runs that differ only in their seed."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from boxexp.config.instantiation import flattened, without
from boxexp.config.overrides import is_incidental
from boxexp.errors import require
from boxexp.metrics.metric import Scale
from boxexp.runs.files import CONFIG, JOB, RESULT
from boxexp.runs.folder import Result, is_set_aside, read_result
from boxexp.tables.grid import Entry, Grid

Runs = dict[int, tuple[Path, Result]]  # by seed


class Difference(NamedTuple):
    metric: str
    scale: Scale
    first: float
    second: float
    interval: float | None  # half the width of the 95% interval of first - second


def _settings(result: Result) -> dict[str, Any]:
    """All that the runs of one side must share. The split may follow the seed."""
    settings = flattened(without(result["config"], "seed", "choices"))
    return {key: value for key, value in settings.items() if not is_incidental(key) and key != "data.split_seed"}


def code_of(result: Result) -> tuple[str, str | None]:
    return result["versions"]["boxexp"], result.get("source", {}).get("digest")


def runs_in(folder: Path) -> Runs:
    """That run, or the finished runs in that folder."""
    inner = sorted(path.parent for path in folder.glob(f"*/{RESULT}") if not is_set_aside(path.parent))
    found = [(path, read_result(path)) for path in ([folder] if (folder / RESULT).exists() or not inner else inner)]
    (path, first), *others = found
    for other_path, other in others:
        ours, theirs = _settings(first), _settings(other)
        for key in ours | theirs:
            same = ours.get(key) == theirs.get(key)
            require(same, f"The runs in {folder} must differ only in their seed, but they differ in {key}.")
        fix = "Run their sweep again, which trains anew those that are out of date."
        require(code_of(first) == code_of(other), f"{path} and {other_path} were made by different code. {fix}")
    runs = {result["config"]["seed"]: (path, result) for path, result in found}
    require(len(runs) == len(found), f"{folder} has two runs of one seed.")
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
    results, found = [result for pair in pairs for result in pair], []
    for metric in (name for name in results[0]["metrics"] if all(name in result["metrics"] for result in results)):
        if (not (scale := Scale.of(results[0], metric)).headline and "scales" in results[0]) or metric == "train/loss":
            continue
        values = np.array([[result["metrics"][metric] for result in pair] for pair in pairs])
        groups = [result.get("paired", {}).get("groups", {}).get(metric, []) for result in pairs[0]]
        parts = values.tolist() if len(pairs) > 1 else zip(*groups, strict=False)
        interval = t_interval([a - b for a, b in parts if a is not None and b is not None])
        found.append(Difference(metric, scale, values[:, 0].mean(), values[:, 1].mean(), interval))
    tests = [one for one in found if one.metric.startswith("test/") or len(pairs) > 1 or one.interval is not None]
    return tests or found


def as_table(found: list[Difference], notes: list[str], with_winner: bool) -> Grid:
    rows = []
    for metric, scale, first, second, interval in found:
        gap = first - second
        decided = interval is not None and abs(gap) > interval
        better = "" if interval is None else "not decided" if not decided else "A" if scale.sign * gap > 0 else "B"
        cells = [f"{scale.shown(value):.2f}" for value in (first, second)] + [f"{scale.shown(gap):+z.2f}"]
        width = "" if interval is None else f"± {scale.shown(interval):.2f}"
        rows.append([*map(Entry, [metric, scale.shown_unit, *cells, width, *([better] if with_winner else [])])])
    return Grid(["metric", "unit", "A", "B", "A - B", "95%", *(["better"] if with_winner else [])], rows, notes=notes)
