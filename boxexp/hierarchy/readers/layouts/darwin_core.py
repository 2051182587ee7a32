"""In a Darwin Core checklist a synonym has a row, but it is a second name for its accepted taxon."""

from collections.abc import Iterable, Iterator

from boxexp.hierarchy.readers.columns import EdgeColumns
from boxexp.hierarchy.readers.draft import Draft
from boxexp.hierarchy.readers.frame import Frame
from boxexp.hierarchy.readers.words import joined_words
from boxexp.io.table import Row


def without_synonyms(draft: Draft, frame: Frame, ends: EdgeColumns, rows: Iterable[Row]) -> Iterable[Row]:
    titles = list(map(joined_words, frame.titles))
    is_checklist = titles[ends.parent] == "parentnameusageid" and "acceptednameusageid" in titles
    return _accepted(draft, titles, ends.child, rows) if is_checklist and ends.stated_by != "the flags" else rows


def _accepted(draft: Draft, titles: list[str], taxon: int, rows: Iterable[Row]) -> Iterator[Row]:
    accepted, synonyms = titles.index("acceptednameusageid"), []
    for row in rows:
        if row.cells[accepted] in ("", row.cells[taxon]):
            yield row
        else:
            synonyms.append(row)
    labels = set(draft.labels.values())
    name = titles.index("scientificname") if "scientificname" in titles else taxon
    folded = []
    for line, cells in synonyms:
        if cells[taxon] in draft.numbers or cells[accepted] not in draft.numbers:  # a parent, or an orphan
            yield Row(line, cells)
            continue
        folded.append(cells[name])
        draft.add_synonyms(cells[accepted], [cells[name]])
        for key in cells[taxon], cells[name]:
            if key and key not in labels:
                draft.add_code(key, cells[accepted])
    draft.warn_of("Synonyms, which lead to their accepted taxon", folded)
