"""A scene, as one page that needs no network. It only draws and looks up: the answers are worked out here."""

import json
from collections import defaultdict
from pathlib import Path

from matplotlib.colors import to_hex

from boxexp.io.writing import write_text
from boxexp.plots.outline import Outline
from boxexp.plots.scene import RADIUS, Scene

MOST_LISTED = 100  # ancestors of one node
_TEMPLATE = Path(__file__).with_name("page.html")


def write_page(outline: Outline, scene: Scene, path: Path) -> None:
    index = outline.model.index
    names, aliases = [index.ids[row] for row in outline.rows], defaultdict(list)
    for alias, name in (*index.aliases.items(), *index.codes.items()):
        aliases[name].append(alias)
    nodes = [{"name": name, "label": index.labels.get(name, ""), "aliases": aliases[name]} for name in names]
    drawn = [
        {
            "shape": scene.shapes[node].round(5).tolist(),
            "slot": None if scene.slots is None else scene.slots[node].round(5).tolist(),
            "cone": scene.cones[node].round(2).tolist() if scene.cones else None,
            "text": scene.texts[node],
            "colour": to_hex(tuple(scene.colours[node])),
            "fill": to_hex(tuple(fill)),
            "ancestors": outline.ancestors[node][:MOST_LISTED].tolist(),
            "ancestorCount": len(outline.ancestors[node]),
        }
        for node, fill in enumerate(scene.fills)
    ]
    content = {
        "kind": scene.kind,
        "caption": scene.caption,
        "size": scene.frame[2:],
        "radius": RADIUS,
        "branches": scene.branches,
        "complete": outline.complete,
        "nodes": [node | more for node, more in zip(nodes, drawn, strict=False)] + nodes[len(drawn) :],
    }
    # With no "<" in it, nothing in a name can end the script element.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    write_text(path, _TEMPLATE.read_text("utf-8").replace("{{scene}}", data))
