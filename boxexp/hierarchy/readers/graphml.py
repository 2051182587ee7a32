"""GraphML, through networkx."""

import io
import warnings
from xml.etree import ElementTree

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.networkx_graphs import add_networkx
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.safe_xml import Xml


def read_graphml(xml: Xml, options: ReaderOptions) -> Draft:
    import networkx

    options.refuse_unused(f"{xml.path} is GraphML, which", "child", "parent", "relation")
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

    require(
        len(root.findall(".//{*}graph")) == 1,
        f"{xml.path} holds several graphs, or one inside another. Save the hierarchy alone, with no groups.",
    )
    draft = Draft(str(xml.path), f"GraphML, {xml.encoding}", "", [*xml.warnings])
    add_networkx(draft, graph, options)
    if not graph.is_directed() and not options.undirected:
        draft.warnings.append('The graph is undirected. For a hierarchy, give it edgedefault="directed".')
    return draft


def _node_id(name: str | None) -> str:
    if not name:
        raise ValueError("a node has no id, or an edge no source or target")
    return name
