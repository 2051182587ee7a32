"""The figure that goes with a table."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from boxexp.io.savefig import save
from boxexp.io.writing import atomic
from boxexp.reproduce.results import TableResults
from boxexp.runs.folder import read_history
from boxexp.tables.wording import label, with_unit


def _curves(results: TableResults) -> Figure:
    """A panel for each column and a line for each row: the metric by epoch, as the mean and range of the seeds."""
    table, names = results.table, list(dict.fromkeys(row for row, _ in results.cells))
    scale = results.scale(table.metric)
    figure = Figure(figsize=(3.6 * len(table.columns), 3.3), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(table.columns), squeeze=False)[0], table.columns, strict=True):
        late = []
        for number, name in enumerate(names):
            runs = {seed: run for seed, run in results.runs_by_seed(name, column).items() if "best_epoch" in run}
            if not runs:
                continue
            histories = [read_history(results.out / results.cells[name, column].run_folder(seed)) for seed in runs]
            rows = [[row for row in history if table.metric in row] for history in histories]
            if not rows[0]:
                continue
            epochs, values = (
                [row["epoch"] for row in rows[0]],
                [[scale.shown(r[table.metric]) for r in one] for one in rows],
            )
            axes.plot(epochs, np.mean(values, 0), color=f"C{number}", lw=1.2, label=name)
            axes.fill_between(epochs, np.min(values, 0), np.max(values, 0), color=f"C{number}", alpha=0.08, lw=0)
            late += [value for one in values for value in one[len(one) // 4 :]]
            run = next(iter(runs.values()))
        if late:  # the first epochs would flatten the rest
            axes.set_ylim(min(late) - 0.5, max(late) + 0.5)
            if warm_up := run["warmup_epochs"]:
                axes.axvline(warm_up, color="grey", ls="--", lw=0.8)
        axes.set_title(column, parse_math=False, fontsize=10)
        axes.set_xlabel("epoch")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel(with_unit(label(table.metric), scale.shown_unit), parse_math=False)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    for text in figure.legend(handles, labels, loc="outside lower center", ncols=len(names), frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def draw_figure(results: TableResults, path: Path) -> bool:
    """Whether there was one to draw."""
    cells = results.cells.items()
    folders = [results.out / cell.run_folder(seed) for place, cell in cells for seed in results.runs_by_seed(*place)]
    if not (folders and results.table.figure):
        return False
    if results.table.figure == "curves":
        save(_curves(results), path)
        return True
    if drawn := (folders[0] / results.table.figure).is_file():
        with atomic(path) as scratch:
            scratch.write_bytes((folders[0] / results.table.figure).read_bytes())
    return drawn
