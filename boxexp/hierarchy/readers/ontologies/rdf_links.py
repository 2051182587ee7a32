"""Which statements of an RDF graph put one node under another."""

import re
from collections.abc import Iterator
from typing import Any

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.options import flags, relations_in

_REFINEMENTS = "(?:Generic|Partitive|Instantial|Instantive)"  # ISO 25964's, which several namespaces define

Pairs = set[tuple[Any, Any]]  # (child, parent)


def end_of(iri: Any) -> str:
    return re.split("[#/:]", str(iri).rstrip("/#"))[-1]


def usual_links(draft: Draft, triples: Any, concepts: set[Any]) -> dict[str, Pairs]:
    """The pairs of each usual property, and of the properties that refine it."""
    from rdflib import RDFS, SKOS

    predicates = set(triples.predicates())
    stated, matched = {}, set()
    for word, match in ("broader", SKOS.broadMatch), ("narrower", SKOS.narrowMatch):
        refined = {predicate for predicate in predicates if re.fullmatch(word + _REFINEMENTS, end_of(predicate))}
        refined |= {*triples.transitive_subjects(RDFS.subPropertyOf, SKOS[word]), SKOS[f"{word}Transitive"]}
        stated[f"skos:{word}"] = _pairs(triples, refined - {match}, upward=word == "broader")
        matched |= _pairs(triples, {match}, upward=word == "broader")
    stated["rdfs:subClassOf"] = _pairs(triples, {RDFS.subClassOf}, upward=True)
    # A match is a kind of broader, but it mostly leads out of the file, into another vocabulary.
    own = concepts.union(*(pair for pairs in stated.values() for pair in pairs))
    inside = {pair for pair in matched if own.issuperset(pair)} if any(stated.values()) else matched
    if outside := len(matched - inside):
        fix = flags(relation="broader+broadMatch")
        draft.warnings.append(f"Matches to other vocabularies, left out: {outside:,}. To follow them, pass {fix}.")
    return stated | {"skos:broadMatch": inside}


def asked_links(draft: Draft, triples: Any, relation: str) -> dict[str, Pairs]:
    """The pairs of properties that are named by the end of their IRI. A SKOS property brings its inverse."""
    predicates = set(triples.predicates())
    stated: dict[str, Pairs] = {}
    for name in relations_in(relation):
        upward = end_of(name).replace("narrow", "broad")
        for end in dict.fromkeys([upward, upward.replace("broad", "narrow")]):
            found = {predicate for predicate in predicates if end_of(predicate) == end}
            stated[name] = stated.get(name, set()) | _pairs(triples, found, upward=end == upward)
        known = ", ".join(sorted(set(map(end_of, predicates)))[:30])
        require(
            stated[name], f"{draft.source} has no {name!r} property. Pass {flags(relation='NAME')} with one of {known}."
        )
    return stated


def _pairs(triples: Any, predicates: set[Any], upward: bool) -> Pairs:
    return {pair if upward else pair[::-1] for predicate in predicates for pair in triples.subject_objects(predicate)}


def genera_of(triples: Any) -> Iterator[tuple[Any, Any]]:
    """Each class that is defined as an intersection, with each named class in it."""
    from rdflib import OWL, RDF, RDFS, BNode, URIRef

    defined = {*triples.subject_objects(OWL.equivalentClass | ~OWL.equivalentClass | RDFS.subClassOf)}
    defined = {(child, node) for child, node in defined if isinstance(node, BNode)}
    defined |= {(child, child) for child in triples.subjects(OWL.intersectionOf)}  # as OWL 1 writes it
    for child, definition in defined:
        waiting, seen = list(triples.objects(definition, OWL.intersectionOf)), set()
        while waiting and isinstance(child, URIRef):
            if (node := waiting.pop()) not in seen and node != RDF.nil:
                seen.add(node)
                if isinstance(node, URIRef):
                    yield child, node
                else:
                    waiting += triples.objects(node, RDF.first | RDF.rest | OWL.intersectionOf)
