"""OBO ontologies, through obonet."""

import io
import re
from collections import Counter
from collections.abc import Iterator

from boxexp.errors import UserError, optional, require
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.hierarchy.readers.options import ReaderOptions, flags
from boxexp.io.table import tidy
from boxexp.io.text import Text

_ID = r"[^\s!{]+"
# The tags that matter, and the value that each must have before any {modifier} or ! comment.
_VALUES = {
    tag: re.compile(rf"({value})\s*(?:[!{{].*)?")
    for tag, value in {"id": _ID, "is_a": _ID, "relationship": f"{_ID} {_ID}", "is_obsolete": "(?i:true|false)"}.items()
}


def read_obo(text: Text, options: ReaderOptions) -> Draft:
    """Follows `is_a`, or the relations that `options.parent` lists."""
    obonet = optional("obonet", "formats")
    # An open file, because obonet would fetch a name that looks like an address.
    ontology = obonet.read_obo(io.StringIO("\n".join(_plain_terms(text))), ignore_obsolete=False)
    relations = Counter(relation for _, _, relation in ontology.edges(keys=True))
    wanted = [name.strip() for name in re.split("[+,]", str(options.parent or "is_a"))]
    for relation in wanted if relations else ():
        require(
            relation in relations,
            f"{text.path} has no {relation!r} relation. Pass {flags(parent='RELATION')} "
            f"with one of {', '.join(relations)}.",
        )

    draft = Draft(str(text.path), f"OBO, {text.encoding}", " and ".join(wanted), [*text.warnings])
    terms = dict(ontology.nodes(data=True))
    obsolete = [name for name, tags in terms.items() if tags.get("is_obsolete") == "true"]
    for name in obsolete:
        ontology.remove_node(name)
    for name, tags in ontology.nodes(data=True):
        if tags:
            draft.add_node(name)
        if tags.get("name"):
            draft.labels[name] = re.sub(r"\\(.)", r"\1", tags["name"])
    for child, parent, relation in ontology.edges(keys=True):
        if relation in wanted:
            draft.add_edge(child, parent)

    draft.warn_of("Obsolete terms left out", obsolete)
    draft.warn_of("Parents with no [Term] of their own", [name for name in draft.numbers if not terms[name]])
    if others := {name: count for name, count in relations.most_common() if name not in wanted}:
        counts = ", ".join(f"{name} ({count:,})" for name, count in others.items())
        more = flags(parent="+".join([*wanted, next(iter(others))]))
        draft.warnings.append(f"Relations not followed: {counts}. To follow one, pass {more}.")
    return draft


def _plain_terms(text: Text) -> Iterator[str]:
    """The terms as obonet needs them: it tells stanzas apart by blank lines alone, and names no line."""
    yield "ontology: terms"
    term_line, has_id = None, False
    for number, line in _joined_lines(text):
        if line.startswith("["):
            _require_id(text, term_line, has_id)
            term_line, has_id = number if line.lower().startswith("[term]") else None, False
            if term_line:
                yield "\n[Term]\nis_obsolete: false"
        elif term_line and line and not line.startswith(("!", "#", "```")):
            tag, colon, value = (part.strip() for part in line.partition(":"))
            tag, where = tag.lower(), f"{text.path}, line {number}"
            require(colon and " " not in tag, f"{where}: expected 'tag: value', not {shown(line)}.")
            if tag == "name":
                yield f"name: {tidy(value)}"
            elif tag in _VALUES:
                if not (match := _VALUES[tag].fullmatch(value)):
                    raise UserError(f"{where}: {shown(value)} is not a valid value for {tag}.")
                require(tag != "id" or not has_id, f"{where}: a second id in one term. Put [Term] above it.")
                has_id |= tag == "id"
                yield f"{tag}: {match[1].lower() if tag == 'is_obsolete' else match[1]}"
    _require_id(text, term_line, has_id)


def _joined_lines(text: Text) -> Iterator[tuple[int, str]]:
    """A backslash at the end of a line carries its value on to the next."""
    lines = text.lines()
    for number, line in lines:
        parts = [line]
        while (len(line) - len(line.rstrip("\\"))) % 2 and not parts[0].lstrip().startswith("!"):
            parts[-1:] = line[:-1], (line := next(lines, (0, ""))[1])
        yield number, " ".join("".join(parts).split())


def _require_id(text: Text, term_line: int | None, has_id: bool) -> None:
    require(term_line is None or has_id, f"{text.path}, line {term_line}: this [Term] has no id. Add one.")
