"""What the words of a header mean."""

import re
import unicodedata
from collections.abc import Iterable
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
KEYS = IDS - {"url", "no", "number"}
LABELS = {"name", "label", "title", "preflabel"}
RELATIONS = {"relation", "relationship", "rel", "predicate", "type"}
DEFINITIONS = {"definition", "definitions", "description", "gloss"}
MISSING = {"null", "(null)", "<null>", "[null]", "(none)", "(blank)", "undefined", "n/a", "<na>", "\\n", "-", "--"}
MAYBE_MISSING = {"na", "none", "nil", "nan", "#n/a"}  # these can be names too
_TRUE, _FALSE = {"true", "t", "yes", "y", "positive"}, {"false", "f", "no", "n", "negative"}
NOT_NODES = {"weight", "score", *DEFINITIONS}
_NODES = "node term concept category class item entity word topic tag taxon tax synset unique full preferred"
_PLAIN = IDS | LABELS | RELATIONS | NOT_NODES | {*_NODES.split(), "index"}
_NAMESPACE = r"^(?:skos|rdfs|dwc|schema):|^https?://\S+[/#]"
_DARWIN_CORE = {"parentnameusageid": "parentid", "parentnameusage": "parentname", "scientificname": "name"}

_TRUTH = re.compile(
    r"(?:is)?(?:label|gold|goldlabel|truth|groundtruth|true|holds|correct|valid|positive|entails|entailment|match"
    r"|answer|target|class|y|a|hyper|hypernym|hyponym|ancestor|subclass|edge|related|relation)"
)
_LINKS = {
    "parent": re.compile(
        r"isa|(?:is)?(?:subclass|subtype|part|instance|child|kind|type|member)of|(?:instance)?hyper(?:nym)?|broader|parent"
    ),
    "child": re.compile(
        r"(?:is)?(?:superclass|parent)of|has(?:part|subclass|subtype|member|instance)|(?:instance)?hypo(?:nym)?|narrower|child"
    ),
}
_SYNONYMS = re.compile(
    r"(?:(?:has)?(?:exact|broad|narrow|related)?synonym|alt(?:ernative|ernate)?(?:label|name|term|title)|hiddenlabel"
    r"|(?:common|vernacular|other)name|alias(?:es)?|aka|alsoknownas|usedfor)s?(?:[a-z]{2})?"
)
_IN_LANGUAGE = re.compile(
    r"(?i:(?:skos:|rdfs:)?(?:name|label|title|term|description|pref(?:erred)?[ _]?label))(?:[ _@.:(\[-]+|(?=[A-Z]))"
    r"(?!(?i:id|no|nr)\b)([A-Za-z]{2}(?:[-_][A-Za-z]{2,4})?)[)\]]?"
)
_FURTHER_PARENT = re.compile(
    r"(?:first|second|secondary|third|\d(?:st|nd|rd|th)|primary|other|additional|extra|alt|alternate|alternative)?"
    r"(?P<word>parent|broader|hypernym|superclass)s?\d{0,2}(?P<plain>id|code|key|name|label|uri)?s?\d{0,2}"
)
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
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", unaccented))
    return re.findall(r"[^\W_]+", spaced.casefold())


def joined_words(cell: str) -> str:
    """So that 'Sub-class of', 'PARENTID' and 'parent_id' need no entry each."""
    return "".join(words_of(re.sub(rf"{_NAMESPACE}|\(.*\)$", "", cell[:100])))


def without_ordinal(title: str) -> str:
    """The joined words, which are the same for 'parent', 'Parent 2' and 'second parent'."""
    further = _FURTHER_PARENT.fullmatch(joined := joined_words(title))
    return further["word"] + (further["plain"] or "") if further else joined


def truth_of(cell: str) -> bool | None:
    """None unless the cell is a word for true or false, or the number 1, 0 or -1."""
    word = cell.lower()
    if word in _TRUE or word in _FALSE:
        return word in _TRUE
    try:
        return {1.0: True, 0.0: False, -1.0: False}.get(float(cell))
    except ValueError:
        return None


def is_truth(title: str) -> bool:
    """Whether a column of true and false with this title says which pairs hold."""
    return bool(_TRUTH.fullmatch(joined_words(title)) or link_role(title))


def is_synonyms(title: str) -> bool:
    return bool(_SYNONYMS.fullmatch(joined_words(title)))


def language_of(title: str) -> str | None:
    """'de' for label_de, 'Name (de)' and prefLabel@de."""
    match = _IN_LANGUAGE.fullmatch(title)
    return match[1].lower().replace("_", "-") if match else None


def nearest_tag(tags: Iterable[str], language: str) -> str | None:
    """The tag itself, or else the plainest of its language: en or en-gb for en-us."""
    alike = [tag for tag in tags if tag.partition("-")[0] == language.partition("-")[0]]
    return language if language in alike else min(alike, default=None)


def link_role(relation: str) -> str | None:
    """What a relation of hierarchies makes its object: is_a names a "parent", and has_part a "child"."""
    return next((role for role, words in _LINKS.items() if words.fullmatch(joined_words(relation))), None)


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
    series = [numbered[key] for key in sorted(numbered) if len(numbered[key]) > 1]
    series += [depths for depths in (ranks, subs) if len(depths) > 2]
    return sorted(series[0], key=series[0].__getitem__) if series else []


def meaning(cell: str) -> Meaning | None:
    """None unless every word of `cell` is one that headers use."""
    joined = without_ordinal(cell).removeprefix("has")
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
