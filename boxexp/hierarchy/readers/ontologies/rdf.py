"""SKOS concepts and OWL or RDFS classes, in any syntax that is read, through rdflib. A node is its IRI."""

import io
import json
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

from boxexp.errors import UserError, first_paragraph, optional, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.ontologies.rdf_statements import Pairs, genera_of, named_links, term_of, usual_links
from boxexp.hierarchy.readers.ontologies.terms import Ontology, add_ontology
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.io.safe_xml import Xml
from boxexp.io.text import MAX_DEPTH, Text

# Relative IRIs resolve against this and lose it again, so names do not depend on where the file is.
_BASE = "http://relative.invalid/"
OWN_IRI = "urn:boxexp:node:"  # which `convert` puts before an id that is no IRI
_PARSERS = {"RDF/XML": "xml", "Turtle": "turtle", "JSON-LD": "json-ld", "OWL functional syntax": "nt"}
# rdflib drops a JSON-LD id that has a space, so while it parses, this noncharacter stands for each.
_SPACE = "\ufdd0"

# Every file may use these without declaring them (OWL 2 Structural Specification, section 3.7).
_STANDARD = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "owl": "http://www.w3.org/2002/07/owl#",
}
_BRACKET = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|<[^<>\s]*+>|#[^\n]*+|([()])', re.DOTALL
)  # outside text, IRIs and comments


def read_rdf_xml(xml: Xml, options: ReaderOptions) -> Draft:
    return _read(xml, "RDF/XML", xml.data, options)


def read_turtle(text: Text, options: ReaderOptions) -> Draft:
    return _read(text, "Turtle", f"{text.content}\n".encode(), options)


def read_functional(text: Text, options: ReaderOptions) -> Draft:
    return _read(text, "OWL functional syntax", _as_triples(text), options)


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
    data = json.dumps(document, separators=(",", ":")).replace(" ", _SPACE).encode()
    return _read(text, "JSON-LD", data, options)


def _read(file: Text | Xml, syntax: str, data: bytes, options: ReaderOptions) -> Draft:
    optional("rdflib", "formats")
    from rdflib import OWL, RDF, RDFS, SKOS, URIRef

    options.refuse_unused(f"{file.path} is RDF, which", "relation")
    triples = _parse(file, syntax, data)
    draft = Draft.of(file, syntax)
    draft.origin.triples = triples
    nodes = {node for kind in (SKOS.Concept, OWL.Class, RDFS.Class) for node in triples.subjects(RDF.type, kind)}
    stated = named_links(draft, triples, options.relation) if options.relation else usual_links(draft, triples, nodes)
    genera = set(genera_of(triples)) if "subClassOf" in (options.relation or "subClassOf") else set()
    draft.direction = " and ".join(name for name, pairs in (stated | {"owl:intersectionOf": genera}).items() if pairs)
    require(
        draft.direction,
        f"{file.path} has no skos:broader, skos:narrower or rdfs:subClassOf statement, so it holds no hierarchy. "
        f"To follow another property, pass {flags(relation='NAME')}.",
    )

    with _quietly():
        pairs = _between_names(draft, triples, set().union(*stated.values()), nodes)
    nodes.update(node for pair in pairs | genera for node in pair)
    extremes = {OWL.Thing, OWL.Nothing}
    names = {node: name_of(node) for node in nodes - extremes if isinstance(node, URIRef)}

    # Sorted, because rdflib's order changes with the hash seed.
    def named(pairs: Pairs) -> list[tuple[str, str]]:
        return sorted((names[child], names[parent]) for child, parent in pairs if child in names and parent in names)

    equal = set(triples.subject_objects(OWL.equivalentClass))
    plain = {pair for pair in equal if all(isinstance(node, URIRef) for node in pair)}
    ontology = Ontology(
        terms={names[node]: term_of(triples, node, name_of, options.language) for node in sorted(names, key=str)},
        links={"is_a": named(pairs)},
        defining={"is_a": named(genera)},
        equivalents=sorted((name_of(one), name_of(other)) for one, other in plain if extremes.isdisjoint([one, other])),
        imports=sorted(map(str, triples.objects(None, OWL.imports))),
    )
    add_ontology(draft, ontology, None)
    defined = {child for child, _ in genera}
    unnamed = sum(not all(isinstance(node, URIRef) for node in pair) for pair in pairs)
    if count := unnamed + sum(defined.isdisjoint(pair) for pair in equal - plain):
        draft.warnings.append(f"Links to a restriction or another class expression, left out: {count:,}.")
    return draft


def _between_names(draft: Draft, triples: Any, pairs: Pairs, nodes: set[Any]) -> Pairs:
    """Some files write a parent's IRI as text. Other text, or a concept with no IRI, would lose its edges."""
    from rdflib import SKOS, BNode, Literal, URIRef

    def resolved(node: Any) -> Any:
        if isinstance(node, Literal):
            spellings = URIRef(node.strip()), URIRef(_BASE + node.strip())
            known = next((iri for iri in spellings if iri in nodes or (iri, None, None) in triples), None)
            require(known, f"{draft.source} links a node to the text {shown(str(node))}. Write a node's IRI there.")
            return known
        if isinstance(node, BNode) and next(triples.objects(node, SKOS.prefLabel | SKOS.broader | SKOS.narrower), None):
            raise UserError(f"{draft.source} links a concept that is a blank node. Give each concept an IRI.")
        return node

    return {(resolved(child), resolved(parent)) for child, parent in pairs}


@contextmanager
def _quietly() -> Iterator[None]:
    """rdflib logs a traceback for each ill-formed date, and a warning for each IRI with a space."""
    log = logging.getLogger("rdflib")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.setLevel(level)


def _parse(file: Text | Xml, syntax: str, data: bytes) -> Any:
    from rdflib import Graph

    # Given bytes and one of these formats, rdflib fetches nothing.
    try:
        with _quietly():
            parsed = Graph().parse(io.BytesIO(data), format=_PARSERS[syntax], publicID=_BASE)
            if syntax != "JSON-LD":
                return parsed
            merged = Graph()  # JSON-LD may put its statements in named graphs
            for triple, _ in parsed.store.triples((None, None, None), None):
                merged.add(tuple(map(_with_spaces, triple)))
            return merged
    except MemoryError:
        raise
    except RecursionError as error:
        raise UserError(f"{file.path} nests brackets too deeply. Save it as N-Triples.") from error
    except Exception as error:  # rdflib's parsers raise many kinds
        raise UserError(_syntax_error(file, syntax, str(error))) from error


def _with_spaces(node: Any) -> Any:
    from rdflib import Literal

    if _SPACE not in node:
        return node
    text = str(node).replace(_SPACE, " ")
    return Literal(text, node.language, node.datatype) if isinstance(node, Literal) else type(node)(text)


def _syntax_error(file: Text | Xml, syntax: str, message: str) -> str:
    xml, turtle = r":(\d+):\d+: (.*)", r"at line (\d+) .*\nBad syntax \((.*)\) at"
    if match := re.search(xml if syntax == "RDF/XML" else turtle, message):
        return f"{file.path}, line {match[1]}: not valid {syntax} ({match[2][:100]}). Correct it there."
    return f"{file.path} is not valid {syntax}. Check that it is whole, and that its quotes close."


def as_written(node: Any) -> Any:
    """An IRI that is relative again, if the file had it so."""
    return type(node)(str(node).removeprefix(_BASE))


def name_of(node: Any) -> str:
    iri = str(node)
    return unquote(iri.removeprefix(OWN_IRI)) if iri.startswith(OWN_IRI) else iri.removeprefix(_BASE)


def _as_triples(text: Text) -> bytes:
    """OWL's functional syntax as N-Triples. py-horned-owl follows no import."""
    horned = optional("pyhornedowl", "formats")
    # Its parser recurses, and would take the process down with it.
    depths = accumulate(1 if bracket == "(" else -1 for bracket in _BRACKET.findall(text.content) if bracket)
    require(
        max(depths, default=0) <= MAX_DEPTH,
        f"{text.path} nests brackets over {MAX_DEPTH} deep, which is the limit. Simplify its class expressions.",
    )
    prefixes = "".join(f"Prefix({prefix}:=<{iri}>)" for prefix, iri in _STANDARD.items())
    try:
        return horned.open_ontology_from_string(prefixes + text.content, "ofn").save_to_string("nt").encode()
    except ValueError as error:
        raise UserError(_functional_error(text, prefixes, first_paragraph(error))) from error


def _functional_error(text: Text, prefixes: str, message: str) -> str:
    where = str(text.path)
    if position := re.search(r"(?:BytePosition|ByteSpan)\((\d+)[^()]*\)\)*$", message):
        line = (prefixes + text.content).encode().count(b"\n", 0, int(position[1])) + 1
        where += f", line {line}"
    cause = re.search(r'ValidityError\("([^"]{1,100})"', message)
    return f"{where}: not valid OWL functional syntax{f' ({cause[1]})' if cause else ''}. Correct it there."
