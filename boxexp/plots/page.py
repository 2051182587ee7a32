"""One page that needs no network. Its scripts, in `web`, only draw and look up: the answers are worked out here."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader

from boxexp.embeddings.provenance import inexact_warning, prediction_notice
from boxexp.errors import UserError
from boxexp.hierarchy.edges import Edges
from boxexp.hierarchy.variants import PLURAL_ENDINGS
from boxexp.io.writing import write_text
from boxexp.plots.colours import GREY, HUES
from boxexp.plots.outline import Outline
from boxexp.plots.scene import RADIUS, Scene, scene
from boxexp.plots.views import drawing, node_count
from boxexp.runs.folder import read_config

MOST_NODES = 1_000_000  # of a larger model, a page has only the most general
_WEB = Path(__file__).with_name("web")


def _data_name(run: Path) -> str:
    """The name of the run's file, without its folders, or the part of WordNet. Failing those, the run's own."""
    with suppress(UserError):
        data = read_config(run)["data"]
        if data.get("path"):
            return Path(data["path"]).name
        if "subtree" in data:
            return f"WordNet: {data['subtree'] or 'nouns'}"
    return run.resolve().name


def _notices(outline: Outline, run: Path) -> list[str]:
    model = outline.model
    notices = [inexact_warning(model, run) if model.is_exact else prediction_notice(model, direct=not model.symmetric)]
    if model.symmetric:
        notices.append(
            "Its score has no direction, so it has no parents or children. "
            "A node's ancestors are the linked nodes that lie nearer the origin."
        )
    if not outline.complete:
        notices.append(
            f"This model is too large to work out in full, so the lists have only its {outline.drawn:,} most general "
            "nodes. `boxexp query` lists all, and so does the page of a smaller part, drawn with `--under`."
        )
    return [notice for notice in notices if notice]


def _names(outline: Outline) -> dict[str, Any]:
    """A node without a label has an empty one. Its other names and its definition are by its number."""
    index = outline.model.index
    names = [index.ids[row] for row in outline.rows.tolist()]

    def by_node(texts: Iterable[tuple[str, Any]]) -> dict[int, list[Any]]:
        """A node that was merged into another brings its own."""
        by_name = defaultdict(list)
        for name, text in texts:
            by_name[index.aliases.get(name, name)].append(text)
        return {node: list(dict.fromkeys(by_name[name])) for node, name in enumerate(names) if name in by_name}

    merged = [(alias, index.labels.get(alias, alias)) for alias in index.aliases]
    merged_codes = [(alias, alias) for alias in index.aliases if alias in index.labels]
    synonyms = [(name, text) for name, texts in index.synonyms.items() for text in texts]
    translations = [(name, pair) for name, labels in index.translations.items() for pair in labels.items()]
    return {
        "names": names,
        "labels": [index.labels.get(name, "") for name in names],
        "codes": by_node([(name, code) for code, name in index.codes.items()] + merged_codes),
        "merged": by_node(merged),
        "translations": by_node(translations),
        "synonyms": by_node(synonyms),
        "definitions": {node: index.definitions[name] for node, name in enumerate(names) if name in index.definitions},
        "obsolete": index.obsolete,
    }


def _lists(pairs: Edges, nodes: int) -> dict[str, list[int]]:
    """For each node, the second ends of its pairs, in their order. End to end, they load far sooner than apart."""
    first, second = pairs[np.argsort(pairs[:, 0], kind="stable")].T
    return {"lengths": np.bincount(first, minlength=nodes).tolist(), "nodes": second.tolist()}


def _relatives(outline: Outline) -> dict[str, Any]:
    """Each list is in the order of `boxexp query`."""
    model, rows, (edges, descendants, listed) = outline.model, outline.rows, outline.hierarchy
    nodes, by_name = len(descendants), model.index.alphabetical(rows)
    narrowest_first = np.argsort(np.lexsort((rows, -model.depths[rows])))
    relatives = {
        "parents": _lists(outline.best_first(edges, by_name[edges[:, 1]]), nodes),
        "children": _lists(outline.best_first(edges, by_name[edges[:, 0]])[:, ::-1], nodes),
        "descendants": descendants.tolist(),
    }
    if listed is None:  # the page follows the parents, since a deep hierarchy has too many ancestors to write out
        return relatives | {"ancestorOrder": narrowest_first.tolist()}
    return relatives | {"ancestors": _lists(outline.best_first(listed, narrowest_first[listed[:, 1]]), nodes)}


def _shapes(shapes: Scene) -> dict[str, Any]:
    palette, colours = np.unique(shapes.colours, axis=0, return_inverse=True)
    corners = shapes.shapes[:, :2] if shapes.kind in ("disk", "points") else shapes.shapes
    return {
        "size": shapes.frame[2:],
        "radius": RADIUS,
        "shapes": corners.round(4 if shapes.kind != "boxes" else 2).tolist(),
        "arcs": None if shapes.arcs is None else shapes.arcs.round(6).tolist(),
        "palette": (255 * palette).round().tolist(),
        "colours": colours.tolist(),
        "branches": shapes.branches if shapes.cones else [],
    }


def write_page(outline: Outline, view: str | None, run: Path, path: Path) -> str:
    """Gives the page's caption."""
    model = outline.model
    kind, _, name = drawing(model, outline.rows[: outline.kept], view)
    caption = f"{name}. {node_count(outline, outline.kept)}"
    data = {
        "kind": kind,
        "drawn": outline.drawn,
        "kept": outline.kept,
        "whole": outline.kept == len(model.names),
        "exact": model.is_exact,
        "symmetric": model.symmetric,
        "flat": model.geometry.dim <= 2,
        "hues": HUES.split(),
        "grey": GREY,
        "plurals": PLURAL_ENDINGS,
    }
    data |= _names(outline) | _relatives(outline) | ({} if kind == "nested" else _shapes(scene(outline, view)))
    templates = Environment(loader=FileSystemLoader(_WEB), autoescape=True, trim_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = templates.get_template("page.html").render(
        title=_data_name(run),
        caption=caption,
        notices=_notices(outline, run),
        data=data,
        source=lambda name: (_WEB / name).read_text("utf-8"),
    )
    write_text(path, page)
    return caption
