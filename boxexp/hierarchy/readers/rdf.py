"""SKOS concepts and OWL or RDFS classes, in RDF/XML or Turtle, through rdflib. A node is its IRI."""

import logging
import re
import warnings
from typing import Any

from boxexp.errors import UserError, optional, require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.formats import is_xml
from boxexp.io.safe_xml import safe_xml
from boxexp.io.table import tidy
from boxexp.io.text import Text

# Relative IRIs resolve against this and lose it again, so names do not depend on where the file is.
_BASE = "http://relative.invalid/"


def read_rdf(text: Text) -> Draft:
    optional("rdflib", "formats")
    from rdflib import OWL, RDF, RDFS, SKOS, URIRef

    syntax = "RDF/XML" if is_xml(text) else "Turtle"
    triples = _parse(text, syntax)
    stated = {
        "skos:broader": {*triples.subject_objects(SKOS.broader | SKOS.broaderTransitive)},
        "skos:narrower": {*triples.subject_objects(~SKOS.narrower | ~SKOS.narrowerTransitive)},
        "rdfs:subClassOf": {*triples.subject_objects(RDFS.subClassOf)},
    }
    direction = " and ".join(name for name, pairs in stated.items() if pairs)
    require(direction, f"{text.path} has no {', '.join(stated)} statement, so it holds no hierarchy.")
    draft = Draft(str(text.path), f"{syntax}, {text.encoding}", direction, [*text.warnings])

    pairs = set().union(*stated.values())
    nodes = {node for pair in pairs for node in pair}
    for kind in SKOS.Concept, OWL.Class, RDFS.Class:
        nodes.update(triples.subjects(RDF.type, kind))
    deprecated = {node for node, flag in triples.subject_objects(OWL.deprecated) if str(flag).lower() in ("true", "1")}
    deprecated.update(triples.subjects(RDF.type, OWL.DeprecatedClass))
    named = {node for node in nodes if isinstance(node, URIRef)}
    names = {node: _name(node) for node in named - deprecated - {OWL.Thing, OWL.Nothing}}

    # Sorted, because rdflib's order changes with the hash seed.
    for node in sorted(names, key=str):
        draft.add_node(names[node])
        if label := _label(triples, node):
            draft.labels[names[node]] = label
    for edge in sorted((names[child], names[parent]) for child, parent in pairs if names.keys() >= {child, parent}):
        draft.add_edge(*edge)

    draft.warn_of("Deprecated terms left out", sorted(map(_name, named & deprecated)))
    imports = sorted(map(str, triples.objects(None, OWL.imports)))
    draft.warn_of("Imports not followed", imports, "Merge them into the file to include them.")
    if unnamed := sum(not named.issuperset(pair) for pair in pairs):
        draft.warnings.append(f"Links to a restriction, blank node or plain text, left out: {unnamed:,}.")
    if equivalences := len(list(triples.subject_objects(OWL.equivalentClass))):
        draft.warnings.append(f"owl:equivalentClass axioms, from which nothing is inferred: {equivalences:,}.")
    return draft


def _parse(text: Text, syntax: str) -> Any:
    from rdflib import Graph

    # Given data and one of these two formats, rdflib fetches nothing.
    data, parser = (safe_xml(text), "xml") if syntax == "RDF/XML" else (text.content + "\n", "turtle")
    log = logging.getLogger("rdflib")
    level = log.level
    log.setLevel(logging.ERROR)  # it logs a traceback for each ill-formed date
    try:
        with warnings.catch_warnings(action="ignore"):
            return Graph().parse(data=data, format=parser, publicID=_BASE)
    except RecursionError as error:
        raise UserError(f"{text.path} nests brackets too deeply. Save it as N-Triples.") from error
    except Exception as error:  # rdflib's parsers raise many kinds
        raise UserError(_syntax_error(text, syntax, str(error))) from error
    finally:
        log.setLevel(level)


def _syntax_error(text: Text, syntax: str, message: str) -> str:
    xml, turtle = r":(\d+):\d+: (.*)", r"at line (\d+) .*\nBad syntax \((.*)\) at"
    if found := re.search(xml if syntax == "RDF/XML" else turtle, message):
        return f"{text.path}, line {found[1]}: not valid {syntax} ({found[2][:100]}). Correct it there."
    return f"{text.path} is not valid {syntax}. Check that it is whole, and that its quotes close."


def _name(node: Any) -> str:
    return str(node).removeprefix(_BASE)


def _label(triples: Any, node: Any) -> str:
    """English if there is a choice; failing any label, the end of the IRI."""
    from rdflib import RDFS, SKOS, Literal, Namespace

    extended = Namespace("http://www.w3.org/2008/05/skos-xl#")
    for predicate in SKOS.prefLabel, RDFS.label, extended.prefLabel / extended.literalForm:
        if labels := [label for label in triples.objects(node, predicate) if isinstance(label, Literal)]:
            languages = [(label.language or "en").lower() for label in labels]
            ranked = zip(languages, map(str, labels), strict=True)
            return tidy(min(ranked, key=lambda pair: (not pair[0].startswith("en"), pair))[1])
    return re.split("[#/:]", str(node).rstrip("/#"))[-1]
