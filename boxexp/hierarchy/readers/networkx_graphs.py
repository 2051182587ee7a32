"""A networkx graph, whether it is the user's own or was read from GraphML or node-link JSON."""

import io
import warnings
from typing import Any
from xml.etree import ElementTree

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Doubt, Draft, shown, some
from boxexp.hierarchy.readers.options import ReaderOptions, flags, relations_in
from boxexp.hierarchy.readers.words import RELATIONS, joined_words, link_role
from boxexp.io.safe_xml import Xml
from boxexp.io.table import clean_text


def add_networkx(
    draft: Draft, graph: Any, options: ReaderOptions, ends: tuple[str, str] = ("source", "target")
) -> None:
    """An edge starts at its child, unless `options` say otherwise. `ends` are what the source calls its two ends."""
    first, second = ends
    is_reversed = options.reverses(f"{draft.source} is a graph, which", first, second)
    draft.directed = graph.is_directed()
    draft.direction = f"each edge's {second if is_reversed else first} is the child"
    if options.child is options.parent is None and first != "child":
        draft.doubt = Doubt(f"pass {flags(child=first)}", f"pass {flags(child=second, parent=first)}")
    for node, attributes in graph.nodes(data=True):
        name = str(node)
        if name in draft.numbers:
            raise UserError(f"{draft.source} has two nodes that are both {shown(name)} as text. Rename one.")
        draft.add_node(name)
        labels = (attributes.get(key) for key in ("label", "name", "Label", "Name"))
        if label := next((str(label) for label in labels if label is not None), None):
            draft.labels[name] = clean_text(label)
    for source, target in _chosen_edges(draft, graph, options.relation):
        draft.add_edge(*(str(target), str(source)) if is_reversed else (str(source), str(target)))


def _chosen_edges(draft: Draft, graph: Any, relation: str | None) -> list[tuple[Any, Any]]:
    """Edges may say what relation they are. Then only one kind makes the hierarchy."""
    edges = list(graph.edges(data=True))
    kinds = {(key, value) for *_, fields in edges for key, value in fields.items() if isinstance(value, str)}
    titled = {key for key in {key for key, _ in kinds} if joined_words(str(key)) in RELATIONS}
    keys = sorted(titled or {key for key, value in kinds if link_role(value)}, key=str)
    present = sorted({value for key, value in kinds if keys and key == keys[0]})
    wanted = relations_in(relation) if relation else present
    require(
        set(wanted) <= set(present) and (relation or len(present) < 2),
        f"{draft.source} has edges of the relations {some(present, 8) or 'none'}. Name the one that makes the "
        f"hierarchy with {flags(relation='TEXT')}, or join several with +.",
    )
    return [(source, target) for source, target, fields in edges if not relation or fields.get(keys[0]) in wanted]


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
    draft = Draft.of(xml, "GraphML")
    add_networkx(draft, graph, options)
    if not graph.is_directed() and not options.undirected:
        draft.warnings.append('The graph is undirected. For a hierarchy, give it edgedefault="directed".')
    return draft


def _node_id(name: str | None) -> str:
    if not name:
        raise ValueError("a node has no id, or an edge no source or target")
    return name
