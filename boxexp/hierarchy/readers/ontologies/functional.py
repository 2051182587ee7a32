"""OWL's functional syntax, which py-horned-owl turns into N-Triples. It follows no import."""

import re
from itertools import accumulate

from boxexp.errors import UserError, first_paragraph, optional, require
from boxexp.io.text import MAX_DEPTH, Text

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


def as_triples(text: Text) -> bytes:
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
        raise UserError(_syntax_error(text, prefixes, first_paragraph(error))) from error


def _syntax_error(text: Text, prefixes: str, message: str) -> str:
    where = str(text.path)
    if position := re.search(r"(?:BytePosition|ByteSpan)\((\d+)[^()]*\)\)*$", message):
        line = (prefixes + text.content).encode().count(b"\n", 0, int(position[1])) + 1
        where += f", line {line}"
    cause = re.search(r'ValidityError\("([^"]{1,100})"', message)
    return f"{where}: not valid OWL functional syntax{f' ({cause[1]})' if cause else ''}. Correct it there."
