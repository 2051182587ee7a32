"""Telling a file's format from what is in it, since names mislead: a `.csv` may hold tabs."""

import re

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.options import FORMAT_NAMES, flags
from boxexp.io.safe_xml import Xml
from boxexp.io.text import Text, inner_suffix

_START = 20_000  # characters looked at
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|[\w:.-]+\s+[\w:]+\s*=|(?:graphml|html|rdf:RDF)>)")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*["\d]')
_FUNCTIONAL = re.compile(r"^[ \t]*(?:Prefix\s*\(\s*[\w.-]*:\s*=|Ontology\s*\(\s*(?:<|\w+\())", re.MULTILINE)
_OWL = "is OWL in a syntax that is not read. Save it as RDF/XML or Turtle, or in the functional syntax."
_UNREAD = {
    "Newick": r"\s*(?:\[[^]]*\]\s*)?\((?s:.*)\)[^(),;]*;\s*\Z",
    "NEXUS": r"\s*#NEXUS",
    "Graphviz DOT": r'\s*(?:strict\s+)?(?:di)?graph\s*(?:\w+|"[^"]*")?\s*\{',
    "GML": r"\s*(?:Creator .*\s+)?graph\s*\[",
    "MeSH's ASCII format": r"\s*\*NEWRECORD",
}
_SIGNS = {
    "ncbi": re.compile(r"^\d+\t\|\t", re.MULTILINE),
    "obo": re.compile(r"^(?:format-version:|\[Term\]\s*$)", re.MULTILINE),
    "rdf": re.compile(
        r"^[ \t]*(?:@prefix\s|@base\s|(?i:prefix)\s+[\w-]*:\s*<|<\S+>\s+<\S+>\s+\S.*\.[ \t]*$)", re.MULTILINE
    ),
}


def is_xml(text: Text) -> bool:
    return bool(_XML.match(text.content)) or (inner_suffix(text.path) == "xml" and text.content.lstrip()[0] == "<")


def is_functional_owl(text: Text) -> bool:
    return bool(_FUNCTIONAL.search(text.content[:_START]))


def text_format(text: Text) -> str | None:
    """None for delimited text, path lists and outlines, which have no sign of their own."""
    start, suffix = text.content[:_START], inner_suffix(text.path)
    if _JSON.match(start):
        return "json"
    if is_functional_owl(text):
        return "rdf"
    require(not re.search(r"^(?:Prefix|Ontology):.*<\S+>", start, re.MULTILINE), f"{text.path} {_OWL}")
    for name, sign in _UNREAD.items():
        if re.match(sign, text.content):
            raise _unread(text, name)
    if suffix in ("yaml", "yml"):
        raise _unread(text, "YAML")
    by_suffix = FORMAT_NAMES.get(suffix)
    by_sign = (name for name, sign in _SIGNS.items() if sign.search(start))
    return next(by_sign, by_suffix if by_suffix in (*_SIGNS, "graphml", "json") else None)


def xml_format(xml: Xml) -> str:
    if xml.root == "graphml":
        return "graphml"
    require(xml.root != "Ontology" or b"rdf:about" in xml.data, f"{xml.path} {_OWL}")
    if xml.root.lower() == "html":
        raise _unread(xml, "HTML")
    return "rdf" if xml.root == "RDF" or b"22-rdf-syntax-ns" in xml.data else "xml"


def _unread(file: Text | Xml, name: str) -> UserError:
    return UserError(
        f"{file.path} is {name}, which is not read. Convert it to a child,parent table. "
        f"If it is in another format, pass {flags(format='NAME')}."
    )
