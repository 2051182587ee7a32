"""The tables of a sweep: one in its own keys, one in words for a paper, and one of plain numbers."""

import math
import re
from pathlib import Path, PurePath
from statistics import mean, stdev

from boxexp.config.settings import is_incidental, is_path_key
from boxexp.io.writing import write_text
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.runs.files import own_files
from boxexp.tables.grid import Entry, Grid, best, spread
from boxexp.tables.rendering import as_csv, render
from boxexp.tables.sweep_groups import Group, Groups
from boxexp.tables.wording import capitalised, count, in_words, label, listed, made_by

_RANKED = 20
TABLE_FILES = ("table.csv", "table.md", "table.tex", "numbers.csv")


def _short(group: Group, key: str) -> str:
    text, number = group.setting(key), group.number(key)
    return f"{number:.3g}" if number is not None and "." in text and len(text) > 8 else text


def readable_settings(sweep: Groups, key: str) -> list[str]:
    """For each group: a file by its name, a class without its module, and an option in words."""
    typed = [_short(group, key) for group in sweep.groups]
    if is_path_key(key):
        texts = [PurePath(text).name for text in typed]
    elif key.endswith("_target_"):
        texts = [text.rpartition(".")[2] for text in typed]
    else:
        texts = [label(text) if re.fullmatch(r"[a-z]\w*", text) else text for text in typed]
    return texts if len(set(texts)) == len(set(typed)) else typed


def _units(scales: dict[str, MetricInfo]) -> str:
    others = [
        f" {name} is in {scale.unit or 'plain numbers'}, and {'higher' if scale.sign > 0 else 'lower'} is better."
        for name, scale in scales.items()
        if scale.unit != FRACTION
    ]
    start = "Fractions are in percent. Each figure is" if others else "In percent:"
    return f"{start} the mean over seeds, ± their standard deviation.{''.join(others)}"


def _column(sweep: Groups, metric: str) -> list[Entry]:
    """Two decimals, or enough for three significant digits of a small number."""
    scale, by_group = sweep.scales[metric], [group.values(metric) for group in sweep.groups]
    size = max(abs(value) for values in by_group for value in values)
    digits = 2 if scale.unit == FRACTION or not size else max(2, 2 - math.floor(math.log10(size)))
    is_ranked = [not (group.failures or sweep.mismatch) for group in sweep.groups]
    means = [mean(values) if values and ranked else None for values, ranked in zip(by_group, is_ranked, strict=True)]
    bold = best(means, scale.sign, digits)
    return [Entry(spread(values, digits) if values else "", bold=b) for values, b in zip(by_group, bold, strict=True)]


def _notes(sweep: Groups) -> list[str]:
    """A warning that every run gave is shown once."""
    notes = [f"These runs {sweep.mismatch}, so none is marked as the best."] if sweep.mismatch else []
    for group in sweep.groups:
        where = " ".join(f"{key}={_short(group, key)}" for key in sweep.keys)
        notes += [f"Failed at {where}: {reason}" for reason in group.failures]
        for warning in (warning for run in group.runs for warning in run["warnings"]):
            is_general = all(warning in run["warnings"] for run in sweep.runs)
            notes.append(warning if is_general else f"At {where}: {warning}")
    return list(dict.fromkeys(notes))


def _grid(sweep: Groups, names: dict[str, list[str]], metrics: dict[str, str], seeds: str, ranked: bool) -> Grid:
    """`names` are the first columns, `metrics` has the heading of each metric, and `ranked` lists the best first."""
    ends = [f"{len(g.runs)}, {len(g.failures)} failed" if g.failures else str(len(g.runs)) for g in sweep.groups]
    columns = [[*map(Entry, texts)] for texts in (*names.values(), ends)] + [_column(sweep, name) for name in metrics]
    rows, notes = [[*line] for line in zip(*columns, strict=True)], _notes(sweep)
    if ranked and not sweep.mismatch:
        notes.append(f"The best {min(_RANKED, len(rows))} of {len(rows)} settings, on validation data.")
        rows = [rows[n] for n in sorted(range(len(rows)), key=lambda n: -sweep.groups[n].mean_score)[:_RANKED]]
    units = _units({heading: sweep.scales[name] for name, heading in metrics.items()})
    return Grid([*names, seeds, *metrics.values()], rows, len(names), caption=units, notes=notes)


def keyed_grid(sweep: Groups, ranked: bool) -> Grid:
    names = {key: [_short(group, key) for group in sweep.groups] for key in sweep.keys}
    return _grid(sweep, names, {name: name for name in sweep.metrics}, "seeds", ranked)


def _shared_settings(sweep: Groups) -> str:
    """The overrides that every job had, such as its data. Without them a reader would assume the defaults."""
    first = sweep.groups[0]
    keys = [key for key in first.settings if key not in (*sweep.keys, "experiment") and not is_incidental(key)]
    values = (PurePath(first.setting(key)).name if is_path_key(key) else first.setting(key) for key in keys)
    return ", ".join(f"{in_words(key)} {value}" for key, value in zip(keys, values, strict=True))


def _readable_grid(sweep: Groups, metrics: list[str], ranked: bool) -> Grid:
    names = {label(key): readable_settings(sweep, key) for key in sweep.keys}
    if any(sizes := [str(group.parameters or "") for group in sweep.groups]):
        names["Parameters per node"] = sizes
    grid = _grid(sweep, names, {name: label(name) for name in metrics}, "Seeds", ranked)
    experiments = listed([*dict.fromkeys(in_words(run["experiment"]) for run in sweep.runs)] or ["failed"])
    by = [in_words(key) for key in sweep.keys if key != "experiment"]
    grid.title = capitalised(f"{count(len(sweep.runs), 'run')} of {experiments}") + (f", by {listed(by)}" if by else "")
    if shared := _shared_settings(sweep):
        grid.title += f". They share these settings: {shared}"
    return grid


def _for_a_paper(sweep: Groups, ranked: bool) -> Grid:
    """So that it fits a page, it has only the test metrics if there are any, and its longer side runs downwards."""
    metrics = [name for name in sweep.metrics if name.startswith("test/")] or sweep.metrics
    grid = _readable_grid(sweep, metrics, ranked)
    return grid.transposed(grid.labels + 1) if len(grid.rows) < len(metrics) else grid


def _numbers(sweep: Groups) -> list[list[object]]:
    lines: list[list[object]] = [[*sweep.keys, "parameters_per_node", "metric", "unit", "mean", "sd", "seeds"]]
    for group in sweep.groups:
        settings = [group.setting(key) if (n := group.number(key)) is None or n >= 0 else n for key in sweep.keys]
        for metric, scale in sweep.scales.items():
            if values := group.values(metric):
                numbers = mean(values), stdev(values) if values[1:] else None, len(values)
                lines.append([*settings, group.parameters, metric, scale.shown_unit, *numbers])
    return lines


def write_tables(sweep: Groups, folder: Path, ranked: bool) -> None:
    keyed = keyed_grid(sweep, ranked)
    about = {"name": re.sub(r"[^A-Za-z0-9-]", "-", folder.name), "made_by": made_by(sweep.runs)}
    texts = {
        "table.csv": as_csv([keyed.header, *([entry.text for entry in row] for row in keyed.rows)]),
        "table.md": render("table.md", grid=_readable_grid(sweep, sweep.metrics, ranked)),
        "table.tex": render("table.tex", grid=_for_a_paper(sweep, ranked), **about),
        "numbers.csv": as_csv(_numbers(sweep)),
    }
    with own_files(folder, TABLE_FILES):
        for name in TABLE_FILES:
            write_text(folder / name, texts[name])
