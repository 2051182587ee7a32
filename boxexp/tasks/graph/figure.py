"""Figure 3 of the box paper."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from boxexp.embeddings.model import GraphModel
from boxexp.io.savefig import save
from boxexp.tasks.graph.module import GraphModule


def figure_3(module: GraphModule) -> Callable[[Path], None]:
    """Notes where the boxes start, and gives the function that draws them after training."""
    before = module.to_model()
    return lambda folder: _before_and_after(before, module.to_model(), folder)


def _before_and_after(before: GraphModel, after: GraphModel, folder: Path) -> None:
    """Each dimension of each box as an interval, at the start of training and at its end."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    panels[0].use_sticky_edges = panels[1].use_sticky_edges = False  # or a bar would touch the frame
    for axes, model, title in zip(panels, (before, after), ("Before training", "After training"), strict=True):
        dimensions = np.arange(1, model.geometry.dim + 1)
        for name, colour, height in (("X", "#f0a04b", 0.8), ("Y", "#2a7f62", 0.35)):
            axes.barh(dimensions, model[name].sides, height, model[name].z, color=colour, label=name)
        axes.set(title=title, xlabel="coordinate", yticks=dimensions[:: 1 + len(dimensions) // 20])
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("dimension")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    save(figure, folder / "figure3.png")
    logging.getLogger(__name__).info(f"Drew {folder / 'figure3.png'}")
