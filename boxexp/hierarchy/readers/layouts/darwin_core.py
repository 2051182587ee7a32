"""In a Darwin Core checklist a synonym has a row, but it is a second name for its accepted taxon."""

from collections.abc import Iterable, Iterator

from boxexp.hierarchy.readers.columns import EdgeColumns
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.words import joined_words


def without_synonyms(draft: Draft, frame: Frame, ends: EdgeColumns, rows: Iterable[list[str]]) -> Iterator[list[str]]:
    titles = list(map(joined_words, frame.titles))
    is_checklist = titles[ends.parent] == "parentnameusageid" and "acceptednameusageid" in titles
    if not is_checklist or ends.stated_by == "the flags":
        yield from rows
        return
    accepted, synonyms = titles.index("acceptednameusageid"), []
    for cells in rows:
        if cells[accepted] in ("", cells[ends.child]):
            yield cells
        else:
            synonyms.append(cells)
    labels = set(draft.labels.values())
    name = titles.index("scientificname") if "scientificname" in titles else ends.child
    folded = []
    for cells in synonyms:
        if cells[ends.child] in draft.numbers or cells[accepted] not in draft.numbers:  # a parent, or an orphan
            yield cells
        else:
            folded.append(cells[name])
            keys = (key for key in (cells[ends.child], cells[name]) if key and key not in labels)
            draft.codes |= dict.fromkeys(keys, cells[accepted])
    draft.warn_of("Synonyms, which lead to their accepted taxon", folded)
