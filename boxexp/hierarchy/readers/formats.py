"""Telling a file's format from what is in it, since names mislead: a `.csv` may hold tabs."""

import re

from boxexp.errors import require
from boxexp.hierarchy.readers.options import FORMAT_NAMES, flags
from boxexp.io.text import Text

_START = 20_000  # characters looked at
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|[\w:.-]+\s+[\w:]+\s*=|(?:graphml|html|rdf:RDF)>)")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*["\d]')
_SIGNS = {
    "ncbi": re.compile(r"^\d+\t\|\t", re.MULTILINE),
    "obo": re.compile(r"^(?:format-version:|\[Term\]\s*$)", re.MULTILINE),
    "rdf": re.compile(
        r"^[ \t]*(?:@prefix\s|@base\s|(?i:prefix)\s+[\w-]*:\s*<|<\S+>\s+<\S+>\s+\S.*\.[ \t]*$)", re.MULTILINE
    ),
}


def is_xml(text: Text) -> bool:
    return bool(_XML.match(text.content))


def binary_format(data: bytes) -> str | None:
    if data.startswith(b"PK\x03\x04"):
        return "xlsx"
    return "parquet" if data.startswith(b"PAR1\x15") else None


def text_format(text: Text) -> str | None:
    """None for delimited text and path lists, which have no sign of their own."""
    start = text.content[:_START]
    unread = f"which is not read. Convert it to a child,parent table, or pass {flags(format='NAME')}."
    require(not _JSON.match(start), f"{text.path} is JSON, {unread}")
    require(
        not re.search(r"^(?:Prefix|Ontology)[(:].*<\S+>|<Ontology\s", start, re.MULTILINE)
        or re.search(r"<(?:\w+:)?RDF\b", start),
        f"{text.path} is OWL in a syntax that is not read. Save it as RDF/XML or Turtle.",
    )
    if is_xml(text):
        if re.search(r"<(?:\w+:)?graphml\b", start):
            return "graphml"
        require("22-rdf-syntax-ns" in text.content, f"{text.path} is HTML or other XML, {unread}")
        return "rdf"
    by_suffix = FORMAT_NAMES.get(text.path.suffix.lower().removeprefix("."))
    by_sign = (name for name, sign in _SIGNS.items() if sign.search(start))
    return next(by_sign, by_suffix if by_suffix in (*_SIGNS, "graphml") else None)
