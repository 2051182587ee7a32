"""XML in which the element of a node holds those of its children."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, some
from boxexp.hierarchy.readers.json_records import records_table
from boxexp.hierarchy.readers.options import ReaderOptions, flags, relations_in
from boxexp.hierarchy.readers.tabular import read_table
from boxexp.hierarchy.readers.words import DEFINITIONS, LABELS, is_synonyms, joined_words, meaning
from boxexp.io.safe_xml import Xml
from boxexp.io.table import clean_text
from boxexp.io.text import MAX_DEPTH

_XHTML = "{http://www.w3.org/1999/xhtml}"  # the markup of a note, which nests too
# In order of preference.
_IDS = ("id", "code", "key", "uid", "uri", "identifier")
_LABELS = ("name", *sorted(LABELS - {"name"}), "text")
_DEFINITIONS = (*sorted(DEFINITIONS), "desc")


class _Node(NamedTuple):
    parent: int  # its place in the list of nodes, or -1
    id: str
    label: str
    definition: str
    synonyms: list[str]


def read_nested_xml(xml: Xml, options: ReaderOptions) -> Draft:
    root = fromstring(xml.data)
    kind = f"XML, {xml.encoding}"
    nesting, named = _survey(xml, root, options)
    if not nesting and (records := _with_parents(root)):
        return read_table(records_table(xml.path, kind, records, xml.warnings), options)
    options.refuse_unused(f"{xml.path} is nested XML, which", "child", "label", "definition", "synonyms")
    tags = _node_tags(xml, root, nesting, named, options)
    nodes = list(_nodes(xml, root, tags, options))
    draft = Draft(str(xml.path), kind, "each element holds its children", [*map(str, xml.warnings)])
    draft.columns["elements"] = ", ".join(f"<{tag}>" for tag in sorted(tags))
    _add_nodes(draft, nodes if options.label or options.definition else _with_codes_as_ids(nodes))
    return draft


@lru_cache(1000)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


@lru_cache(1000)
def _word(tag: str) -> str:
    return joined_words(_local(tag))


def _fields(element: Element, nodes: set[str]) -> list[tuple[str, str]]:
    """Its attributes, the text of its plain elements, and its own text."""
    plain = [(inner.tag, inner.text) for inner in element if not len(inner) and _local(inner.tag) not in nodes]
    pairs = [*element.attrib.items(), *plain, ("text", element.text if _local(element.tag) in nodes else None)]
    return [(_word(key), " ".join(clean_text(text).split())) for key, text in pairs if text and text.strip()]


def _survey(xml: Xml, root: Element, options: ReaderOptions) -> tuple[set[str], dict[str, set[str]]]:
    """The tags that nest in themselves, and for each tag with an id or a name, the tags that hold it."""
    words = {*_IDS, *_LABELS, joined_words(str(options.label or "name"))}
    nesting, named = set(), dict[str, set[str]]()
    waiting: list[tuple[Element, frozenset[str], int]] = [(root, frozenset(), 1)]
    while waiting:
        element, above, depth = waiting.pop()
        require(
            depth <= MAX_DEPTH, f"{xml.path} nests over {MAX_DEPTH} deep, the limit. List each node with its parent."
        )
        tag = _local(element.tag)
        keys = [*element.attrib, *(inner.tag for inner in element if not len(inner) and (inner.text or "").strip())]
        has_name = not words.isdisjoint(map(_word, keys))
        if has_name:
            named.setdefault(tag, set()).update(above)
        if tag in above and (has_name or (element.text or "").strip()):
            nesting.add(tag)
            named.setdefault(tag, set()).update(above)
        if len(element):
            above = above if tag in above else above | {tag}
            waiting += [(inner, above, depth + 1) for inner in element if not inner.tag.startswith(_XHTML)]
    return nesting, named


def _with_parents(root: Element) -> list[dict[str, str]]:
    """The elements that do not nest, as the rows of a table, if they name their parents."""
    while len(root) == 1:
        root = root[0]
    records = [dict(_fields(element, set())) for element in root]
    keys = {key for record in records for key in record}
    return records if any(title and title.role == "parent" for title in map(meaning, keys)) else []


def _node_tags(
    xml: Xml, root: Element, nesting: set[str], named: dict[str, set[str]], options: ReaderOptions
) -> set[str]:
    """Those that nest, and the named ones above them. Any other named element may be a leaf or a mere detail."""
    if options.child is not None:
        tags = set(relations_in(str(options.child)))
        present = {_local(element.tag) for element in root.iter()}
        require(
            tags <= present, f"{xml.path} has no element {some(tags - present)}. It has {some(sorted(present), 12)}."
        )
        return tags
    require(
        named,
        f"{xml.path} is <{xml.root}> XML in which no element has an id or a name, so it holds no hierarchy. "
        f"If it is in another format, pass {flags(format='NAME')}.",
    )
    top = {_local(root.tag)} - nesting  # which stands for the document
    tags = (nesting | {outer for tag in nesting for outer in named[tag] if outer in named}) - top
    others = [tag for tag in named if tag not in tags | top and (named[tag] & tags or not tags) and not _is_field(tag)]
    require(
        tags and not others,
        f"{xml.path} is XML in which it is not plain whether the elements {some(others, 8)} are nodes. "
        f"Name all those that are, as in {flags(child='+'.join(sorted(tags) or others[::-1][:6]))}.",
    )
    return tags


def _is_field(tag: str) -> bool:
    return _word(tag) in (*_IDS, *_LABELS, *_DEFINITIONS) or is_synonyms(tag)


def _nodes(xml: Xml, root: Element, tags: set[str], options: ReaderOptions) -> Iterator[_Node]:
    """In the order of the file."""
    label, definition = (
        [joined_words(str(flag))] if flag else words
        for flag, words in ((options.label, _LABELS), (options.definition, _DEFINITIONS))
    )
    is_synonym = lru_cache(is_synonyms) if options.synonyms is None else joined_words(str(options.synonyms)).__eq__
    waiting, count = [(root, -1)], 0
    while waiting:
        element, parent = waiting.pop()
        if _local(element.tag) in tags:
            fields = _fields(element, tags)
            first = dict(reversed(fields))
            texts = [next((first[word] for word in words if word in first), "") for words in (_IDS, label, definition)]
            if not any(texts[:2]):
                fix = f"If it has one in {some(first, 8) or 'an attribute'}, pass {flags(label='NAME')}."
                raise UserError(f"{xml.path}: <{_local(element.tag)}> number {count + 1:,} has no id or name. {fix}")
            synonyms = [text for word, text in fields if is_synonym(word)]
            yield _Node(parent, texts[0], texts[1], texts[2], synonyms)
            parent, count = count, count + 1
        waiting += [(inner, parent) for inner in reversed(element)]


def _with_codes_as_ids(nodes: list[_Node]) -> list[_Node]:
    """Where a node has only a code and a description, the description is what people call it."""
    keys = [node.id or node.label for node in nodes]
    is_coded = sum(bool(re.fullmatch(r"\S*\d\S*", key)) for key in keys) > len(keys) / 2
    return [
        node._replace(id=key, label=node.definition, definition="")
        if is_coded and node.definition and not (node.id and node.label)
        else node
        for node, key in zip(nodes, keys, strict=True)
    ]


def _add_nodes(draft: Draft, nodes: list[_Node]) -> None:
    """A node is its id if that tells it from all others, and otherwise its whole path."""
    labels = {node.id: node.label for node in nodes}
    has_ids = all(
        node.id and labels[node.id] == node.label and (node.parent < 0 or nodes[node.parent].id != node.id)
        for node in nodes
    )
    names: list[str] = []
    for node in nodes:
        parent = names[node.parent] if node.parent >= 0 else ""
        if has_ids:
            draft.add_node(name := node.id)
            if parent:
                draft.add_edge(name, parent)
        else:
            name = draft.add_step(parent, node.id or node.label)
            if node.id:
                draft.add_code(node.id, name)
        names.append(name)
        draft.add_synonyms(name, node.synonyms)
        for text, texts in (node.label, draft.labels), (node.definition, draft.definitions):
            if text:
                texts[name] = text
