"""The [Term] stanzas of an OBO 1.2 or 1.4 file."""

import re
from collections.abc import Iterator

from boxexp.errors import UserError, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.ontologies.terms import Ontology, Term, add_ontology
from boxexp.hierarchy.readers.options import ReaderOptions
from boxexp.io.table import tidy
from boxexp.io.text import Text

_ID = r"(?:[^\s!{\\]|\\.)++"
_FORMS = {"relationship": f"{_ID} {_ID}", "intersection_of": f"{_ID}(?: {_ID})?", "is_obsolete": "(?i:true|false)"}
# The value that each tag must have, and then any {qualifiers} or ! comment.
_VALUES = {tag: re.compile(rf"({form})\s*([!{{].*)?") for tag, form in (_FORMS | {"id": _ID, "is_a": _ID}).items()}
_CONDITION = re.compile(r'\{(?:"(?:[^"\\]|\\.)*+"|[^"}])*?\bgci_(?:relation|filler) ?=')
_AFTER_TEXT = re.compile(r"(?: \{[^{}]*\})?(?: !.*)?$")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_ESCAPES = {"W": " ", "t": "\t", "n": "\n"}

Clause = tuple[int, str, str]  # line, tag, value


def read_obo(text: Text, options: ReaderOptions) -> Draft:
    options.refuse_unused(f"{text.path} is OBO, which", "parent", "relation")
    draft = Draft(str(text.path), f"OBO, {text.encoding}", "", [*text.warnings])
    ontology, conditional = Ontology(), []
    for start, clauses in _terms(text, ontology.imports):
        ids = [(line, value) for line, tag, value in clauses if tag == "id"]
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
            elif _CONDITION.match(qualifiers):
                conditional.append(name)
            elif tag in ("is_a", "relationship"):
                ontology.links.setdefault(tag if tag == "is_a" else words[0], []).append((name, words[-1]))
            elif tag == "intersection_of" and len(words) == 1:
                ontology.genera.append((name, words[0]))
    draft.direction = add_ontology(draft, ontology, options.relation or options.parent)
    draft.warn_of("Links left out, as they hold only under a gci_relation", conditional)
    return draft


def _terms(text: Text, imports: list[str]) -> Iterator[tuple[int, list[Clause]]]:
    """Each term's first line and clauses. Also adds to `imports` those of the header."""
    start, clauses = 0, list[Clause]()
    for number, line in _joined_lines(text):
        tag, colon, value = (part.strip() for part in line.partition(":"))
        if line.startswith("["):
            if start:
                yield start, clauses
            start, clauses = number if line.lower().startswith("[term]") else 0, []
        elif start and line and not line.startswith(("!", "#", "```")):
            if not colon or " " in tag:
                raise UserError(f"{text.path}, line {number}: expected 'tag: value', not {shown(line)}.")
            clauses.append((number, tag.lower(), value))
        elif tag.lower() == "import":
            imports.append(_plain(value))
    if start:
        yield start, clauses


def _values(text: Text, line: int, tag: str, value: str) -> tuple[list[str], str]:
    if not (match := _VALUES[tag].fullmatch(value)):
        raise UserError(f"{text.path}, line {line}: {shown(value)} is not a valid value for {tag}.")
    return [_unescaped(word) for word in re.findall(_ID, match[1])], match[2] or ""


def _describe(term: Term, tag: str, value: str) -> None:
    if tag == "name":
        term.label = _plain(value)
    elif tag == "def":
        term.definition = _unescaped(quoted[1]) if (quoted := _QUOTED.match(value)) else _plain(value)
    elif tag == "alt_id":
        term.alt_ids.append(_plain(value))
    elif tag == "replaced_by":
        term.replaced_by.append(_plain(value))


def _plain(value: str) -> str:
    return _unescaped(_AFTER_TEXT.sub("", value, count=1))


def _unescaped(value: str) -> str:
    return tidy(re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value))


def _joined_lines(text: Text) -> Iterator[tuple[int, str]]:
    """A backslash at the end of a line carries its value on to the next."""
    lines = text.lines()
    for number, line in lines:
        parts = [line]
        while (len(line) - len(line.rstrip("\\"))) % 2 and not parts[0].lstrip().startswith("!"):
            parts[-1:] = line[:-1], (line := next(lines, (0, ""))[1])
        yield number, " ".join("".join(parts).split())
