"""Draws the two diagrams of docs/index.md, with boxexp's own formulas."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from boxexp.box import BoxTensor, HardIntersection
from boxexp.hyperbolic import EntailmentCones

IMAGES = Path(__file__).parents[1] / "docs" / "images"
BOXES = {"mammal": (0, 0, 7, 5), "pet": (3.5, 0.8, 10, 4.2), "dog": (4.2, 1.3, 6.5, 3.3), "whale": (0.5, 0.6, 2.6, 2.2)}
POINTS = {"animal": (0.2, 0.05), "mammal": (0.47, 0.24), "dog": (0.70, 0.375), "bird": (0.58, -0.08)}


def blank(width: float, height: float):
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_aspect("equal")
    axes.set_axis_off()
    return figure, axes


def draw_boxes() -> None:
    figure, axes = blank(5.4, 2.9)
    boxes = {name: BoxTensor(np.reshape(corners, (2, 2))) for name, corners in BOXES.items()}
    both = HardIntersection()(boxes["mammal"], boxes["pet"])
    axes.add_patch(Rectangle(both.z, *both.sides, fc="#e9e4d4", ec="none"))
    axes.text(both.centre[0], both.Z[1] - 0.15, "mammal and pet", ha="center", va="top", color="#6b6450", size=9)
    for number, (name, box) in enumerate(boxes.items()):
        axes.add_patch(Rectangle(box.z, *box.sides, fill=False, ec=f"C{number}", lw=1.8))
        axes.text(box.Z[0] - 0.12, box.Z[1] - 0.12, name, ha="right", va="top", color=f"C{number}")
    axes.set(xlim=(-0.1, 10.1), ylim=(-0.1, 5.1))
    figure.savefig(IMAGES / "boxes.png", dpi=110)


def draw_disk() -> None:
    figure, axes = blank(4, 4)
    line, cones = np.linspace(-1, 1, 700), EntailmentCones(K=0.15)
    grid = np.stack(np.meshgrid(line, line), -1)
    axes.add_patch(Circle((0, 0), 1, fill=False, ec="grey"))
    for number, (name, point) in enumerate(POINTS.items()):
        slack = np.where((grid**2).sum(-1) < 1, cones.slack(grid, np.array(point)), np.nan)
        axes.contourf(line, line, slack, [0, 4], colors=f"C{number}", alpha=0.2 if number == 0 else 0.45)
        axes.plot(*point, "o", color=f"C{number}")
        axes.annotate(name, point, (-5, 5), textcoords="offset points", ha="right")
    axes.plot(0, 0, "+", color="grey")
    axes.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02))
    figure.savefig(IMAGES / "disk.png", dpi=110)


if __name__ == "__main__":
    draw_boxes()
    draw_disk()
