"""Which statements of an RDF graph put one node under another, and which give it its labels and definition."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.ontologies.terms import ALT_ID, OBO_IN_OWL, REPLACED_BY, Term
from boxexp.hierarchy.readers.options import flags, relations_in
from boxexp.hierarchy.readers.words import nearest_tag
from boxexp.io.table import clean_text

_REFINEMENTS = "(?:Generic|Partitive|Instantial|Instantive)"  # ISO 25964's, which several namespaces define

Pairs = set[tuple[Any, Any]]  # (child, parent)

_RDF, _RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_OWL, _IAO = "http://www.w3.org/2002/07/owl#", "http://purl.obolibrary.org/obo/IAO_"

# The first that a node has is preferred.
_LABELS = f"{_SKOS}prefLabel", f"{_RDFS}label", f"{_XL}prefLabel"
_DEFINITIONS = f"{_SKOS}definition", f"{_IAO}0000115", f"{_RDFS}comment"
_SYNONYMS = (
    *(f"{namespace}{kind}Label" for namespace in (_SKOS, _XL) for kind in ("alt", "hidden")),
    *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Narrow", "Broad", "Related", "")),
    f"{_IAO}0000118",
)
_REPLACEMENTS = REPLACED_BY, "http://purl.org/dc/terms/isReplacedBy"

Tagged = tuple[str, str]  # a language tag, which may be empty, and a text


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
    members = concepts.union(*(pair for pairs in stated.values() for pair in pairs))
    inside = {pair for pair in matched if members.issuperset(pair)} if any(stated.values()) else matched
    if outside := len(matched - inside):
        fix = flags(relation="broader+broadMatch")
        draft.warnings.append(f"Matches to other vocabularies, left out: {outside:,}. To follow them, pass {fix}.")
    return stated | {"skos:broadMatch": inside}


def named_links(draft: Draft, triples: Any, relation: str) -> dict[str, Pairs]:
    """The pairs of properties that are named by the end of their IRI. A SKOS property brings its inverse."""
    predicates = set(triples.predicates())
    stated: dict[str, Pairs] = {}
    for name in relations_in(relation):
        upward = end_of(name).replace("narrow", "broad")
        for end in dict.fromkeys([upward, upward.replace("broad", "narrow")]):
            properties = {predicate for predicate in predicates if end_of(predicate) == end}
            stated[name] = stated.get(name, set()) | _pairs(triples, properties, upward=end == upward)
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


def term_of(triples: Any, node: Any, name_of: Callable[[Any], str], language: str | None) -> Term:
    values: dict[str, list[Any]] = {}
    for predicate, value in triples.predicate_objects(node):
        values.setdefault(str(predicate), []).append(value)

    def texts(*predicates: str) -> list[list[Tagged]]:
        return [_texts(triples, values[predicate]) for predicate in predicates if predicate in values]

    def plain(*predicates: str) -> list[str]:
        return [clean_text(text) for tagged in texts(*predicates) for _, text in tagged]

    labels = texts(*_LABELS)
    is_flagged = any(flag.lower() in ("true", "1") for flag in plain(f"{_OWL}deprecated"))
    return Term(
        label=_best(labels) or end_of(node),
        definition=_best(texts(*_DEFINITIONS), language),
        is_obsolete=is_flagged or f"{_OWL}DeprecatedClass" in map(str, values.get(f"{_RDF}type", ())),
        replaced_by=sorted(name_of(value) for predicate in _REPLACEMENTS for value in values.get(predicate, ())),
        alt_ids=sorted(map(str, values.get(ALT_ID, ()))),
        synonyms=plain(*_LABELS, *_SYNONYMS, f"{_SKOS}notation"),
        translations={
            tag: clean_text(text) for tagged in labels[::-1] for tag, text in tagged[::-1] if tag and text.strip()
        },
    )


def _texts(triples: Any, values: list[Any]) -> list[Tagged]:
    """Sorted. A value may be a resource that holds the text, as a documented definition or a label of SKOS-XL is."""
    from rdflib import RDF, Literal, URIRef

    holders = [value for value in values if not isinstance(value, Literal)]
    held = [text for holder in holders for text in triples.objects(holder, RDF.value | URIRef(f"{_XL}literalForm"))]
    return sorted(((text.language or "").lower(), str(text)) for text in values + held if isinstance(text, Literal))


def _best(choices: list[list[Tagged]], language: str | None = None) -> str:
    """A text in `language`, or else one of the first property that has any, in English if there is a choice."""
    for texts in choices if language else ():
        if tag := nearest_tag(dict(texts), str(language)):
            return clean_text(dict(texts[::-1])[tag])
    ranked = [(tag or "en", text) for tag, text in next(filter(None, choices), [])]
    return clean_text(min(ranked, key=lambda pair: (not pair[0].startswith("en"), pair))[1]) if ranked else ""
