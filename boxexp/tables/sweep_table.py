"""The jobs of a sweep as a table, grouped over seeds."""

import math
from statistics import mean
from typing import Any

from boxexp.metrics.metric import FRACTION, Scale, merit
from boxexp.runs.folder import Result
from boxexp.tables.grid import Entry, Grid, spread

_RANKED = 20


def _short(value: str) -> str:
    try:
        return f"{float(value):.3g}" if "." in value and len(value) > 8 else value
    except ValueError:
        return value.strip("'")


def _units(scales: dict[str, Scale]) -> str:
    others = [
        f" {name} is in {scale.unit or 'plain numbers'}, and {'higher' if scale.sign > 0 else 'lower'} is better."
        for name, scale in scales.items()
        if scale.unit != FRACTION
    ]
    start = "Fractions are in percent. Each figure is" if others else "In percent:"
    return f"{start} the mean over seeds, ± their standard deviation.{''.join(others)}"


def _digits(scale: Scale, values: list[float]) -> int:
    """Two decimals, or enough for three significant digits of a small number."""
    size = max(map(abs, values))
    return 2 if scale.unit == FRACTION or not size else max(2, 2 - math.floor(math.log10(size)))


def sweep_grid(jobs: list[tuple[list[str], Result | str]], ranked: bool = False) -> Grid:
    """A job is its overrides, with its result or the reason why it failed. `ranked` lists the best first."""
    groups: dict[tuple[tuple[str, str], ...], list[Any]] = {}
    for overrides, outcome in jobs:
        pairs = (override.partition("=")[::2] for override in overrides)
        groups.setdefault(tuple(pair for pair in pairs if pair[0] != "seed"), []).append(outcome)
    keys = list(dict.fromkeys(key for settings in groups for key, _ in settings))
    keys = [key for key in keys if len({dict(settings).get(key) for settings in groups}) > 1] or keys[:1]
    results = [outcome for _, outcome in jobs if not isinstance(outcome, str)]
    scales = {name: scale for run in results for name in run["metrics"] if (scale := Scale.of(run, name)).headline}
    metrics = sorted(scales, key=lambda name: (name.startswith("test/"), name.startswith("val/")))

    rows, notes = [], [_units(scales)]
    for settings, outcomes in groups.items():
        done = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        found = (
            [scales[name].shown(run["metrics"][name]) for run in done if name in run["metrics"]] for name in metrics
        )
        texts = [_short(dict(settings).get(key, "")) for key in keys]
        failed = f", {len(outcomes) - len(done)} failed" if len(done) < len(outcomes) else ""
        line = [
            *texts,
            f"{len(done)}{failed}",
            *(
                spread(values, _digits(scales[name], values)) if values else ""
                for name, values in zip(metrics, found, strict=True)
            ),
        ]
        rows.append((mean([*map(merit, done)] or [-math.inf]), [*map(Entry, line)]))
        where = " ".join(map("=".join, zip(keys, texts, strict=True)))
        notes += [f"Failed at {where}: {reason}" for reason in outcomes if isinstance(reason, str)]
        notes += [f"At {where}: {warning}" for run in done for warning in run.get("warnings", ())]
    notes += [run["data"]["caveat"] for run in results if run["data"].get("caveat")]
    if ranked:
        notes.append(f"The best {min(_RANKED, len(rows))} of {len(rows)} settings, on validation data.")
        rows = sorted(rows, key=lambda row: -row[0])[:_RANKED]
    return Grid([*keys, "seeds", *metrics], [line for _, line in rows], len(keys), notes=list(dict.fromkeys(notes)))
