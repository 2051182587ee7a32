"""Adding nodes to a file in its own layout. What the file had stays byte for byte, or in a workbook cell for cell."""

import codecs
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers import ReaderOptions, Reading
from boxexp.hierarchy.readers.draft import shown
from boxexp.hierarchy.readers.ontologies.rdf import OWN_IRI, as_written, name_of
from boxexp.hierarchy.writers.new_ids import NewIds
from boxexp.io.table_files import plain_title


class Addition(NamedTuple):
    """A new node, or new parents of a node that is there."""

    name: str
    label: str
    definition: str
    parents: list[str]
    is_new: bool
    cells: dict[str, str]  # the reviewer's other columns, by title
    duplicate_of: str  # the label of the node that the review marks it as a duplicate of


class Editor(ABC):
    is_tree = False  # whether the layout gives a node at most one parent
    names_are_ids = False  # whether it cannot hold two nodes of one name

    def __init__(self, path: Path, data: bytes, reading: Reading, options: ReaderOptions) -> None:
        self.path, self.data, self.options = path, data, options
        self.graph, self.origin, self.format = reading.graph, reading.origin, reading.format
        self.labels = dict(self.graph.labels)
        self._encoding = reading.format.rpartition(", ")[2]
        self.given_ids = set[str]()  # by the review
        self.objections: dict[str, str] = {}  # to each of those that was tried; empty if it is used

    @abstractmethod
    def with_additions(self, additions: list[Addition]) -> bytes: ...

    def new_name(self, label: str, parent: str, given: str) -> str:
        name = label if self.names_are_ids else self.new_id(self.ids, label, parent, given)
        self.labels[name] = label
        return name

    def new_id(self, ids: NewIds, label: str, parent: str, given: str) -> str:
        """The one that the review gives if it can be used, or else the next of `ids`."""
        objection = self.objections[given] = ids.objection(given, parent, self.is_tree and bool(parent))
        return ids.make(label, parent, "" if objection else given, self.given_ids)

    def id_in(self, cells: dict[str, str]) -> str:
        """The id that a row of the review gives its term, if any."""
        return next((text for title, text in cells.items() if plain_title(title) == "id"), "")

    def has_column(self, title: str) -> bool:
        return False

    def retired(self) -> list[str]:
        return [*self.graph.codes, *self.graph.aliases, *self.graph.obsolete]

    @cached_property
    def ids(self) -> NewIds:
        names = self.graph.names
        pairs = [(names[child], names[parent]) for child, parent in self.graph.edges.tolist()]
        return NewIds(names, pairs, self.retired())

    @cached_property
    def _codec(self) -> str:
        """One that keeps a byte-order mark as a character, and writes none of its own."""
        if self._encoding in ("utf-16", "utf-32"):
            return self._encoding + ("-le" if self.data.startswith(codecs.BOM_UTF16_LE) else "-be")
        return self._encoding.removesuffix("-sig")

    @cached_property
    def text(self) -> str:
        return self.data.decode(self._codec)

    def inserted(self, lines: str, at: int | None = None, errors: str = "strict") -> bytes:
        """The file with these lines before a character of `text`, or at its end, in its encoding and its line ends."""
        at = len(self.text.removesuffix("\x1a")) if at is None else at
        newline = ending[0] if (ending := re.search(r"\r\n?|\n", self.text)) else "\n"
        lines = lines if self.text[:at].endswith(("\n", "\r")) else f"\n{lines}"
        cut = len(self.data) - len(self.text[at:].encode(self._codec))
        try:
            return self.data[:cut] + lines.replace("\n", newline).encode(self._codec, errors) + self.data[cut:]
        except UnicodeEncodeError as error:
            raise UserError(f"its encoding, {self._encoding}, has no {error.object[error.start]!r}.") from error


class OboEditor(Editor):
    def with_additions(self, additions: list[Addition]) -> bytes:
        """The new stanzas follow the last term. OBO merges stanzas that have one id."""
        namespaces = {}
        for stanza in re.split(r"(?m)^(?=\[)", self.text):
            tags = dict(re.findall(r"(?m)^(id|namespace):[ \t]*(\S+)", stanza))
            namespaces[tags.get("id")] = tags.get("namespace")
        lines = []
        for name, label, definition, parents, is_new, *_ in additions:
            lines += ["[Term]", f"id: {name}"]
            if is_new:
                namespace = namespaces[name] = namespaces.get(parents[0])
                lines.append(f"name: {_obo(label, '!{}')}")
                lines += [f"namespace: {namespace}"] if namespace else []
                lines += ['def: "' + _obo(definition, '"') + '" []'] if definition else []
            lines += [f"is_a: {parent} ! {_obo(self.labels.get(parent, parent), '')}" for parent in parents]
            lines.append("")
        last = [*re.finditer(r"(?im)^\[term\]", self.text)][-1]
        if following := re.compile(r"(?m)^\[").search(self.text, last.end()):
            return self.inserted("\n".join(lines) + "\n", following.start())
        return self.inserted("\n" + "\n".join(lines))


def _obo(text: str, marks: str) -> str:
    escaped = "".join(f"\\{character}" if character in f"\\{marks}" else character for character in text)
    return escaped.replace("\n", "\\n").replace("\t", "\\t")


class RdfEditor(Editor):
    """For SKOS concepts and OWL classes, in Turtle, N-Triples or RDF/XML."""

    def retired(self) -> list[str]:
        return [*super().retired(), *self._iris]

    def with_additions(self, additions: list[Addition]) -> bytes:
        statements = [statement for addition in additions for statement in self._statements(addition)]
        if not self.format.startswith("RDF/XML"):
            return self.inserted("".join(f"{' '.join(map(_n_triples, triple))} .\n" for triple in statements))
        end = re.search(r"[ \t]*</(?:[\w.-]+:)?RDF\s*>(?:\s|<!--(?:(?!-->).)*-->)*\Z", self.text, re.DOTALL)
        if end is None:
            raise UserError("it does not end with </rdf:RDF>.")
        root = re.search(r"<(?:[\w.-]+:)?RDF\b[^>]*>", self.text)
        declared = re.findall(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']+)""", root[0] if root else "")
        prefixes = {namespace: prefix for prefix, namespace in declared}
        lines = "".join(_rdf_xml(prefixes, *triple) for triple in statements)
        return self.inserted(lines, end.start(), "xmlcharrefreplace")

    def _statements(self, addition: Addition) -> Iterator[tuple[Any, Any, Any]]:
        """With the properties, the language and the scheme that the file uses."""
        from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

        node, links = self._iri(addition.name), self._used(SKOS.broader, SKOS.narrower) or self._used(RDFS.subClassOf)
        if addition.is_new:
            is_class = links == [RDFS.subClassOf]
            label = [*self._used(SKOS.prefLabel, RDFS.label), RDFS.label if is_class else SKOS.prefLabel][0]
            definitions = self._used(SKOS.definition, URIRef("http://purl.obolibrary.org/obo/IAO_0000115"))
            has_owl = (None, RDF.type, OWL.Class) in self.origin.triples
            yield node, RDF.type, (OWL.Class if has_owl else RDFS.Class) if is_class else SKOS.Concept
            yield node, label, Literal(addition.label, self._language)
            if addition.definition:
                predicate = [*definitions, RDFS.comment if is_class else SKOS.definition][0]
                yield node, predicate, Literal(addition.definition, self._language)
            schemes = self._schemes[addition.name] = self._schemes.get(addition.parents[0], [])
            yield from ((node, SKOS.inScheme, scheme) for scheme in schemes)
        for parent in map(self._iri, addition.parents):
            for link in links or [SKOS.broader]:
                yield (parent, link, node) if link == SKOS.narrower else (node, link, parent)

    def _iri(self, name: str) -> Any:
        from rdflib import URIRef

        return self._iris.get(name) or URIRef(OWN_IRI + quote(name, safe=":/") if self._is_converted else name)

    @cached_property
    def _iris(self) -> dict[str, Any]:
        from rdflib import URIRef

        nodes = (node for node in self.origin.triples.all_nodes() if isinstance(node, URIRef))
        return {name_of(node): as_written(node) for node in nodes}

    @cached_property
    def _is_converted(self) -> bool:
        return 2 * sum(str(iri).startswith(OWN_IRI) for iri in map(self._iris.get, self.graph.names)) > len(self.graph)

    def _used(self, *predicates: Any) -> list[Any]:
        return [predicate for predicate in predicates if (None, predicate, None) in self.origin.triples]

    @cached_property
    def _schemes(self) -> dict[str, list[Any]]:
        from rdflib import SKOS

        schemes: dict[str, list[Any]] = {}
        for node, scheme in sorted(set(self.origin.triples.subject_objects(SKOS.inScheme | SKOS.topConceptOf))):
            schemes.setdefault(name_of(node), []).append(as_written(scheme))
        return schemes

    @cached_property
    def _language(self) -> str | None:
        """That of most of the labels which are shown."""
        from rdflib import RDFS, SKOS

        labels = self.origin.triples.subject_objects(SKOS.prefLabel | RDFS.label)
        shown_labels = (text for node, text in labels if str(text) == self.graph.labels.get(name_of(node)))
        tags = Counter(getattr(text, "language", None) or "" for text in shown_labels)
        return max(sorted(tags), key=tags.__getitem__, default="") or None


def _n_triples(term: Any) -> str:
    if not hasattr(term, "language"):
        require(not re.search(r'[\s<>"]', term), f"{shown(str(term))} is not a valid IRI.")
        return f"<{term}>"
    text = str(term).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{text}"@{term.language}' if term.language else f'"{text}"'


def _rdf_xml(prefixes: dict[str, str], subject: Any, predicate: Any, value: Any) -> str:
    """One statement. It declares whichever prefixes the file does not."""
    from rdflib import RDF

    namespace, local = re.split(r"(?<=[#/])(?=[^#/]*$)", str(predicate))
    new = {iri: prefix for iri, prefix in ((namespace, "ns"), (str(RDF), "rdf")) if iri not in prefixes}
    rdf, tag = (prefixes | new)[str(RDF)], f"{(prefixes | new)[namespace]}:{local}"
    if hasattr(value, "language"):
        element = f"<{tag} xml:lang={quoteattr(value.language or '')}>{escape(str(value))}</{tag}>"
    else:
        element = f"<{tag} {rdf}:resource={quoteattr(str(value))}/>"
    declarations = "".join(f" xmlns:{prefix}={quoteattr(iri)}" for iri, prefix in new.items())
    return (
        f"<{rdf}:Description{declarations} {rdf}:about={quoteattr(str(subject))}>\n\t{element}\n</{rdf}:Description>\n"
    )
