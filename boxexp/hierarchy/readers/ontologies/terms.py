"""What ontologies share, whatever their format."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from boxexp.errors import require
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.options import flags

ALT_ID = "http://www.geneontology.org/formats/oboInOwl#hasAlternativeId"
REPLACED_BY = "http://purl.obolibrary.org/obo/IAO_0100001"

Link = tuple[str, str]  # (child, parent)


@dataclass(slots=True)
class Term:
    label: str = ""
    definition: str = ""
    is_obsolete: bool = False
    replaced_by: list[str] = field(default_factory=list)
    alt_ids: list[str] = field(default_factory=list)


@dataclass
class Ontology:
    terms: dict[str, Term] = field(default_factory=dict)
    links: dict[str, list[Link]] = field(default_factory=dict)  # by relation
    genera: list[Link] = field(default_factory=list)  # a defined class, and a named class in its definition
    imports: list[str] = field(default_factory=list)


def relations_in(text: str) -> list[str]:
    return [name.strip() for name in re.split("[+,]", text)]


def add_ontology(draft: Draft, ontology: Ontology, relation: str | int | None) -> str:
    """Follows `is_a`, or the relations listed. Returns them in words."""
    wanted = relations_in(str(relation or "is_a"))
    known = dict.fromkeys([*ontology.links, *["is_a"] * bool(ontology.genera)])
    for name in wanted if known else ():
        fix = f"Pass {flags(relation='RELATION')} with one of {', '.join(known)}."
        require(name in known, f"{draft.source} has no {name!r} relation. {fix}")

    obsolete = {name: term for name, term in ontology.terms.items() if term.is_obsolete}
    for name, term in ontology.terms.items():
        _add_term(draft, name, term)
    links = [link for name in wanted for link in ontology.links.get(name, ()) if obsolete.keys().isdisjoint(link)]
    genera = [link for link in ontology.genera if "is_a" in wanted and obsolete.keys().isdisjoint(link)]
    for link in dict.fromkeys(links + _not_implied(genera, links)):
        draft.add_edge(*link)

    draft.warn_of("Obsolete terms left out", obsolete)
    draft.warn_of("Parents with no term of their own", [name for name in draft.numbers if name not in ontology.terms])
    draft.warn_of("Imports not followed", ontology.imports, "Merge them into the file to include them.")
    if others := sorted((-len(links), name) for name, links in ontology.links.items() if name not in wanted):
        counts = ", ".join(f"{name} ({-count:,})" for count, name in others)
        more = flags(relation="+".join([*wanted, others[0][1]]))
        draft.warnings.append(f"Relations not followed: {counts}. To follow one, pass {more}.")
    return " and ".join(wanted)


def _add_term(draft: Draft, name: str, term: Term) -> None:
    if term.is_obsolete:
        keys = name, term.label, term.label.removeprefix("obsolete "), *term.alt_ids
        draft.obsolete |= dict.fromkeys(filter(None, keys), term.replaced_by)
        return
    draft.add_node(name)
    draft.codes |= dict.fromkeys(term.alt_ids, name)
    if term.label:
        draft.labels[name] = term.label
    if term.definition:
        draft.definitions[name] = term.definition


def _not_implied(genera: list[Link], links: list[Link]) -> list[Link]:
    parents = defaultdict(list)
    for child, parent in links if genera else ():
        parents[child].append(parent)

    def reaches(child: str, genus: str) -> bool:
        waiting, seen = [child], {child}
        while waiting and genus not in seen:
            new = set(parents[waiting.pop()]) - seen
            seen |= new
            waiting += new
        return genus in seen

    return [link for link in genera if not reaches(*link)]
