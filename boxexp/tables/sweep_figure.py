"""A metric against a number that a sweep varied."""

from statistics import mean, stdev

from matplotlib.figure import Figure

from boxexp.errors import require, suggestion
from boxexp.tables.sweep_groups import Groups
from boxexp.tables.sweep_table import readable_settings
from boxexp.tables.wording import label, with_unit

_MOST_LINES, _LOG_RANGE = 10, 30
_SIZE = "parameters_per_node"


def _number_key(sweep: Groups, wanted: str | None) -> str:
    varied = [key for key in sweep.keys if len({group.number(key) for group in sweep.groups} - {None}) > 1]
    require(varied, "That sweep varied no number but the seed, so it has nothing to draw. Try one with dim=2,5,10.")
    if wanted == _SIZE:  # a fairer axis than dim, whose cost differs between geometries
        require("dim" in varied, f"--x {_SIZE} needs a sweep that varied dim.")
        return "dim"
    named = [key for key in varied if wanted in (None, key, f"+{key}")]
    require(named, f"--x must be {_SIZE}, or a number that the sweep varied: {', '.join(varied)}.")
    return named[0]


def _metric(sweep: Groups, wanted: str | None) -> str:
    """By default the monitored one, on the test data if that was scored."""
    monitored = sweep.runs[0]["chosen_on"]
    metric = wanted or next(name for name in (monitored.replace("val/", "test/"), monitored) if name in sweep.scales)
    hint = suggestion(metric, sweep.scales) or f" It has {', '.join(sweep.scales)}."
    require(metric in sweep.scales, f"That sweep has no metric {metric}.{hint}")
    return metric


def sweep_figure(sweep: Groups, x: str | None = None, metric: str | None = None) -> Figure:
    """A line for each setting of the other keys. If each job has one of its own, as in a search, they are dots."""
    require(sweep.runs, "No job of that sweep has finished.")
    key, metric = _number_key(sweep, x), _metric(sweep, metric)
    others = {other: readable_settings(sweep, other) for other in sweep.keys if other != key}
    lines: dict[str, list[tuple[float, float, float]]] = {}
    for place, group in enumerate(sweep.groups):
        number = group.parameters if x == _SIZE else group.number(key)
        if (values := group.values(metric)) and number is not None:
            name = ", ".join(f"{label(other)}: {texts[place]}" for other, texts in others.items())
            lines.setdefault(name, []).append((number, mean(values), stdev(values) if values[1:] else 0))
    require(lines, f"No finished job has both {metric} and a number for {x or key}.")
    points = sorted(point for line in lines.values() for point in line)
    joined = len(lines) <= _MOST_LINES and len(lines) < len(points)

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name, line in (lines if joined else {"": points}).items():
        numbers, means, spreads = zip(*sorted(line), strict=True)
        axes.errorbar(numbers, means, spreads, fmt="o-" if joined else "o", capsize=3, label=name)
    if 0 < _LOG_RANGE * points[0][0] <= points[-1][0]:
        axes.set_xscale("log")
    if len(ticks := sorted({point[0] for point in points})) <= _MOST_LINES:
        axes.set_xticks(ticks, [f"{tick:.3g}" if tick % 1 else f"{tick:,.0f}" for tick in ticks])
        axes.set_xticks([], minor=True)
    unit, seeds = sweep.scales[metric].shown_unit, max(len(group.runs) for group in sweep.groups)
    axes.set_xlabel(label(_SIZE if x == _SIZE else key), parse_math=False)
    axes.set_ylabel(with_unit(label(metric), unit), parse_math=False)
    axes.set_title("The mean over seeds, ± their standard deviation" if seeds > 1 else "One seed", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    for text in axes.legend(frameon=False).get_texts() if joined and others else ():
        text.set_parse_math(False)
    return figure
