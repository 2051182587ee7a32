"""What an RDF graph says of one node: its labels in each language, its synonyms and its definition."""

from collections.abc import Callable
from typing import Any

from boxexp.hierarchy.readers.languages import nearest_tag
from boxexp.hierarchy.readers.ontologies.rdf_links import end_of
from boxexp.hierarchy.readers.ontologies.terms import ALT_ID, OBO_IN_OWL, REPLACED_BY, Term
from boxexp.io.table import clean_text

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
