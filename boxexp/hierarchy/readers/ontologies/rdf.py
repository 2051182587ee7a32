"""SKOS concepts and OWL or RDFS classes, in RDF/XML, Turtle or JSON-LD, through rdflib. A node is its IRI."""

import io
import json
import logging
import re
import warnings
from typing import Any

from boxexp.errors import UserError, optional, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.ontologies.rdf_links import Pairs, asked_links, end_of, genera_of, usual_links
from boxexp.hierarchy.readers.ontologies.terms import ALT_ID, REPLACED_BY, Ontology, Term, add_ontology
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.io.safe_xml import Xml
from boxexp.io.table import tidy
from boxexp.io.text import Text

# Relative IRIs resolve against this and lose it again, so names do not depend on where the file is.
_BASE = "http://relative.invalid/"
_PARSERS = {"RDF/XML": "xml", "Turtle": "turtle", "JSON-LD": "json-ld"}
_IAO_DEFINITION = "http://purl.obolibrary.org/obo/IAO_0000115"


def read_rdf_xml(xml: Xml, options: ReaderOptions) -> Draft:
    return _read(xml, "RDF/XML", xml.data, options)


def read_turtle(text: Text, options: ReaderOptions) -> Draft:
    return _read(text, "Turtle", f"{text.content}\n".encode(), options)


def read_json_ld(text: Text, document: Any, options: ReaderOptions) -> Draft:
    """A context that is named by its address is refused, as rdflib would fetch it."""
    waiting = [(document, False)]
    while waiting:
        value, is_context = waiting.pop()
        if isinstance(value, dict):
            waiting += [(inner, key in ("@context", "@import")) for key, inner in value.items()]
        elif isinstance(value, list):
            waiting += [(inner, is_context) for inner in value]
        elif is_context and isinstance(value, str):
            raise UserError(
                f"{text.path} takes its JSON-LD context from {shown(value)}, and nothing is fetched. "
                "Put the context itself in the place of that address."
            )
    return _read(text, "JSON-LD", json.dumps(document).encode(), options)


def _read(file: Text | Xml, syntax: str, data: bytes, options: ReaderOptions) -> Draft:
    optional("rdflib", "formats")
    from rdflib import OWL, RDF, RDFS, SKOS, URIRef

    options.refuse_unused(f"{file.path} is RDF, which", "relation")
    triples = _parse(file, syntax, data)
    draft = Draft(str(file.path), f"{syntax}, {file.encoding}", "", [*file.warnings])
    nodes = {node for kind in (SKOS.Concept, OWL.Class, RDFS.Class) for node in triples.subjects(RDF.type, kind)}
    stated = asked_links(draft, triples, options.relation) if options.relation else usual_links(draft, triples, nodes)
    genera = set(genera_of(triples)) if "subClassOf" in (options.relation or "subClassOf") else set()
    draft.direction = " and ".join(name for name, pairs in (stated | {"owl:intersectionOf": genera}).items() if pairs)
    require(
        draft.direction,
        f"{file.path} has no skos:broader, skos:narrower or rdfs:subClassOf statement, so it holds no hierarchy. "
        f"To follow another property, pass {flags(relation='NAME')}.",
    )

    pairs = set().union(*stated.values())
    nodes.update(node for pair in pairs | genera for node in pair)
    names = {node: _name(node) for node in nodes - {OWL.Thing, OWL.Nothing} if isinstance(node, URIRef)}

    # Sorted, because rdflib's order changes with the hash seed.
    def named(pairs: Pairs) -> list[tuple[str, str]]:
        return sorted((names[child], names[parent]) for child, parent in pairs if child in names and parent in names)

    terms = {names[node]: _term(triples, node) for node in sorted(names, key=str)}
    imports = sorted(map(str, triples.objects(None, OWL.imports)))
    add_ontology(draft, Ontology(terms, {"is_a": named(pairs)}, named(genera), imports), None)
    if unnamed := sum(not all(isinstance(node, URIRef) for node in pair) for pair in pairs):
        draft.warnings.append(f"Links to a restriction, blank node or plain text, left out: {unnamed:,}.")
    defined = {child for child, _ in genera}
    if others := sum(defined.isdisjoint(pair) for pair in triples.subject_objects(OWL.equivalentClass)):
        draft.warnings.append(f"owl:equivalentClass axioms, from which nothing is inferred: {others:,}.")
    return draft


def _parse(file: Text | Xml, syntax: str, data: bytes) -> Any:
    from rdflib import Graph

    # Given bytes and one of these formats, rdflib fetches nothing.
    log = logging.getLogger("rdflib")
    level = log.level
    log.setLevel(logging.ERROR)  # it logs a traceback for each ill-formed date
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = Graph().parse(io.BytesIO(data), format=_PARSERS[syntax], publicID=_BASE)
        if syntax != "JSON-LD":
            return parsed
        merged = Graph()  # JSON-LD may put its statements in named graphs
        merged += (triple for triple, _ in parsed.store.triples((None, None, None), None))
        return merged
    except MemoryError:
        raise
    except RecursionError as error:
        raise UserError(f"{file.path} nests brackets too deeply. Save it as N-Triples.") from error
    except Exception as error:  # rdflib's parsers raise many kinds
        raise UserError(_syntax_error(file, syntax, str(error))) from error
    finally:
        log.setLevel(level)


def _syntax_error(file: Text | Xml, syntax: str, message: str) -> str:
    xml, turtle = r":(\d+):\d+: (.*)", r"at line (\d+) .*\nBad syntax \((.*)\) at"
    if found := re.search(xml if syntax == "RDF/XML" else turtle, message):
        return f"{file.path}, line {found[1]}: not valid {syntax} ({found[2][:100]}). Correct it there."
    return f"{file.path} is not valid {syntax}. Check that it is whole, and that its quotes close."


def _name(node: Any) -> str:
    return str(node).removeprefix(_BASE)


def _term(triples: Any, node: Any) -> Term:
    from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Namespace, URIRef

    extended = Namespace("http://www.w3.org/2008/05/skos-xl#")
    label = _text(triples, node, SKOS.prefLabel, RDFS.label, extended.prefLabel / extended.literalForm)
    is_flagged = any(str(flag).lower() in ("true", "1") for flag in triples.objects(node, OWL.deprecated))
    return Term(
        label or end_of(node),
        _text(triples, node, SKOS.definition, URIRef(_IAO_DEFINITION), RDFS.comment),
        is_flagged or (node, RDF.type, OWL.DeprecatedClass) in triples,
        sorted(map(_name, triples.objects(node, URIRef(REPLACED_BY) | DCTERMS.isReplacedBy))),
        sorted(map(str, triples.objects(node, URIRef(ALT_ID)))),
    )


def _text(triples: Any, node: Any, *predicates: Any) -> str:
    """The value of the first of `predicates` that has one, in English if there is a choice."""
    from rdflib import Literal

    for predicate in predicates:
        if texts := [text for text in triples.objects(node, predicate) if isinstance(text, Literal)]:
            ranked = (((text.language or "en").lower(), str(text)) for text in texts)
            return tidy(min(ranked, key=lambda pair: (not pair[0].startswith("en"), pair))[1])
    return ""
