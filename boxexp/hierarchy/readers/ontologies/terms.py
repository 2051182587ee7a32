"""What ontologies share, whatever their format."""

from collections import defaultdict
from dataclasses import dataclass, field

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.options import flags, relations_in
from boxexp.hierarchy.readers.words import words_of

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
ALT_ID = f"{OBO_IN_OWL}hasAlternativeId"
REPLACED_BY = "http://purl.obolibrary.org/obo/IAO_0100001"

Link = tuple[str, str]  # (child, parent)


@dataclass(slots=True)
class Term:
    label: str = ""
    definition: str = ""
    is_obsolete: bool = False
    replaced_by: list[str] = field(default_factory=list)
    alt_ids: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    translations: dict[str, str] = field(default_factory=dict)  # by language tag


@dataclass
class Ontology:
    terms: dict[str, Term] = field(default_factory=dict)
    links: dict[str, list[Link]] = field(default_factory=dict)  # by relation
    defining: dict[str, list[Link]] = field(default_factory=dict)  # the same, from a class's logical definition
    equivalents: list[Link] = field(default_factory=list)
    relation_names: dict[str, list[str]] = field(default_factory=dict)  # what else each relation is called
    lines: dict[Link, int] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)


def add_ontology(draft: Draft, ontology: Ontology, relation: str | int | None) -> str:
    """Follows `is_a`, or the relations listed. Returns them in words."""
    relations = relations_in(str(relation or "is_a"))
    wanted = [key for name in relations for key in _relations_called(draft, ontology, name)]
    obsolete = {name: term for name, term in ontology.terms.items() if term.is_obsolete}

    def current(by_relation: dict[str, list[Link]]) -> list[Link]:
        return [link for name in wanted for link in by_relation.get(name, ()) if obsolete.keys().isdisjoint(link)]

    links = current(ontology.links)
    links += _not_implied(current(ontology.defining), links)
    keepers = _keepers(ontology, [pair for pair in ontology.equivalents if obsolete.keys().isdisjoint(pair)])
    for name, term in ontology.terms.items():
        _add_term(draft, name, term, keepers.get(name, name))
    edges: dict[Link, int] = {}
    for child, parent in links:
        edge = keepers.get(child, child), keepers.get(parent, parent)
        if edge[0] != edge[1] or child == parent:
            edges.setdefault(edge, ontology.lines.get((child, parent), 0))
    for (child, parent), line in edges.items():
        draft.add_edge(child, parent, line)
    for name, keeper in keepers.items():
        if name != keeper and keeper in draft.numbers:  # a class of another vocabulary is only a second id
            (draft.aliases if name in ontology.terms else draft.codes)[name] = keeper

    draft.warn_of("Obsolete terms left out", obsolete)
    draft.warn_of("Classes merged with one that is declared equivalent", draft.aliases, "Each name still works.")
    draft.warn_of("Parents with no term of their own", [name for name in draft.numbers if name not in ontology.terms])
    draft.warn_of("Imports not followed", ontology.imports, "Merge them into the file to include them.")
    others = [
        (-len(links), _plain_name(ontology, name)) for name, links in ontology.links.items() if name not in wanted
    ]
    if others:
        counts = ", ".join(f"{name} ({-count:,})" for count, name in sorted(others))
        more = flags(relation="+".join([*relations, min(others)[1]]))
        draft.warnings.append(f"Relations not followed: {counts}. To follow one, pass {more}.")
    return " and ".join(relations)


def _relations_called(draft: Draft, ontology: Ontology, name: str) -> list[str]:
    """By its id or its name, in any spelling: part_of, 'part of', BFO:0000050 or the IRI that ends so."""
    known = dict.fromkeys([*ontology.links, *ontology.defining])
    names = {relation: [relation, *ontology.relation_names.get(relation, ())] for relation in known}
    matches = [relation for relation in known if _spelling(name) in map(_spelling, names[relation])]
    choices = ", ".join(_plain_name(ontology, relation) for relation in known)
    fix = f"Pass {flags(relation='RELATION')} with one of {choices}."
    require(matches or not known, f"{draft.source} has no {name!r} relation. {fix}")
    return matches


def _spelling(relation: str) -> list[str]:
    return words_of(relation.rpartition("/")[2].rpartition("#")[2])


def _plain_name(ontology: Ontology, relation: str) -> str:
    names = ontology.relation_names.get(relation)
    return names[0].replace(" ", "_") if names and ":" in relation else relation


def _keepers(ontology: Ontology, equivalents: list[Link]) -> dict[str, str]:
    """For each class that has an equivalent, the one that stands for them all: the first of the best described."""
    if not equivalents:
        return {}
    import networkx

    def rank(name: str) -> tuple[bool, bool, bool, str]:
        term = ontology.terms.get(name, Term())
        return name not in ontology.terms, not term.label, not term.definition, name

    groups = (sorted(group, key=rank) for group in networkx.connected_components(networkx.Graph(equivalents)))
    return {name: group[0] for group in groups for name in group}


def _add_term(draft: Draft, name: str, term: Term, keeper: str) -> None:
    if term.is_obsolete:
        keys = name, term.label, term.label.removeprefix("obsolete "), *term.alt_ids
        draft.obsolete |= dict.fromkeys(filter(None, keys), term.replaced_by)
        return
    draft.add_node(keeper)
    for code in term.alt_ids:
        draft.add_code(code, keeper)
    draft.add_synonyms(keeper, term.synonyms)
    if term.translations:
        draft.translations[name] = term.translations
    if term.label:
        draft.labels[name] = term.label
    if term.definition and (name == keeper or keeper not in draft.definitions):
        draft.definitions[keeper] = term.definition


def _not_implied(defining: list[Link], links: list[Link]) -> list[Link]:
    parents = defaultdict(list)
    for child, parent in links if defining else ():
        parents[child].append(parent)

    def reaches(child: str, genus: str) -> bool:
        waiting, seen = [child], {child}
        while waiting and genus not in seen:
            new = set(parents[waiting.pop()]) - seen
            seen |= new
            waiting += new
        return genus in seen

    return [link for link in defining if not reaches(*link)]
