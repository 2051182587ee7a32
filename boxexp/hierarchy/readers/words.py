"""What the words of a header mean."""

import re
import unicodedata
from typing import NamedTuple

_ROLES = {
    "child": "child children hyponym hyponyms hypo narrower descendant subclass subcategory subtype subtopic "
    "subconcept subgroup sub specific employee",
    "parent": "parent parents hypernym hypernyms hyper hyperonym broader ancestor superclass supercategory "
    "supertype superconcept super general isa subclassof childof partof belongsto reportsto manager "
    "supervisor pid",
    # Ends of an edge that do not say which is the child.
    "first": "source src from head subject u node1 term1 word1 id1",
    "second": "target dst destination to tail object v node2 term2 word2 id2",
    "path": "path fullpath breadcrumb breadcrumbs lineage hierarchy taxonomy",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}

IDS = {"id", "code", "key", "uri", "iri", "url", "no", "number", "uid", "taxid"}
LABELS = {"name", "label", "title", "preflabel"}
RELATIONS = {"relation", "relationship", "rel", "predicate", "type"}
NOT_NODES = {"weight", "score", "description"}
_NODES = "node term concept category class item entity word topic tag taxon tax synset unique full preferred"
_PLAIN = IDS | LABELS | RELATIONS | NOT_NODES | {*_NODES.split(), "index"}


class Meaning(NamedTuple):
    """'ParentID' has the role 'parent' and the plain word 'id'; 'Name' has no role."""

    role: str | None
    plain: frozenset[str]


def words_of(cell: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", cell))
    return re.findall(r"[^\W_]+", spaced.casefold())


def meaning(cell: str) -> Meaning | None:
    """None unless every word of `cell` is one that headers use."""
    words = words_of(re.sub(r"^(?:skos|rdfs):|\(.*\)$", "", cell[:100]))
    # Joined, so that 'Sub-class of', 'PARENTID' and 'parent_id' need no entry each.
    joined = re.sub(r"^has", "", "".join(words))
    for word in sorted(_ROLE_OF, key=len, reverse=True):
        for rest in joined.removeprefix(word), joined.removesuffix(word):
            plain = _plain_words(rest) if rest != joined else None
            if plain is not None:
                return Meaning(_ROLE_OF[word], plain)
    plain = _plain_words(joined)
    return Meaning(None, plain) if plain else None


def _plain_words(joined: str) -> frozenset[str] | None:
    """The one or two plain words that `joined` is made of, or None if it is anything else."""
    if not joined or joined in _PLAIN:
        return frozenset([joined] if joined else [])
    pairs = ((joined[:cut], joined[cut:]) for cut in range(1, len(joined)))
    return next((frozenset(pair) for pair in pairs if _PLAIN.issuperset(pair)), None)
