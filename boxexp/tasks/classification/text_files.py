"""Tables of texts, with or without their labels."""

import re
from collections.abc import Sequence

import numpy as np

from boxexp.errors import UserError, require
from boxexp.io.table import Row
from boxexp.io.table_files import Columns, Listing, plain_title
from boxexp.tasks.classification.taxonomy import Items, Labels

MAX_ROWS, MAX_LABELLED = 2_000_000, 500_000

# The first of each wins over the others.
_TEXT = ("text", "texts", "item", "items", "title", "name", "description", "product", "productname", "jobtitle")
_LABEL = ("label", "labels", "category", "class")


def _read(file: str, titles: Sequence[Sequence[str]], in_words: str, column: str | None = None) -> Listing:
    """If several columns could be the text or the label, it is the one with that very word as its title."""
    columns = Columns(titles, len(titles), in_words, entries="texts", column=column)
    path, found, rows = columns.read_all(file)
    require(rows, f"{path} has a header and no items.")
    require(len(rows) <= MAX_ROWS, f"{path} has over {MAX_ROWS:,} rows, the limit. Split it.")
    order = list(range(len(found)))
    for place, words in enumerate(titles):
        rivals = [at for at, title in enumerate(found) if plain_title(title) in words]
        if len(rivals) > 1:
            exact = [at for at in rivals if plain_title(found[at]) == words[0]]
            if len(exact) != 1:
                raise columns.unclear(path, found)
            order[place], order[exact[0]] = exact[0], place
    return Listing(path, [found[at] for at in order], [Row(line, [cells[at] for at in order]) for line, cells in rows])


def read_texts(file: str, column: str | None = None) -> Listing:
    """Each row starts with its text. In a file of one column, an empty line between two texts is an item too."""
    path, titles, rows = listing = _read(file, [[plain_title(column)] if column else _TEXT], "a text", column)
    if len(titles) > 1:
        return listing
    counts_lines, filled = path.suffix.lower() not in (".xlsx", ".parquet"), rows[:1]
    for row in rows[1:]:
        line, [text] = filled[-1]
        first_free = line + 1 + counts_lines * text.count("\n")
        filled += [*(Row(empty, [""]) for empty in range(first_free, row.line)), row]
    return Listing(path, titles, filled)


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spaces and punctuation between words."""
    return " ".join(re.findall(r"\w+[+#]*", text.casefold())) or text


def read_labelled(file: str, labels: Labels) -> Items:
    """The rows of one text are one item, which has the labels of all."""
    path, _, rows = _read(file, [_TEXT, _LABEL], "a text and a label")
    # Such a row may be unlabelled, or mean the same as the row above.
    if halves := [row for row in rows if bool(row.cells[0]) != bool(row.cells[1])]:
        (line, cells), *others = halves
        fault = f"{path}, line {line}: the {'label' if cells[0] else 'text'} is missing. Fill it in, or delete the row."
        lines = ", ".join(str(row.line) for row in others[:20]) + (" and more" if others[20:] else "")
        raise UserError(f"{fault} Other lines that lack a text or a label: {lines}." if others else fault)
    nodes = labels.find_all(path, ((line, cells[1]) for line, cells in rows if cells[1]))
    given: dict[str, tuple[str, list[int]]] = {}
    for _, (text, label, *_) in rows:
        if text:
            given.setdefault(text_key(text), (text, []))[1].append(nodes[label])
    require(given, f"{path} has no row with both a text and a label.")
    require(len(given) <= MAX_LABELLED, f"{path} has over {MAX_LABELLED:,} texts, the limit. Give a part of them.")
    texts, of_each = zip(*given.values(), strict=True)
    return Items(np.array(texts, object), labels.narrowest(of_each))
