"""The [Term] and [Typedef] stanzas of an OBO 1.2 or 1.4 file."""

import re
from collections.abc import Iterator

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.ontologies.terms import Ontology, Term, add_ontology
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.table import clean_text
from boxexp.io.text import Text

_ID = r"(?:[^\s!{\\]|\\.)++"
_FORMS = {"relationship": f"{_ID} {_ID}", "intersection_of": f"{_ID}(?: {_ID})?", "is_obsolete": "(?i:true|false)"}
_FORMS |= dict.fromkeys(["id", "is_a", "equivalent_to"], _ID)
# The value that each tag must have, and then any {qualifiers} or ! comment.
_VALUES = {tag: re.compile(rf"({form})\s*([!{{].*)?") for tag, form in _FORMS.items()}
_QUALIFIERS = re.compile(r'\{((?:"(?:[^"\\]|\\.)*+"|[^"}])*+)')
_QUALIFIER = re.compile(r'([^\s,="]+) ?= ?(?:"((?:[^"\\]|\\.)*+)"|([^\s,]*))')
_AFTER_TEXT = re.compile(r"(?: \{[^{}]*\})?(?: !.*)?$")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_ESCAPES = {"W": " ", "t": "\t", "n": "\n"}

Clause = tuple[int, str, str]  # line, tag, value


def read_obo(text: Text, options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is OBO, which", "parent", "relation")
    draft = Draft.of(text, "OBO")
    ontology, left_out = Ontology(), []
    for kind, start, clauses in _stanzas(text, ontology.imports):
        ids = [(line, value) for line, tag, value in clauses if tag == "id"]
        if kind == "typedef":
            names = [_plain(value) for wanted in ("name", "xref") for _, tag, value in clauses if tag == wanted]
            ontology.relation_names |= {_plain(value): names for _, value in ids}
            continue
        require(ids, f"{text.path}, line {start}: this [Term] has no id. Add one.")
        require(len(ids) == 1, f"{text.path}, line {ids[-1][0]}: a second id in one term. Put [Term] above it.")
        name = _values(text, ids[0][0], "id", ids[0][1])[0][0]
        term = ontology.terms.setdefault(name, Term())
        for line, tag, value in clauses:
            if tag not in _VALUES:
                _describe(term, tag, value)
                continue
            words, qualifiers = _values(text, line, tag, value)
            if tag == "is_obsolete":
                term.is_obsolete = words[0].lower() == "true"
            elif not _always_holds(qualifiers):
                left_out.append(name)
            elif tag == "equivalent_to":
                ontology.equivalents.append((name, words[0]))
            elif tag != "id":
                links = ontology.defining if tag == "intersection_of" else ontology.links
                links.setdefault(words[0] if len(words) == 2 else "is_a", []).append(link := (name, words[-1]))
                ontology.lines.setdefault(link, line)
    draft.direction = add_ontology(draft, ontology, options.relation or options.parent)
    draft.warn_of("Links left out, as they allow a cardinality of 0 or hold only under a gci_relation", left_out)
    return draft


def _always_holds(rest: str) -> bool:
    """Whether its {qualifiers} leave a link true of every instance (the OBO 1.4 syntax, sections 5.2.2 and 5.3)."""
    if not (braces := _QUALIFIERS.match(rest)):
        return True
    qualifiers = {key: quoted or bare for key, quoted, bare in _QUALIFIER.findall(braces[1])}
    counts = [qualifiers[key] for key in ("cardinality", "minCardinality", "maxCardinality") if key in qualifiers]
    is_only = qualifiers.get("all_only") == "true" and qualifiers.get("all_some") != "true"
    return "0" not in counts and not is_only and qualifiers.keys().isdisjoint(["gci_relation", "gci_filler"])


def _stanzas(text: Text, imports: list[str]) -> Iterator[tuple[str, int, list[Clause]]]:
    """The kind, first line and clauses of each term and typedef. Also adds to `imports` those of the header."""
    kind, start, clauses = "", 0, list[Clause]()
    for number, line in _joined_lines(text):
        tag, colon, value = (part.strip() for part in line.partition(":"))
        if line.startswith("["):
            if kind:
                yield kind, start, clauses
            kind = next((kind for kind in ("term", "typedef") if line.lower().startswith(f"[{kind}]")), "")
            start, clauses = number, []
        elif kind and line and not line.startswith(("!", "#", "```")):
            if kind == "term" and (not colon or " " in tag):
                raise UserError(f"{text.path}, line {number}: expected 'tag: value', not {shown(line)}.")
            clauses.append((number, tag.lower(), value))
        elif tag.lower() == "import":
            imports.append(_plain(value))
    if kind:
        yield kind, start, clauses


def _values(text: Text, line: int, tag: str, value: str) -> tuple[list[str], str]:
    if not (match := _VALUES[tag].fullmatch(value)):
        raise UserError(f"{text.path}, line {line}: {shown(value)} is not a valid value for {tag}.")
    return [_unescaped(word) for word in re.findall(_ID, match[1])], match[2] or ""


def _describe(term: Term, tag: str, value: str) -> None:
    if tag == "name":
        term.label = _plain(value)
    elif tag == "def":
        term.definition = _quoted(value)
    elif tag.endswith("synonym"):  # OBO 1.0 has exact_synonym and the like
        term.synonyms.append(_quoted(value))
    elif tag == "alt_id":
        term.alt_ids.append(_plain(value))
    elif tag == "replaced_by":
        term.replaced_by.append(_plain(value))


def _quoted(value: str) -> str:
    return _unescaped(quoted[1]) if (quoted := _QUOTED.match(value)) else _plain(value)


def _plain(value: str) -> str:
    return _unescaped(_AFTER_TEXT.sub("", value, count=1))


def _unescaped(value: str) -> str:
    return clean_text(re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value))


def _joined_lines(text: Text) -> Iterator[tuple[int, str]]:
    """A backslash at the end of a line carries its value on to the next."""
    lines = text.lines()
    for number, line in lines:
        parts = [line]
        while (len(line) - len(line.rstrip("\\"))) % 2 and not parts[0].lstrip().startswith("!"):
            parts[-1:] = line[:-1], (line := next(lines, (0, ""))[1])
        yield number, " ".join("".join(parts).split())
