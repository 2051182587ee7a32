"""The images nearest the origin and furthest from it, by which to judge the hierarchy that a run found."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from boxexp.hyperbolic import normalize_levels
from boxexp.io.savefig import save
from boxexp.tasks.fewshot.module import FewShotModule
from boxexp.tasks.fewshot.pixels import centred

_SHOWN = 8


def extreme_norms(module: FewShotModule) -> Callable[[Path], None]:
    """Gives the function that draws the figure after training."""
    return partial(_draw, module)


def _draw(module: FewShotModule, folder: Path) -> None:
    model, image_cache, numbers = module.model.eval(), module.split.image_cache, module.split.images("val")
    norms = model.geometry.norm(model.points(image_cache[number] for number in numbers)).detach().cpu().numpy()
    order, shown = norms.argsort(kind="stable"), min(_SHOWN, len(norms) // 2)
    figure = Figure(figsize=(1.3 * _SHOWN, 4.1), layout="constrained")
    flat = "" if normalize_levels(norms).any() else " They are all the same, so their order means nothing."
    figure.suptitle(f"Validation images by their distance from the origin.{flat}", fontsize=10)
    rows = {"smallest: read as parents": order[:shown], "largest: read as children": order[::-1][:shown]}
    for panels, (title, places) in zip(figure.subplots(2, shown, squeeze=False), rows.items(), strict=True):
        panels[0].set_ylabel(title, fontsize=8)
        for axes, place in zip(panels, places, strict=True):
            axes.imshow(centred([image_cache[numbers[place]]], image_cache.side)[0])
            name = image_cache.classes[numbers[place]].encode(errors="replace").decode()
            axes.set_xlabel(f"{norms[place]:.4g}\n{name[:22]}", fontsize=7, parse_math=False)
            axes.set(xticks=[], yticks=[])
    save(figure, folder / "norms.png")
    logging.getLogger(__name__).info(f"Drew {folder / 'norms.png'}")
