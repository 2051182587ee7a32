"""The figure that goes with a table."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from boxexp.io.savefig import save
from boxexp.io.writing import atomic
from boxexp.runs.folder import read_history
from boxexp.tables.filled import Filled
from boxexp.tables.wording import label


def _curves(filled: Filled) -> Figure:
    """A panel for each column and a line for each row: the metric by epoch, as the mean and range of the seeds."""
    table, names = filled.table, list(dict.fromkeys(row for row, _ in filled.cells))
    scale = filled.scale(table.metric)
    figure = Figure(figsize=(3.6 * len(table.columns), 3.3), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(table.columns), squeeze=False)[0], table.columns, strict=True):
        late = []
        for number, name in enumerate(names):
            results = {seed: run for seed, run in filled.results(name, column).items() if "best_epoch" in run}
            if not results:
                continue
            histories = [read_history(filled.out / filled.cells[name, column].run_folder(seed)) for seed in results]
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
            run = next(iter(results.values()))
        if late:  # the first epochs would flatten the rest
            axes.set_ylim(min(late) - 0.5, max(late) + 0.5)
            if warm_up := run["warmup_epochs"]:
                axes.axvline(warm_up, color="grey", ls="--", lw=0.8)
        axes.set_title(column, parse_math=False, fontsize=10)
        axes.set_xlabel("epoch")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel(label(table.metric) + f", in {scale.shown_unit}" * bool(scale.unit), parse_math=False)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    for text in figure.legend(handles, labels, loc="outside lower center", ncols=len(names), frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def draw_figure(filled: Filled, path: Path) -> bool:
    """Whether there was one to draw."""
    cells = filled.cells.items()
    folders = [filled.out / cell.run_folder(seed) for place, cell in cells for seed in filled.results(*place)]
    if not (folders and filled.table.figure):
        return False
    if filled.table.figure == "curves":
        save(_curves(filled), path)
        return True
    if drawn := (folders[0] / filled.table.figure).is_file():
        with atomic(path) as scratch:
            scratch.write_bytes((folders[0] / filled.table.figure).read_bytes())
    return drawn
