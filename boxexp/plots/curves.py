"""A run's history, epoch by epoch."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boxexp.errors import require
from boxexp.metrics.metric import FRACTION, MetricInfo
from boxexp.runs.folder import History, Result


def curves(history: History, result: Result) -> Figure:
    """The loss is on the left. Metrics that `result` declares as fractions share a panel; others have their own."""
    history = [row for row in history if "epoch" in row]
    metrics = list(dict.fromkeys(metric for row in history for metric in row if metric != "epoch"))
    require(metrics, "The run's history has no epochs to draw.")
    panels: dict[str, list[str]] = {}
    for metric in sorted(metrics, key=lambda metric: "loss" not in metric):
        is_fraction = "loss" not in metric and MetricInfo.of(result, metric).unit == FRACTION
        panels.setdefault(FRACTION if is_fraction else metric.rpartition("/")[2], []).append(metric)

    figure = Figure(figsize=(4.2 * len(panels), 3.1), layout="constrained")
    for axes, title in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for metric in panels[title]:
            epochs, values = zip(*((row["epoch"], row[metric]) for row in history if metric in row), strict=True)
            axes.plot(epochs, values, label=metric, lw=1.4, marker="." if len(epochs) < 30 else None)
        axes.set_ylabel(title, parse_math=False)
        axes.set(xlabel="epoch", ylim=(0, 1.02) if title == FRACTION else None)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8eaee", lw=0.6)
        for text in axes.legend(frameon=False, fontsize=8).get_texts():
            text.set_parse_math(False)
    return figure
