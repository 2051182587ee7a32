"""A networkx graph, whether it is the user's own or was read from GraphML or node-link JSON."""

from typing import Any

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Doubt, Draft, shown, some
from boxexp.hierarchy.readers.options import ReaderOptions, flags, relations_in
from boxexp.hierarchy.readers.words import RELATIONS, joined_words, link_role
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
