"""A hierarchy as a table, a list of paths or SKOS."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import numpy as np

from boxexp.errors import UserError, optional, require
from boxexp.hierarchy.differences import Version, differences
from boxexp.hierarchy.graph import Graph
from boxexp.hierarchy.readers import ReaderOptions, Reading, read_whole_file
from boxexp.hierarchy.readers.draft import shown, some
from boxexp.hierarchy.readers.ontologies.rdf import OWN_IRI
from boxexp.io.sheets import delimited_lines, workbook

SUFFIXES = (".csv", ".xlsx", ".txt", ".ttl")

_IRI = re.compile(r"(?:https?://|urn:)[^\s<>\"{}|\\^`]+")

Columns = dict[str, list[str]]  # by title, a cell for each node


def convert(graph: Graph, out: Path, language: str | None = None) -> bytes:
    """In the format that the name of `out` asks for. `language` is the one in which the graph was read."""
    require(graph.directed, "Each of these formats says which end of an edge is the parent. Leave out --undirected.")
    version = Version(_with_second_ids_as_synonyms(graph))
    suffix, options = out.suffix.lower(), ReaderOptions(language=language if graph.translations else None)
    try:
        if suffix == ".txt":
            return _paths(version, out, options)
        if suffix == ".ttl":
            return _checked(version, out, _skos(version), options)
        rows = _table(version)
        data = workbook(rows) if suffix == ".xlsx" else delimited_lines(rows, ",").encode("utf-8-sig")
        return _checked(version, out, data, options)
    except UserError as error:
        others = [other for other in (".xlsx", ".ttl") if other != suffix]
        raise UserError(f"Cannot write {out}: {error} Try {' or '.join(others)}.") from error


def left_out(reading: Reading) -> str | None:
    """What the file has besides its hierarchy, in words."""
    origin = reading.origin
    if origin.frame is None:
        is_plain = reading.format.startswith("outline")
        return None if is_plain else "Whatever else the file says of a node is left out"
    frame = origin.frame
    unread = [frame.describe(column) for column in frame.filled if column not in origin.read_columns]
    return f"These are left out: {', '.join(unread)}" if unread else None


def _with_second_ids_as_synonyms(graph: Graph) -> Graph:
    """So that they still find their node, as do the names of nodes that were merged."""
    ids, synonyms = set(Version(graph).ids), defaultdict(list, {key: [*texts] for key, texts in graph.synonyms.items()})
    for text, name in (graph.codes | graph.aliases).items():
        if text not in ids:
            synonyms[graph.aliases.get(name, name)].append(text)
    for alias, name in graph.aliases.items():
        synonyms[name] += filter(None, [graph.labels.get(alias), *synonyms.get(alias, ())])
    return replace(graph, synonyms=dict(synonyms))


def _checked(version: Version, out: Path, data: bytes, options: ReaderOptions) -> bytes:
    graph = version.graph
    try:
        copy = Version(read_whole_file(out, options, data).graph)
    except UserError as error:
        raise UserError(f"it would not read back ({error})") from error
    if changed := [entry["label"] for entries in differences(graph, copy.graph) for entry in entries]:
        raise UserError(f"{some(changed)} would be read back as something else.")
    if lost := Counter(_texts(version)) - Counter(_texts(copy)):
        label, text = next(iter(lost))
        raise UserError(f"the text {shown(text)} of {shown(label)} would be read back as something else.")
    return data


def _texts(version: Version) -> Iterator[tuple[str, str]]:
    """Each text that a node has besides its id and its label, with that label."""
    graph = version.graph
    for name, one, label in zip(graph.names, version.ids, version.labels, strict=True):
        texts = {graph.definitions.get(name, ""), *graph.synonyms.get(name, ())}
        texts.update(graph.translations.get(name, {}).values())
        yield from ((label, text) for text in sorted(texts - {"", one, label}))


def _descriptions(graph: Graph) -> Columns:
    """The columns that some node fills."""
    columns = {
        "definition": [graph.definitions.get(name, "") for name in graph.names],
        "synonyms": [_joined(graph.synonyms.get(name, [])) for name in graph.names],
    }
    for tag in sorted({tag for labels in graph.translations.values() for tag in labels}):
        columns[f"label_{tag}"] = [graph.translations.get(name, {}).get(tag, "") for name in graph.names]
    return {title: cells for title, cells in columns.items() if any(cells)}


def _joined(synonyms: list[str]) -> str:
    """In a column with no bar, a comma would split them."""
    cell = "|".join(dict.fromkeys(synonyms))
    return f"{cell}|" if "," in cell and "|" not in cell else cell


def _table(version: Version) -> list[list[str]]:
    """A row for each parent of each node, and one for a root."""
    graph, ids = version.graph, version.ids
    names = {"id": ids, "name": version.labels} if graph.labels else {"child": ids}
    descriptions = _descriptions(graph)
    rows = [[*names, "parent_id" if graph.labels else "parent", *descriptions]]
    for node in range(len(graph)):
        before, after = ([cells[node] for cells in columns.values()] for columns in (names, descriptions))
        rows += [[*before, parent, *after] for parent in [ids[one] for one in version.parents(node)] or [""]]
    return rows


def _paths(version: Version, out: Path, options: ReaderOptions) -> bytes:
    """Bare lines where those say it all, and otherwise with a header and tabs."""
    graph, labels = version.graph, version.labels
    counts = np.bincount(graph.edges[:, 0], minlength=len(graph))
    if several := [labels[node] for node in np.flatnonzero(counts > 1)]:
        raise UserError(f"a path gives a node one parent, and {len(several):,} have several ({some(several)}).")
    paths: dict[int, str] = {}
    waiting = [(node, labels[node]) for node in np.flatnonzero(counts == 0)[::-1].tolist()]
    while waiting:
        node, paths[node] = waiting.pop()
        waiting += [(child, f"{paths[node]} > {labels[child]}") for child in version.children(node)[::-1]]
    if twins := [path for path, count in Counter(paths.values()).items() if count > 1]:
        raise UserError(f"siblings with one label would have one path ({some(twins)}).")

    has_ids = version.has_ids and version.ids != labels
    columns = ({"id": version.ids} if has_ids else {}) | {"path": [paths[node] for node in range(len(graph))]}
    columns |= _descriptions(graph)
    if len(columns) == 1:
        with suppress(UserError):
            return _checked(version, out, "".join(f"{path}\n" for path in paths.values()).encode(), options)
    rows = [[*columns], *([cells[node] for cells in columns.values()] for node in paths)]
    return _checked(version, out, delimited_lines(rows, "\t").encode(), options)


def _skos(version: Version) -> bytes:
    """An id that is no IRI gets a prefix, which the reader takes off again."""
    rdflib = optional("rdflib", "formats")
    graph, triples, skos, text = version.graph, rdflib.Graph(), rdflib.SKOS, rdflib.Literal
    iris = [rdflib.URIRef(one if _IRI.fullmatch(one) else OWN_IRI + quote(one, safe=":/")) for one in version.ids]
    scheme = rdflib.URIRef("urn:boxexp:scheme")
    triples.add((scheme, rdflib.RDF.type, skos.ConceptScheme))
    for node, (name, label) in enumerate(zip(graph.names, version.labels, strict=True)):
        translations = graph.translations.get(name, {})
        statements = [(rdflib.RDF.type, skos.Concept), (skos.inScheme, scheme)]
        statements += [(skos.broader, iris[one]) for one in version.parents(node)] or [(skos.topConceptOf, scheme)]
        statements += [(skos.prefLabel, text(translation, tag)) for tag, translation in translations.items()]
        statements += [(skos.altLabel, text(synonym)) for synonym in graph.synonyms.get(name, ())]
        if label not in translations.values():
            statements.append((skos.prefLabel, text(label)))
        if name in graph.definitions:
            statements.append((skos.definition, text(graph.definitions[name])))
        for predicate, value in statements:
            triples.add((iris[node], predicate, value))
    return triples.serialize(format="turtle", encoding="utf-8")
