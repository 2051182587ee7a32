"""What the words of a header mean."""

import re
import unicodedata
from typing import NamedTuple

_ROLES = {
    "child": "child children hyponym hyponyms hypo narrower descendant subclass subcategory subtype subtopic "
    "subconcept subgroup sub specific employee",
    "parent": "parent parents hypernym hypernyms hyper hyperonym broader ancestor superclass supercategory "
    "supertype superconcept super general isa subclassof childof partof belongsto reportsto manager "
    "supervisor pid subtypeof",
    # Ends of an edge that do not say which is the child.
    "first": "source src from head subject u node1 term1 word1 id1",
    "second": "target dst destination to tail object v node2 term2 word2 id2",
    "path": "path fullpath breadcrumb breadcrumbs lineage hierarchy taxonomy",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}

IDS = {"id", "code", "key", "uri", "iri", "url", "no", "number", "uid", "taxid", "sku", "accession"}
LABELS = {"name", "label", "title", "preflabel"}
RELATIONS = {"relation", "relationship", "rel", "predicate", "type"}
DEFINITIONS = {"definition", "description", "gloss"}
PLACEHOLDERS = {"null", "none", "nil", "nan", "na", "n/a", "#n/a", "#ref!", "\\n", "-", "-1"}
NOT_NODES = {"weight", "score", *DEFINITIONS}
_NODES = "node term concept category class item entity word topic tag taxon tax synset unique full preferred"
_PLAIN = IDS | LABELS | RELATIONS | NOT_NODES | {*_NODES.split(), "index"}
_NAMESPACE = r"^(?:skos|rdfs|dwc|schema):|^https?://\S+[/#]"
_DARWIN_CORE = {"parentnameusageid": "parentid", "parentnameusage": "parentname", "scientificname": "name"}

_LEVEL = re.compile(r"(l|.*(?:level|lvl|tier|category|rank))(\d{1,2})(\D*)")
_RANKS = (
    "realm domain superkingdom kingdom subkingdom phylum division subphylum superclass class subclass infraclass "
    "superorder order suborder infraorder superfamily family subfamily tribe subtribe genus subgenus species "
    "subspecies variety strain"
)
_RANK_OF = {rank: depth for depth, rank in enumerate(_RANKS.split())}


class Meaning(NamedTuple):
    """'ParentID' has the role 'parent' and the plain word 'id'; 'Name' has no role."""

    role: str | None
    plain: frozenset[str]


def words_of(cell: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", cell))
    return re.findall(r"[^\W_]+", spaced.casefold())


def joined_words(cell: str) -> str:
    """So that 'Sub-class of', 'PARENTID' and 'parent_id' need no entry each."""
    return "".join(words_of(re.sub(rf"{_NAMESPACE}|\(.*\)$", "", cell[:100])))


def level_columns(titles: list[str]) -> list[int]:
    """The columns that a header names as levels, the broadest first: numbered, ranks, or sub- and sub-sub-."""
    words = list(map(joined_words, titles))
    numbered: dict[tuple[bool, str, str], dict[int, int]] = {}
    for column, word in enumerate(words):
        if match := _LEVEL.fullmatch(word):  # 'Level 1 name' is preferred to 'Level 1 id'
            numbered.setdefault((match[3] in IDS, match[1], match[3]), {})[column] = int(match[2])
    ranks = {column: _RANK_OF[word] for column, word in enumerate(words) if word in _RANK_OF}
    stem = next((word.replace("sub", "") for word in words if word.startswith("subsub")), None)
    subs = {column: word.count("sub") for column, word in enumerate(words) if word.replace("sub", "") == stem}
    found = [numbered[key] for key in sorted(numbered) if len(numbered[key]) > 1]
    found += [depths for depths in (ranks, subs) if len(depths) > 2]
    return sorted(found[0], key=found[0].__getitem__) if found else []


def meaning(cell: str) -> Meaning | None:
    """None unless every word of `cell` is one that headers use."""
    joined = joined_words(cell).removeprefix("has")
    joined = _DARWIN_CORE.get(joined, joined)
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
