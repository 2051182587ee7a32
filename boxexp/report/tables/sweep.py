"""The jobs of a sweep as a table, grouped over seeds."""

from statistics import mean
from typing import Any

from boxexp.report.summary import Result
from boxexp.report.tables.grid import Entry, Grid, spread

_SHOWN = ("f1", "auc", "accuracy", "direction_accuracy", "all_pairs_f1")
_RANKED = 20


def _short(value: str) -> str:
    try:
        return f"{float(value):.3g}" if "." in value and len(value) > 8 else value
    except ValueError:
        return value.strip("'")


def sweep_grid(jobs: list[tuple[list[str], Result | str]], ranked: bool = False) -> Grid:
    """A job is its overrides, with its result or the reason why it failed. `ranked` lists the best first."""
    groups: dict[tuple[tuple[str, str], ...], list[Any]] = {}
    for overrides, outcome in jobs:
        pairs = (override.partition("=")[::2] for override in overrides)
        groups.setdefault(tuple(pair for pair in pairs if pair[0] != "seed"), []).append(outcome)
    keys = list(dict.fromkeys(key for settings in groups for key, _ in settings))
    keys = [key for key in keys if len({dict(settings).get(key) for settings in groups}) > 1] or keys[:1]
    results = [outcome for _, outcome in jobs if not isinstance(outcome, str)]
    names = (f"{part}/{name}" for part in ("train", "val", "test") for name in _SHOWN)
    metrics = [name for name in names if any(name in result["metrics"] for result in results)]

    rows, notes = [], ["In percent: the mean over seeds, ± their standard deviation."]
    for settings, outcomes in groups.items():
        done = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        found = ([100 * run["metrics"][name] for run in done if name in run["metrics"]] for name in metrics)
        texts = [_short(dict(settings).get(key, "")) for key in keys]
        failed = f", {len(outcomes) - len(done)} failed" if len(done) < len(outcomes) else ""
        line = [*texts, f"{len(done)}{failed}", *(spread(values, 2) if values else "" for values in found)]
        rows.append((mean([run["metrics"][run["chosen_on"]] for run in done] or [-1]), [*map(Entry, line)]))
        where = " ".join(map("=".join, zip(keys, texts, strict=True)))
        notes += [f"Failed at {where}: {reason}" for reason in outcomes if isinstance(reason, str)]
    notes += [run["data"]["caveat"] for run in results if run["data"].get("caveat")]
    if ranked:
        notes.append(f"The best {min(_RANKED, len(rows))} of {len(rows)} settings, on validation data.")
        rows = sorted(rows, key=lambda row: -row[0])[:_RANKED]
    return Grid([*keys, "seeds", *metrics], [line for _, line in rows], len(keys), notes=list(dict.fromkeys(notes)))
