"""`boxexp plot`."""

import argparse
import logging
import math
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from boxexp.cli.arguments import add_trust
from boxexp.errors import require
from boxexp.runs.files import RESULT, own_files, require_replaceable
from boxexp.runs.folder import inputs_of, read_history, read_result

EXAMPLES = ["RUN", "RUN --out explore.html", "RUN --under dog.n.01 --out dogs.pdf", "RUN --curves", "SWEEP --x dim"]
_FORMATS = (".png", ".svg", ".pdf", ".html")


def _draw_curves(run: Path, out: Path) -> None:
    from boxexp.io.savefig import save
    from boxexp.plots.curves import curves

    save(curves(read_history(run), read_result(run) if (run / RESULT).exists() else {"scales": {}}), out)


def _draw_model(run: Path, out: Path, under: str | None, view: str | None, trust: bool) -> None:
    from boxexp.embeddings.model import GraphModel
    from boxexp.io.savefig import save
    from boxexp.plots.outline import outline
    from boxexp.plots.page import MOST_NODES, write_page
    from boxexp.plots.picture import picture
    from boxexp.plots.scene import scene
    from boxexp.plots.views import is_treemap

    model = GraphModel.load(run, trust)
    treemap = is_treemap(model, view)
    if out.suffix.lower() == ".html":
        caption = write_page(outline(model, under, MOST_NODES), view, run, out)
    else:  # only a treemap needs the nodes that it does not draw, for its areas
        shapes = scene(outline(model, under, math.inf if treemap else 0), view)
        save(picture(shapes), out)
        caption = shapes.caption
    logging.getLogger(__name__).info(caption)


def _draw_sweep(folder: Path, out: Path, x: str | None, metric: str | None) -> None:
    from boxexp.io.savefig import save
    from boxexp.sweeps.sweep import grouped, latest_jobs
    from boxexp.tables.sweep_figure import sweep_figure

    save(sweep_figure(grouped(latest_jobs(folder)), x, metric), out)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", type=Path, help="a run's folder, or a sweep's")
    add("--out", metavar="FILE", type=Path, help=f"{', '.join(_FORMATS)} (default: RUN/plot.png or curves.png)")
    add("--under", metavar="NAME", help="draw only this node and its descendants")
    add("--view", help="nested, for the hierarchy alone; or dimensions counted from 0, as in 0 or 2,3")
    add("--curves", action="store_true", help="draw the loss and metrics by epoch")
    add(
        "--x", metavar="KEY", help="a swept key for the x axis, or parameters_per_node (default: the first numeric key)"
    )
    add(
        "--metric",
        metavar="NAME",
        help="the metric to draw for a sweep, such as test/map (default: the monitored one, on the test data)",
    )
    add_trust(parser)


def main(args: argparse.Namespace) -> None:

    out = args.out or args.run / ("curves.png" if args.curves else "plot.png")
    require(out.suffix.lower() in _FORMATS, f"Cannot draw to {out}: its name must end in {', '.join(_FORMATS)}.")
    require(args.run.is_dir(), f"There is no run folder {args.run}.")
    is_sweep = (args.run / "multirun.yaml").is_file()
    require(is_sweep or not (args.x or args.metric), f"--x and --metric are for a sweep, and {args.run} is not one.")
    if is_sweep:
        of_one = args.curves or args.under or args.view or out.suffix.lower() == ".html"
        require(not of_one, f"--curves, --under, --view and .html are for one run, such as {args.run / '0'}.")
        draw = partial(_draw_sweep, args.run, out, args.x, args.metric)
    elif args.curves:
        require(args.under is None and args.view is None, "--curves takes neither --under nor --view.")
        require(out.suffix.lower() != ".html", "--curves draws to .png, .svg or .pdf.")
        draw = partial(_draw_curves, args.run, out)
    else:
        draw = partial(_draw_model, args.run, out, args.under, args.view, args.trust)
    require_replaceable(out, inputs_of(args.run))
    with nullcontext() if args.out else own_files(out.parent, [out.name]):
        draw()
    logging.getLogger(__name__).info(f"Drew {out}")
