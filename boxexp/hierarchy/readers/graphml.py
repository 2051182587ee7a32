"""GraphML, through networkx."""

import io
import warnings
from xml.etree import ElementTree

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.objects import add_networkx
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.io.safe_xml import Xml

_REVERSED = {"child": "target", "parent": "source"}


def read_graphml(xml: Xml, options: ReaderOptions) -> Draft:
    """An edge's source is the child, unless `options` say that its target is."""
    import networkx

    reverse = options.child == "target" or options.parent == "source"
    child, parent = ("target", "source") if reverse else ("source", "target")
    require(
        options.child in (None, child) and options.parent in (None, parent),
        f"{xml.path} is GraphML, whose edges have a source and a target. Pass {flags(**_REVERSED)}, or the reverse.",
    )
    try:
        root = ElementTree.fromstring(xml.data)
        for key in root.iterfind("{*}key"):  # as strings, attributes that are not used cannot fail to be numbers
            key.set("attr.type", "string")
        if not root.tag.startswith("{"):
            root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
        with warnings.catch_warnings(action="ignore"):
            graph = networkx.read_graphml(io.BytesIO(ElementTree.tostring(root)), node_type=_node_id)
    except Exception as error:  # networkx raises many kinds
        raise UserError(f"{xml.path} is not GraphML that can be read: {str(error)[:100]}.") from error

    direction = f"each edge's {child} is the child"
    draft = Draft(str(xml.path), f"GraphML, {xml.encoding}", direction, [*xml.warnings])
    if options.child is options.parent is None:
        draft.to_reverse = f"pass {flags(**_REVERSED)}"
    add_networkx(draft, graph.reverse(copy=False) if reverse and graph.is_directed() else graph)
    if not graph.is_directed() and not options.undirected:
        draft.warnings.append('The graph is undirected. For a hierarchy, give it edgedefault="directed".')
    if len(root.findall(".//{*}graph")) > 1:
        draft.warnings.append("Only the first graph is read, and one graph inside another makes no edge.")
    return draft


def _node_id(name: str | None) -> str:
    if not name:
        raise ValueError("a node has no id, or an edge no source or target")
    return name
