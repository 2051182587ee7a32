"""NCBI Taxonomy's `nodes.dmp`, labelled from a `names.dmp` beside it."""

from collections.abc import Iterator
from pathlib import Path

from boxexp.errors import UserError
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.io.compressed import SUFFIXES
from boxexp.io.text import Text, read_text


def read_ncbi(text: Text) -> Draft:
    draft = Draft(str(text.path), f"NCBI nodes.dmp, {text.encoding}", "each taxon names its parent", [*text.warnings])
    listed = set()
    for number, fields in _records(text, 2):
        child, parent = fields[0].strip(), fields[1].strip() if len(fields) > 2 else ""
        if not (child.isdecimal() and parent.isdecimal()):
            raise UserError(
                f"{text.path}, line {number}: expected 'tax_id | parent tax_id |', as in nodes.dmp, "
                f"not {shown('|'.join(fields))}."
            )
        listed.add(draft.add_node(child))
        if parent != child:  # the root is its own parent
            draft.add_edge(child, parent)
    parents = [name for name, node in draft.numbers.items() if node not in listed]
    draft.warn_of("Parents with no line of their own", parents, "Is the file whole?")

    beside = (text.path.with_name(f"names.dmp{suffix}") for suffix in ("", *SUFFIXES))
    if names := next(filter(Path.is_file, beside), None):
        draft.columns["label"] = f"scientific names in {names.name}"
        for _, fields in _records(read_text(names), 4):
            if len(fields) > 3 and "scientific name" in fields[3] and fields[0].strip() in draft.numbers:
                draft.labels[fields[0].strip()] = fields[1].strip()
    return draft


def _records(text: Text, fields: int) -> Iterator[tuple[int, list[str]]]:
    for number, line in text.lines():
        if line.strip() and not line.startswith("#"):
            yield number, line.split("|", fields)
