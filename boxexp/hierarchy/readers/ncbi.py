"""NCBI Taxonomy's `nodes.dmp`, with the names in a `names.dmp` and the old ids in a `merged.dmp` beside it."""

from collections.abc import Iterator
from pathlib import Path

from boxexp.errors import UserError
from boxexp.hierarchy.readers.draft import Draft, shown
from boxexp.io.table import clean_text
from boxexp.io.text import SUFFIXES, Text, read_text

_NOT_NAMES = {"authority", "type material", "in-part", "includes"}  # citations, specimens and other taxa


def read_ncbi(text: Text) -> Draft:
    draft = Draft.of(text, "NCBI nodes.dmp", "each taxon names its parent")
    successors = _successors(merged) if (merged := _beside(text.path, "merged.dmp")) else {}
    for line, child, parent in _id_pairs(text, "tax_id | parent tax_id |"):
        draft.listed.append(node := draft.add_node(child))
        if parent != child:  # the root is its own parent
            draft.link(node, draft.add_node(parent), line)
    draft.replace_nodes({name: [successors[name]] for name in draft.unlisted() if name in successors})
    draft.warn_of("Parents with no line of their own", draft.unlisted(), "Is the file whole?")
    draft.codes = {old: new for old, new in successors.items() if new in draft.numbers}
    if names := _beside(text.path, "names.dmp"):
        draft.columns["label"] = f"scientific names in {names.name}"
        _add_names(draft, read_text(names))
    return draft


def _beside(path: Path, name: str) -> Path | None:
    return next(filter(Path.is_file, (path.with_name(name + suffix) for suffix in ("", *SUFFIXES))), None)


def _records(text: Text, fields: int) -> Iterator[tuple[int, list[str]]]:
    """A field ends in tab, bar, tab, since a name may hold a bar. Other programs write the bar alone."""
    separator = "\t|" if "\t|" in text.content[:20_000] else "|"
    for number, line in text.lines():
        if line.strip() and not line.startswith("#"):
            yield number, line.split(separator, fields)


def _id_pairs(text: Text, form: str) -> Iterator[tuple[int, str, str]]:
    for line, fields in _records(text, 2):
        first, second = fields[0].strip(), fields[1].strip() if len(fields) > 2 else ""
        if not (first.isdecimal() and second.isdecimal()):
            raise UserError(f"{text.path}, line {line}: expected {form!r}, not {shown('|'.join(fields))}.")
        yield line, first, second


def _successors(path: Path) -> dict[str, str]:
    """The id that each old one has now. A small database has an empty file of them."""
    pairs = _id_pairs(read_text(path), "old tax_id | new tax_id |") if path.stat().st_size > 1 else ()
    successors = {old: new for _, old, new in pairs}
    for _ in range(len(successors).bit_length()):  # each round halves a chain of merges
        if successors.keys().isdisjoint(successors.values()):
            break
        successors = {old: successors.get(new, new) for old, new in successors.items()}
    return {old: new for old, new in successors.items() if new not in successors}


def _add_names(draft: Draft, names: Text) -> None:
    for _, fields in _records(names, 4):
        if len(fields) < 4 or (taxon := fields[0].strip()) not in draft.numbers:
            continue
        name, unique_name, kind = map(clean_text, fields[1:4])
        if kind == "scientific name":
            draft.labels[taxon] = name
            draft.add_synonyms(taxon, [unique_name])
        elif kind not in _NOT_NAMES:
            draft.add_synonyms(taxon, [name])
