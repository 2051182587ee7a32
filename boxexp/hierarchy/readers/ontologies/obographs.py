"""OBO Graphs, the JSON form of an OBO ontology."""

from itertools import pairwise
from typing import Any

from boxexp.errors import UserError
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.ontologies.terms import ALT_ID, OBO_IN_OWL, REPLACED_BY, Ontology, Term, add_ontology
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.table import clean_text
from boxexp.io.text import Text

_THING = "http://www.w3.org/2002/07/owl#Thing"
_AMONG_PROPERTIES = ("subPropertyOf", "inverseOf")

Record = dict[str, Any]


def read_obographs(text: Text, graphs: Any, options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is OBO Graphs, which", "parent", "relation")
    try:
        ontology = _ontology(graphs)
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(
            f"{text.path} is not valid OBO Graphs. Each node needs an id, and each edge a sub, pred and obj, as text."
        ) from error
    draft = Draft.of(text, "OBO Graphs")
    draft.direction = add_ontology(draft, ontology, options.relation or options.parent)
    return draft


def _ontology(graphs: list[Record]) -> Ontology:
    """The graphs are read as one, since each may have only a stub of what another describes."""

    def every(key: str) -> list[Record]:
        return [item for graph in graphs for item in graph.get(key) or ()]

    ontology, nodes = Ontology(), every("nodes")
    # Early files have 'subj'.
    edges = [
        (clean_text(edge.get("subj") or edge["sub"]), clean_text(edge["pred"]), clean_text(edge["obj"]))
        for edge in every("edges")
    ]
    properties = {clean_text(node["id"]) for node in nodes if node.get("type") == "PROPERTY"}
    properties |= {end for child, relation, parent in edges if relation in _AMONG_PROPERTIES for end in (child, parent)}
    properties |= {relation for _, relation, _ in edges}
    for child, relation, parent in edges:
        if relation != "type" and child not in properties and parent != _THING:
            ontology.links.setdefault(relation, []).append((child, parent))
    for axiom in every("logicalDefinitionAxioms"):
        parts = [("is_a", genus) for genus in axiom.get("genusIds") or ()]
        parts += [(part["propertyId"], part["fillerId"]) for part in axiom.get("restrictions") or () if part]
        for relation, parent in parts:
            ontology.defining.setdefault(clean_text(relation), []).append(
                (clean_text(axiom["definedClassId"]), clean_text(parent))
            )
    for group in every("equivalentNodesSets"):
        ontology.equivalents += pairwise(map(clean_text, group.get("nodeIds") or ()))

    classes = _classes(ontology, nodes) - properties - {_THING}
    for node in nodes:
        if (name := clean_text(node["id"])) in classes:
            _describe(ontology.terms.setdefault(name, Term()), node)
        elif node.get("lbl"):
            ontology.relation_names.setdefault(name, []).append(clean_text(node["lbl"]))
    return ontology


def _classes(ontology: Ontology, nodes: list[Record]) -> set[str]:
    """Exports leave the type off annotation properties, so where classes are typed, any other node needs a link."""
    types = {clean_text(node["id"]): node["type"] for node in nodes if node.get("type")}
    pairs = [*ontology.links.values(), *ontology.defining.values(), ontology.equivalents]
    linked = {name for links in pairs for link in links for name in link}
    linked |= {clean_text(node["id"]) for node in nodes if (node.get("meta") or {}).get("deprecated") is True}
    is_typed = "CLASS" in types.values()
    untyped = {clean_text(node["id"]) for node in nodes} - types.keys()
    likely = {name for name in untyped if name in linked or not (is_typed or name.startswith(OBO_IN_OWL))}
    return likely | {name for name, kind in types.items() if kind not in ("PROPERTY", "INDIVIDUAL")}


def _describe(term: Term, node: Record) -> None:
    meta = node.get("meta") or {}
    term.label = term.label or clean_text(node.get("lbl") or "")
    term.definition = term.definition or clean_text((meta.get("definition") or {}).get("val") or "")
    term.is_obsolete |= meta.get("deprecated") is True
    term.synonyms += [
        clean_text(text) for text in (node.get("lbl"), *(one.get("val") for one in meta.get("synonyms") or ())) if text
    ]
    for value in meta.get("basicPropertyValues") or ():
        for key, texts in (REPLACED_BY, term.replaced_by), (ALT_ID, term.alt_ids):
            if value["pred"] == key and clean_text(value["val"]) not in texts:
                texts.append(clean_text(value["val"]))
