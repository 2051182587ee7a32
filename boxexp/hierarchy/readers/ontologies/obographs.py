"""OBO Graphs, the JSON form of an OBO ontology."""

from typing import Any

from boxexp.errors import UserError
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.ontologies.terms import ALT_ID, REPLACED_BY, Ontology, Term, add_ontology
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.table import tidy
from boxexp.io.text import Text

_THING = "http://www.w3.org/2002/07/owl#Thing"
_AMONG_PROPERTIES = ("subPropertyOf", "inverseOf", "type")


def read_obographs(text: Text, graphs: Any, options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is OBO Graphs, which", "parent", "relation")
    ontology = Ontology()
    try:
        for graph in graphs:
            _add_graph(ontology, graph)
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(
            f"{text.path} is not valid OBO Graphs. Each node needs an id, and each edge a sub, pred and obj, as text."
        ) from error
    draft = Draft(str(text.path), f"OBO Graphs, {text.encoding}", "", [*text.warnings])
    draft.direction = add_ontology(draft, ontology, options.relation or options.parent)
    return draft


def _add_graph(ontology: Ontology, graph: dict[str, Any]) -> None:
    relations = {}
    for node in graph.get("nodes") or ():
        if node.get("type") == "PROPERTY":  # 'part of' is part_of, as in OBO
            relations[node["id"]] = (node.get("lbl") or node["id"]).replace(" ", "_")
        elif node.get("type") != "INDIVIDUAL" and node["id"] != _THING:
            ontology.terms[tidy(node["id"])] = _term(node)
    for edge in graph.get("edges") or ():
        child, parent = tidy(edge.get("subj") or edge["sub"]), tidy(edge["obj"])  # early files have 'subj'
        if edge["pred"] not in _AMONG_PROPERTIES and child not in relations and parent != _THING:
            ontology.links.setdefault(relations.get(edge["pred"], tidy(edge["pred"])), []).append((child, parent))
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        ontology.genera += [(tidy(axiom["definedClassId"]), tidy(genus)) for genus in axiom.get("genusIds") or ()]


def _term(node: dict[str, Any]) -> Term:
    meta = node.get("meta") or {}
    values = meta.get("basicPropertyValues") or ()
    replaced_by, alt_ids = ([tidy(one["val"]) for one in values if one["pred"] == key] for key in (REPLACED_BY, ALT_ID))
    definition = (meta.get("definition") or {}).get("val", "")
    return Term(tidy(node.get("lbl") or ""), tidy(definition), meta.get("deprecated") is True, replaced_by, alt_ids)
